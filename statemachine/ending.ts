import { type DeploymentRecord, endsWell } from "../shared/contract/record.ts";
import { stateKeys } from "../shared/store/keys.ts";
import type { StackHead } from "../shared/store/stack-head.ts";
import { type After, type At, type Base, type Cause, done, end, goTo } from "./deployment.ts";
import { endsTooLate, owedRollback } from "./head.ts";

/** The transitions of Publish, and of the sweep, which stands in for it when an execution has ended without it. */

/** What has become of a deployment's execution. */
export type Fate = "running" | "missing" | "stopped" | "timedOut" | "ended";

const CAUSES: Record<Exclude<Fate, "running">, Cause> = {
  stopped: { code: "Cancelled", reason: "The execution was stopped." },
  timedOut: { code: "ExecutionTimeout", reason: "The execution ran out of time." },
  ended: { code: "InternalError", reason: "The execution failed before it could report; its history has the cause." },
  missing: { code: "InternalError", reason: "The execution no longer exists." },
};

export function afterLostExecution(deployment: Base, fate: Exclude<Fate, "running">, hadBegun: boolean): At<"Publish"> {
  const { code, reason } = CAUSES[fate];
  const aftermath = hadBegun
    ? "Whatever it changed is still in place: upload a spec or redrive it."
    : "It changed nothing.";
  return end(deployment, { status: "FAILED", code, reason: `${reason} ${aftermath}` }, { hadBegun });
}

/** The ending to publish, given the head from before it. */
export function finalEnding(deployment: At<"Publish">, head: StackHead): At<"Publish"> {
  const { phase } = deployment;
  const { outcome, intent } = phase;
  if (outcome.status !== "FAILED" && endsTooLate(head, deployment))
    return afterLostExecution(deployment, "stopped", true);
  const owed = outcome.status === "FAILED" && !intent && owedRollback(head, deployment);
  if (!owed || outcome.reason.includes(owed.deploymentId)) return deployment;
  const left = `It had taken the place of ${owed.deploymentId}, whose changes were never verified and are still in place.`;
  return { ...deployment, phase: { ...phase, outcome: { ...outcome, reason: `${outcome.reason} ${left}` } } };
}

/** The key of the document that holds the outputs to publish, if a version was verified. */
export function verifiedResultOf({ stack, deploymentId, phase }: At<"Publish">): string | undefined {
  const { intent, verified } = phase;
  if (!intent || !verified) return undefined;
  if (intent.type === "rollback") return stateKeys.applied(stack, deploymentId, "restored");
  return verified === "unchanged" ? intent.fallback?.applied : stateKeys.applied(stack, deploymentId, "new");
}

/** What was published decides how the execution ends, since the sweep may have been first. */
export function afterPublishing(
  deployment: At<"Publish">,
  { status, reason }: Pick<DeploymentRecord, "status" | "reason">,
): After<"Publish"> {
  const message = `${status}: ${reason}`;
  if (endsWell(status)) return done(deployment, message);
  return goTo(deployment, "Report failure", { name: "ended", code: deployment.phase.outcome.code }, message);
}
