import type { Code } from "../shared/contract/codes.ts";
import { stateKeys } from "../shared/store/keys.ts";
import type { StackHead } from "../shared/store/stack-head.ts";
import type { At } from "./deployment.ts";
import { type Allowance, EVERYTHING } from "./guard.ts";
import type { EngineTask } from "./states.ts";

/** What one run of the engine is asked to do. */
export interface Job {
  /** `remove` is `apply` without deferring deletions. */
  operation: "apply" | "remove" | "preview";
  stack: string;
  /** Keys in the state bucket: what to apply, what the last good deployment gave, and where to put what this gives. */
  release: string;
  lastApplied?: string | undefined;
  applied?: string;
  refresh: boolean;
  allowance: Allowance;
  /** It returns to the last good spec, and so takes up that spec's resources and revisions again. */
  undoing: boolean;
  rollingBack: boolean;
  force?: string | undefined;
  startedAt: string;
  /** Before this time, what an interrupted call created may not be visible yet. */
  settledAt?: string | undefined;
}

/** How a run of the engine that changes things can end. */
export type ApplyResult =
  | { outcome: "applied"; deferred: boolean; resources: number; notes: string[] }
  | { outcome: "waiting"; why: string }
  | { outcome: "interrupted"; why: string }
  /** `stale`: a refresh may mend it. */
  | { outcome: "failed"; code: Code; reason: string; stale?: boolean };

export function jobFor(deployment: At<EngineTask>, { interruptedAt }: StackHead, settleSeconds: number): Job {
  const { stack, deploymentId, request, phase } = deployment;
  const { intent, work } = phase;
  const job: Job = {
    operation: phase.name === "removing" || intent.type === "destroy" ? "remove" : "apply",
    stack,
    release: stateKeys.release(stack, deploymentId),
    applied: stateKeys.applied(stack, deploymentId, intent.type === "rollback" ? "restored" : "new"),
    refresh: work.refresh || interruptedAt !== undefined,
    allowance: EVERYTHING,
    undoing: false,
    rollingBack: false,
    startedAt: intent.since,
    settledAt: interruptedAt && new Date(Date.parse(interruptedAt) + settleSeconds * 1000).toISOString(),
  };
  switch (intent.type) {
    case "destroy":
      return job;
    case "rollback": {
      const { to, allowance } = intent;
      return { ...job, release: to.release, lastApplied: to.applied, allowance, undoing: true, rollingBack: true };
    }
    case "forward": {
      const { allowance } = intent.candidate;
      const force = request.trigger.force ? deploymentId : undefined;
      const undoing = allowance.madeSince !== undefined;
      return { ...job, lastApplied: intent.fallback?.applied, allowance, undoing, force };
    }
  }
}

export function previewJobFor(deployment: At<"Preview">, { dirty, lastGood }: StackHead): Job {
  const { stack, deploymentId, request, startedAt, phase } = deployment;
  const { absent, allowance } = phase.candidate;
  return {
    operation: "preview",
    stack,
    release: stateKeys.previewed(stack, deploymentId),
    lastApplied: lastGood?.applied,
    // A plan refreshes just when the deployment would, so that the two match.
    refresh: request.purpose !== "plan" || dirty || absent,
    allowance,
    undoing: allowance.madeSince !== undefined,
    rollingBack: false,
    startedAt,
  };
}
