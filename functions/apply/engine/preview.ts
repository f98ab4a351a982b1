import type { StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import type { PlanStep } from "../../../shared/contract/plan.ts";
import { resourceNameOf } from "../../../shared/kinds/names.ts";
import { entriesOf, isManaged, logicalNameOf } from "../../../shared/store/checkpoint.ts";
import type { Previewed, Result } from "../protocol.ts";
import { inspectState } from "./inspect.ts";
import { CHANGES } from "./operation.ts";
import { asOne, foresee } from "./preflight.ts";
import { Scratch } from "./scratch.ts";
import { guardFor, type Session } from "./session.ts";
import { restore } from "./state/edits.ts";
import type { Guard } from "./state/guard.ts";

function summarise(seen: StepEventMetadata[], guard: Guard, { spec, lastApplied }: Session): Previewed {
  const states = seen.flatMap((step) => step.new ?? step.old ?? []);
  const parents = new Map(states.map(({ urn, parent }) => [urn, parent]));
  const managed = seen.filter((step) => isManaged(step.new ?? step.old ?? step));
  const steps = managed.flatMap(({ op, urn, type, detailedDiff, diffs = [], keys = [] }): PlanStep[] => {
    const action = CHANGES[op];
    if (!action) return [];
    const name = resourceNameOf({ urn, parent: parents.get(urn) }, parents);
    const logicalName = logicalNameOf(urn);
    const kind = spec.resources[name]?.kind ?? lastApplied?.checks.find((check) => check.name === name)?.kind ?? "";
    const detailed = Object.keys(detailedDiff ?? {});
    const fields = [...new Set(detailed.length > 0 ? detailed : [...diffs, ...keys])].filter(
      (field) => !field.startsWith("tagsAll"),
    );
    const refused = (action === "delete" || action === "replace") && guard.protects(type, logicalName, name);
    return [{ name, kind, logicalName, type, action, fields: fields.sort(), refused }];
  });
  return { outcome: "previewed", steps, same: managed.filter(({ op }) => op === "same").length };
}

export async function preview(session: Session): Promise<Result> {
  const { job, checkpoint, lastApplied } = session;
  const stored = entriesOf(checkpoint);
  const { forget, stale } = await inspectState(session, stored);
  const own = stored.filter((entry) => !forget.includes(entry));
  const scratch = await Scratch.open(session, job.undoing && lastApplied ? restore(own, lastApplied.inventory) : own);
  const failure = (job.refresh || stale) && own.some(isManaged) ? await scratch.refresh() : undefined;
  const steps = failure ?? (await scratch.preview());
  if (!Array.isArray(steps)) return steps;
  const refusal = asOne((await foresee(steps, scratch.entries, session)).refusals)?.reason;
  return { ...summarise(steps, guardFor(session, scratch.entries), session), refusal, notes: scratch.notes.toSorted() };
}
