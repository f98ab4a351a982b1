import { describeAlarms, firing } from "../../shared/aws/alarms.ts";
import type { Aws } from "../../shared/aws/clients.ts";
import { type Verdict, worst } from "../../shared/kinds/health.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import { fail, lostLease } from "../../statemachine/failure.ts";
import { bakeDelay } from "../../statemachine/pace.ts";
import { admittedOf, type Run, secondsSince, waitIn } from "../../statemachine/run.ts";
import type { Services } from "../common/services.ts";
import { verdictOnError } from "./assess.ts";
import { afterProof } from "./check.ts";
import { headIfHeld, look, makeWay, readerOf, report } from "./look.ts";

async function judgeAlarms(names: string[], since: Date, aws: Aws): Promise<Verdict> {
  const alarms = await describeAlarms(names, aws);
  for (const name of names) {
    const alarm = alarms.get(name);
    if (!alarm) return { status: "failed", message: `The alarm ${name} was deleted during the bake` };
    const reason = await firing(alarm, since, aws);
    if (reason !== undefined)
      return { status: "failed", message: `The alarm ${name} fired during the bake: ${reason}` };
  }
  return { status: "healthy", message: "no alarm has fired" };
}

export function decideBake(run: Run, head: StackHead, health: Verdict, alarms: Verdict, now: Date): Run {
  const { bakeSeconds, timeoutSeconds } = admittedOf(run).rollout;
  const { status, message } = worst([health, alarms]);
  // Time counts only while the stack stays healthy, so a service that keeps falling over never completes its bake.
  const healthySince = health.status === "healthy" ? (run.healthySince ?? now.toISOString()) : undefined;
  const remaining = bakeSeconds - (healthySince ? secondsSince(healthySince, now) : 0);
  if (status === "healthy" && remaining <= 0) return afterProof(run, health, now);

  const superseded = makeWay(run, head, `baking; ${message}`);
  if (superseded) return superseded;
  if (alarms.status === "failed") return fail(run, { code: "AlarmFired", reason: alarms.message }, now);
  if (health.status === "failed") return fail(run, { code: "Unhealthy", reason: health.message }, now);
  if (status === "pending" && secondsSince(run.waitingSince ?? run.startedAt, now) >= bakeSeconds + timeoutSeconds) {
    return fail(
      run,
      { code: "HealthTimeout", reason: `It did not stay healthy for ${bakeSeconds} s; ${message}` },
      now,
    );
  }
  const delay = bakeDelay(bakeSeconds, remaining > 0 ? remaining : 5, run.steps);
  const until = new Date(Date.parse(healthySince ?? now.toISOString()) + bakeSeconds * 1000).toISOString();
  const standing = healthySince ? `Baking until ${until}` : "The bake starts again once the stack is healthy";
  return waitIn({ ...run, healthySince }, "Wait for bake", delay, `${standing}; ${message}`);
}

export async function bake(run: Run, services: Services): Promise<Run> {
  const since = new Date(run.waitingSince ?? run.startedAt);
  const [head, assessment, alarms] = await Promise.all([
    headIfHeld(run, services),
    look(run, stateKeys.applied(run.stack, run.deploymentId, "new"), services),
    judgeAlarms(admittedOf(run).rollout.alarms, since, readerOf(run, services)).catch(verdictOnError),
  ]);
  if (!head) return lostLease(run);
  return report(decideBake(run, head, assessment, alarms, services.now()), assessment, services);
}
