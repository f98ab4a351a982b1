import { attempt } from "es-toolkit";
import { stateKeys } from "../shared/store/keys.ts";
import type { LastGood, Unwatched } from "../shared/store/stack-head.ts";
import { sentence, shorten } from "../shared/text.ts";
import {
  type At,
  type Base,
  type Cause,
  type Deployment,
  type Destroy,
  end,
  type Forward,
  goTo,
  type Intent,
  newWork,
  type Outcome,
  type Rollback,
} from "./deployment.ts";
import { rollbackAllowance } from "./guard.ts";

/** What follows a failure: a rollback, or FAILED with a reason that says what runs now. */

/** What a Catch of the workflow has caught. */
export interface Caught {
  Error?: string;
  Cause?: string;
}

const STILL_IN_PLACE = "Whatever it changed is still in place";

const asSentence = ({ reason }: Cause): string => sentence(shorten(reason));

/** Ends as FAILED, with no further rollback. */
export function giveUp(deployment: Base, intent: Intent, cause: Cause, aftermath = STILL_IN_PLACE): At<"Publish"> {
  const fail = (code: Cause["code"], reason: string): At<"Publish"> =>
    end(deployment, { status: "FAILED", code, reason }, { intent });
  switch (intent.type) {
    case "forward":
      return fail(cause.code, `${asSentence(cause)} ${aftermath}`);
    case "destroy":
      return fail(cause.code, `${asSentence(cause)} What is not deleted yet is still there; destroy it again`);
    case "rollback":
      return fail(
        intent.cause.code,
        `${intent.cause.reason} The rollback failed too, so parts of both versions may be running: ${asSentence(cause)}`,
      );
  }
}

function rollBack(deployment: Base, intent: Omit<Rollback, "type" | "since">, now: Date): At<"Roll back"> {
  const cause = { code: intent.cause.code, reason: asSentence(intent.cause) };
  const rollback: Rollback = { type: "rollback", ...intent, cause, since: now.toISOString() };
  const phase = { name: "applying", intent: rollback, work: newWork(now, true) } as const;
  return goTo(deployment, "Roll back", phase, `Rolling back: ${cause.reason}`);
}

/** `afterRemovals`: the new version was verified, and what it replaced has been deleted. */
export function fail(
  deployment: Base,
  intent: Forward | Destroy,
  cause: Cause,
  now: Date,
  afterRemovals = false,
): At<"Roll back" | "Publish"> {
  if (intent.type === "destroy") return giveUp(deployment, intent, cause);
  const { fallback, candidate, generation } = intent;
  if (!fallback) {
    const aftermath = deployment.touched || intent.found !== "clean" ? STILL_IN_PLACE : "Nothing was changed";
    return giveUp(deployment, intent, cause, `There is no earlier good version. ${aftermath}`);
  }
  if (!candidate.rollout.rollback)
    return giveUp(deployment, intent, cause, `rollout.rollback is off. ${STILL_IN_PLACE}`);
  // The rollback can make again what was deleted. But the new version's resources may hold data by now, so they stay.
  const lastVerified = afterRemovals
    ? stateKeys.applied(deployment.stack, deployment.deploymentId, "new")
    : fallback.applied;
  const allowance = rollbackAllowance(lastVerified);
  return rollBack(deployment, { to: fallback, cause, allowance, suspects: candidate.suspects, generation }, now);
}

/** For a deployment that was refused after a rollout had made way for it. That rollout's own setting decides. */
export function repay(
  deployment: Base,
  refusal: Cause & Pick<Outcome, "errors">,
  unwatched: Unwatched | undefined,
  lastGood: LastGood | undefined,
  { generation }: Pick<Intent, "generation">,
  now: Date,
): At<"Roll back" | "Publish"> {
  const cause = {
    code: refusal.code,
    reason: `${asSentence(refusal)} It had already taken the place of ${unwatched?.deploymentId}, which was not verified.`,
  };
  if (unwatched?.rollback && lastGood) {
    const allowance = rollbackAllowance(lastGood.applied);
    return rollBack(deployment, { to: lastGood, cause, allowance, suspects: [], generation }, now);
  }
  const why = lastGood ? "That deployment had rollout.rollback off" : "There is no earlier good version";
  const reason = `${cause.reason} ${why}, so its changes are still in place`;
  return end(deployment, { status: "FAILED", code: cause.code, reason, errors: refusal.errors });
}

/** Only a deployment whose execution has ended can lose its lease, so the sweep normally reports first. */
export function lostLease(deployment: Base): At<"Publish"> {
  const reason = "The execution was stopped, and lost its lease";
  return end(deployment, { status: "FAILED", code: "Cancelled", reason });
}

/** The cause of a function's error is JSON with its message and stack. */
export function describeCaught({ Error: name = "Unknown error", Cause: cause = "" }: Caught): string {
  const [, parsed] = attempt((): { errorMessage?: string } => JSON.parse(cause));
  return sentence(shorten(`${name}: ${parsed?.errorMessage ?? cause}`, 600));
}

/** For an error from which the workflow has no way back. */
export function afterBreakdown(deployment: Deployment, caught: Caught): At<"Publish"> {
  const { phase, touched } = deployment;
  const reason = `Landfall could not go on: ${describeCaught(caught)} ${touched ? STILL_IN_PLACE : "Nothing was changed"}`;
  const intent = "intent" in phase ? phase.intent : undefined;
  return end(deployment, { status: "FAILED", code: "InternalError", reason }, { intent });
}
