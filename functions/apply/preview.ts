import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import type { Context } from "aws-lambda";
import { groupBy } from "es-toolkit";
import { putEvent } from "../../shared/aws/put-event.ts";
import { DRIFT_DETECTED, type DriftDetected } from "../../shared/contract/events.ts";
import type { PlanResult, PlanStep } from "../../shared/contract/plan.ts";
import { NO_CHANGES } from "../../shared/contract/record.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { release } from "../../shared/store/release.ts";
import { readHead } from "../../shared/store/stack-head.ts";
import { notAllowed } from "../../statemachine/guard.ts";
import { admittedOf, end, goTo, type Run } from "../../statemachine/run.ts";
import { startExecution } from "../common/executions.ts";
import type { Services } from "../common/services.ts";
import { EngineProcess } from "./engine-process.ts";

const MAX_DIFFERENCES = 200;
const MAX_FIELDS = 20;

async function storePlan(run: Run, steps: PlanStep[], same: number, { store }: Services): Promise<Run> {
  const { planId = "", spec = { key: "", versionId: "" } } = run.request;
  const changes = { ...NO_CHANGES, same };
  for (const { action } of steps) changes[action]++;
  const refused = steps.filter((step) => step.refused);
  const verb = refused.some(({ action }) => action === "delete") ? "delete" : "replace";
  const summary = `${changes.create} to create, ${changes.update} to update, ${changes.replace} to replace, ${changes.delete} to delete.`;
  const reason =
    refused.length > 0 ? `${summary} ${notAllowed(verb, [...new Set(refused.map(({ name }) => name))])}.` : summary;
  const result: PlanResult = {
    version: 1,
    stack: run.stack,
    planId,
    status: "PLANNED",
    reason,
    spec,
    changes,
    steps,
    errors: [],
  };
  await store.write(stateKeys.plan(run.stack, planId), result);
  return goTo(run, "Done", reason);
}

export function differencesOf(steps: PlanStep[]): DriftDetected["differences"] {
  const fieldsOf = ({ name, logicalName, action, fields }: PlanStep): string[] => {
    const part = logicalName.slice(name.length + 1);
    const found = action === "create" ? ["(missing)"] : action === "delete" ? ["(left over)"] : fields;
    return found.map((field) => (part ? `${part}: ${field}` : field));
  };
  return Object.entries(groupBy(steps, ({ name }) => name))
    .map(([name, own]) => ({ name, kind: own[0]?.kind ?? "", fields: own.flatMap(fieldsOf).slice(0, MAX_FIELDS) }))
    .slice(0, MAX_DIFFERENCES);
}

async function reportDrift(run: Run, steps: PlanStep[], services: Services): Promise<Run> {
  const { store, aws, settings } = services;
  const { stack, deploymentId, request } = run;
  const head = await readHead(store, stack);
  if (!head || head.lease || head.generation !== admittedOf(run).generation) {
    return goTo(run, "Done", "A deployment ran during the check, so its findings are dropped.");
  }
  if (steps.length === 0) return goTo(run, "Done", "No drift.");

  const detail: DriftDetected = { version: 1, stack, differences: differencesOf(steps) };
  await putEvent(aws.client(EventBridgeClient), settings.eventBus, DRIFT_DETECTED, detail);
  const { drift } = await store.require(stateKeys.previewed(stack, deploymentId), release);
  // A dirty stack has failed and waits for a person. Repairing it on every tick would be a loop.
  const repairs = drift === "repair" && !head.dirty;
  if (repairs) await startExecution(services, { ...request, purpose: "deploy" });
  const names = detail.differences.map(({ name }) => name).join(", ");
  return goTo(run, "Done", `Drift in ${names}${repairs ? "; repairing it" : ""}.`);
}

/** A plan or a drift check. It works on a copy of the state and takes no lease, so it never blocks a deployment. */
export async function preview(run: Run, services: Services, context: Context): Promise<Run> {
  const { stack, deploymentId, request, startedAt } = run;
  await using engine = await EngineProcess.start();
  const head = await readHead(services.store, stack);
  const dirty = head?.dirty ?? false;
  const isPlan = request.purpose === "plan";
  const { result } = await engine.run(
    {
      operation: "preview",
      stack,
      release: stateKeys.previewed(stack, deploymentId),
      lastApplied: head?.lastGood?.applied,
      // A plan refreshes just when the deployment would, so that the two match.
      refresh: !isPlan || dirty || admittedOf(run).absent,
      undoing: isPlan && dirty && admittedOf(run).specHash === head?.lastGood?.specHash,
      rollingBack: false,
      startedAt,
    },
    { remaining: context.getRemainingTimeInMillis() },
  );
  if (result.outcome === "failed") return end(run, { status: "FAILED", code: result.code, reason: result.reason });
  if (result.outcome !== "previewed") throw new Error("why" in result ? result.why : "The engine applied a preview.");
  return isPlan ? storePlan(run, result.steps, result.same, services) : reportDrift(run, result.steps, services);
}
