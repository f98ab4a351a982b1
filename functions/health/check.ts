import type { Verdict } from "../../shared/kinds/health.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import { fail, lostLease } from "../../statemachine/failure.ts";
import { healthDelay, MAX_RECHECK_SECONDS } from "../../statemachine/pace.ts";
import { admittedOf, end, goTo, type Run, secondsSince, startEngine, waitIn } from "../../statemachine/run.ts";
import type { Services } from "../common/services.ts";
import { headIfHeld, look, makeWay, report } from "./look.ts";

/** The version has proved itself: delete what it no longer needs, or end. */
export function afterProof(run: Run, { message }: Verdict, now: Date): Run {
  const verified: Run = { ...run, verified: run.rollback ? "restored" : "new" };
  if (run.removals === "held") {
    return startEngine(verified, "Remove old resources", now, "Healthy; deleting what is no longer needed.");
  }
  if (!run.rollback) return end(verified, { status: "SUCCEEDED", code: "Healthy", reason: `Deployed; ${message}` });
  const reason = `${run.rollback.reason} The last good version is back and healthy`;
  return end(verified, { status: "ROLLED_BACK", code: run.rollback.code, reason });
}

function afterHealthy(run: Run, verdict: Verdict, now: Date): Run {
  const { bakeSeconds, alarms } = admittedOf(run).rollout;
  const bakes = !run.rollback && run.removals !== "done" && (bakeSeconds > 0 || alarms.length > 0);
  if (!bakes) return afterProof(run, verdict, now);
  const since = now.toISOString();
  return goTo({ ...run, waitingSince: since, healthySince: since }, "Bake", `Baking; ${verdict.message}`);
}

export function decide(run: Run, head: StackHead, verdict: Verdict, now: Date): Run {
  const { status, message } = verdict;
  if (status === "healthy") return afterHealthy(run, verdict, now);
  const superseded = makeWay(run, head, message);
  if (superseded) return superseded;
  if (status === "failed") return fail(run, { code: "Unhealthy", reason: message }, now);

  const allowed = run.rollback?.timeoutSeconds ?? admittedOf(run).rollout.timeoutSeconds;
  const limit = run.removals === "done" ? Math.min(allowed, MAX_RECHECK_SECONDS) : allowed;
  const waited = secondsSince(run.waitingSince ?? run.startedAt, now);
  if (waited >= limit)
    return fail(run, { code: "HealthTimeout", reason: `Not healthy after ${limit} s; ${message}` }, now);
  const delay = healthDelay(waited, limit - waited, run.steps);
  return run.rollback
    ? waitIn(run, "Wait for rollback", delay, `Rolling back; ${message}`)
    : waitIn(run, "Wait for health", delay, message);
}

export async function checkHealth(run: Run, services: Services): Promise<Run> {
  const key = stateKeys.applied(run.stack, run.deploymentId, run.rollback ? "restored" : "new");
  const [head, assessment] = await Promise.all([headIfHeld(run, services), look(run, key, services)]);
  if (!head) return lostLease(run);
  // What was proved before the deletions no longer counts, unless this look confirms it.
  return report(decide({ ...run, verified: undefined }, head, assessment, services.now()), assessment, services);
}

/** The spec equals the last good one. That is UNCHANGED only if it is healthy now; otherwise the engine mends it. */
export async function confirmUnchanged(run: Run, services: Services): Promise<Run> {
  const head = await headIfHeld(run, services);
  if (!head?.lastGood) return lostLease(run);
  const assessment = await look(run, head.lastGood.applied, services);
  const { status, message } = assessment;
  const next =
    status === "healthy"
      ? end(
          { ...run, verified: "unchanged" },
          { status: "UNCHANGED", code: "NoChange", reason: `Nothing to change; ${message}` },
        )
      : startEngine({ ...run, refresh: true }, "Apply", services.now(), `Applying the same spec again; ${message}`);
  return report(next, assessment, services);
}
