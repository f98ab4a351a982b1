import { sentence, shorten } from "../shared/text.ts";
import { type Cause, end, type Run, startEngine } from "./run.ts";

const STILL_THERE = "Whatever it changed is still in place";

/** Ends as FAILED with no rollback, and says what runs now. */
export function giveUp(run: Run, cause: Cause, aftermath = STILL_THERE): Run {
  const reason = sentence(shorten(cause.reason));
  if (!run.rollback) return end(run, { status: "FAILED", code: cause.code, reason: `${reason} ${aftermath}` });
  return end(run, {
    status: "FAILED",
    code: run.rollback.code,
    reason: `${run.rollback.reason} The rollback failed too, so parts of both versions may be running: ${reason}`,
  });
}

/** Where a deployment goes when applying, health or the bake has failed. */
export function fail(run: Run, cause: Cause, now: Date): Run {
  const timeoutSeconds = run.lastGoodTimeoutSeconds;
  if (run.rollback) return giveUp(run, cause);
  if (run.admitted?.absent) return giveUp(run, cause, "What is not deleted yet is still there; destroy it again");
  if (timeoutSeconds === undefined)
    return giveUp(run, cause, `There is no earlier good version. ${run.touched ? STILL_THERE : "Nothing was changed"}`);
  if (!run.admitted?.rollout.rollback) return giveUp(run, cause, `rollout.rollback is off. ${STILL_THERE}`);

  const reason = sentence(shorten(cause.reason));
  const rollback = { code: cause.code, reason, since: now.toISOString(), timeoutSeconds };
  const turned: Run = { ...run, rollback, refresh: true, removals: undefined, verified: undefined };
  return startEngine(turned, "Roll back", now, `Rolling back: ${reason}`);
}

/** Where a deployment goes when its current engine task cannot be completed. */
export function failEngineTask(run: Run, cause: Cause, now: Date): Run {
  if (run.engine?.task !== "Remove old resources") return fail(run, cause, now);
  // Some of the old version may be gone and the one in place is healthy, so going back would only do harm.
  const version = run.rollback ? `${run.rollback.reason} The last good version is back and` : "The new version is";
  const reason = `${version} healthy, but what it no longer needs could not be deleted: ${shorten(cause.reason)}`;
  return end(run, { status: "FAILED", code: "CleanupFailed", reason });
}

/** Only a deployment whose execution has ended can lose its lease, so the sweep normally reports first. */
export function lostLease(run: Run): Run {
  return end(run, { status: "FAILED", code: "Cancelled", reason: "The execution was stopped, and lost its lease" });
}
