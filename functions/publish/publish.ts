import type { PlanResult } from "../../shared/contract/plan.ts";
import { endsWell, NO_CHANGES } from "../../shared/contract/record.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { caughtError, goTo, type Outcome, type Run } from "../../statemachine/run.ts";
import { conclude } from "../common/conclude.ts";
import type { Services } from "../common/services.ts";

function outcomeOf(run: Run): Outcome {
  if (run.outcome) return run.outcome;
  const aftermath = run.touched ? "Whatever it changed is still in place." : "Nothing was changed.";
  return {
    status: "FAILED",
    code: "InternalError",
    reason: `Landfall could not go on: ${caughtError(run)} ${aftermath}`,
  };
}

/** A plan or drift check comes here only if it has failed. */
async function publishPreviewFailure(run: Run, outcome: Outcome, { store }: Services): Promise<void> {
  const { planId, spec } = run.request;
  if (planId === undefined || !spec) return;
  const result: PlanResult = {
    version: 1,
    stack: run.stack,
    planId,
    status: outcome.status === "REJECTED" ? "REJECTED" : "FAILED",
    reason: outcome.reason,
    spec,
    changes: NO_CHANGES,
    steps: [],
    errors: outcome.errors ?? [],
  };
  await store.write(stateKeys.plan(run.stack, planId), result);
}

export async function publish(run: Run, services: Services): Promise<Run> {
  const outcome = outcomeOf(run);
  const { status, reason } =
    run.request.purpose === "deploy"
      ? await conclude(services, run, outcome)
      : await publishPreviewFailure(run, outcome, services).then(() => outcome);
  return goTo({ ...run, outcome }, endsWell(status) ? "Done" : "Report failure", `${status}: ${reason}`);
}

/** Fails the execution, with the code as the error and the reason as the cause that the console shows. */
export async function reportFailure(run: Run): Promise<Run> {
  throw Object.assign(new Error(run.message), { name: outcomeOf(run).code, stack: "" });
}
