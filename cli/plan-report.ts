import { uniq } from "es-toolkit";
import type { PlanResult, PlanStep } from "../shared/contract/plan.ts";
import { findingLines } from "./findings.ts";
import { oneLine } from "./output.ts";
import { formatChanges, table } from "./report.ts";

export type Plan = Pick<PlanResult, "stack" | "status" | "reason" | "changes" | "steps" | "notes" | "errors">;

const SIGNS: Record<PlanStep["action"], string> = { create: "+", update: "~", replace: "±", delete: "-" };

/** `aws:ecs/service:Service` is shown as `ecs Service`. */
const shortType = (token: string): string => token.replace(/^[^:]*:([^/:]*)[^:]*:/, "$1 ");

const actionOf = ({ action, refused }: PlanStep): string => (refused ? `${action} (refused)` : action);

function summary({ status, reason, changes, steps }: Plan): string {
  if (status !== "PLANNED") return `${status}: ${reason}`;
  return steps.length === 0 ? "No changes." : `${formatChanges(changes)}.`;
}

function guardAdvice({ steps }: Plan): string | undefined {
  const names = uniq(steps.filter((step) => step.refused).map((step) => step.name));
  return names.length > 0 ? `allowDestroy: [${names.join(", ")}]` : undefined;
}

/** Any other status prints its reason, which has them. */
const notesOf = ({ status, notes = [] }: Plan): string[] => (status === "PLANNED" ? notes : []);

const REFUSED = "A deployment would refuse this. To allow it, add";

export function planAsText(plan: Plan, file: string): string[] {
  const rows = plan.steps.map((step) => [
    SIGNS[step.action],
    actionOf(step),
    step.logicalName,
    shortType(step.type),
    step.fields.join(", "),
  ]);
  const advice = guardAdvice(plan);
  return [
    oneLine(`Plan for ${plan.stack}: ${summary(plan)}`),
    ...findingLines(file, plan),
    ...table(rows, "  "),
    ...notesOf(plan).map(oneLine),
    ...(advice ? [oneLine(`${REFUSED} ${advice}`)] : []),
  ];
}

/** A code span, in which nothing links, mentions or renders. Its fence is longer than any run of backticks inside. */
function code(text: string): string {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
  const padding = fence.length > 1 || text === "" ? " " : "";
  return fence + padding + oneLine(text) + padding + fence;
}

/** A table is split at its bars before code spans are read, and a backslash before one would undo its escape. */
const cell = (text: string): string => code(text.replace(/\\(?=\|)/g, "\\ ")).replaceAll("|", "\\|");

export function planAsMarkdown(plan: Plan, file: string): string[] {
  const rows = plan.steps.map((step) => {
    const action = step.refused ? `**${actionOf(step)}**` : step.action;
    return `| ${action} | ${cell(step.logicalName)} | ${cell(shortType(step.type))} | ${step.fields.map(cell).join(", ")} |`;
  });
  const advice = guardAdvice(plan);
  const blocks = [
    [`### Plan for ${code(plan.stack)}`],
    [plan.status === "PLANNED" ? summary(plan) : `**${plan.status}**: ${code(plan.reason)}`],
    findingLines(file, plan).map((line) => `- ${code(line)}`),
    rows.length > 0 ? ["| Action | Resource | Type | Fields |", "|---|---|---|---|", ...rows] : [],
    notesOf(plan).map((note) => `- ${code(note)}`),
    advice ? [`${REFUSED} ${code(advice)}.`] : [],
  ];
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ["", ...block] : block));
}
