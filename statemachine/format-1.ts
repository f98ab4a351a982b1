import type { ChangeCounts, SpecVersion } from "../shared/contract/record.ts";
import type { Request } from "../shared/contract/request.ts";
import type { SpecError } from "../shared/spec/spec.ts";
import type { Holder, StackHead } from "../shared/store/stack-head.ts";
import {
  type Base,
  type Candidate,
  type Cause,
  type Deployment,
  type Destroy,
  type EngineWork,
  type Forward,
  goTo,
  type Outcome,
  type Rollback,
} from "./deployment.ts";
import { lostLease } from "./failure.ts";
import { EVERYTHING, forwardAllowance, rollbackAllowance } from "./guard.ts";
import type { EngineTask, StateName } from "./states.ts";

/** The state of an execution that format 1 began. It has no `version`. Such an execution can be redriven for 14 days. */
export interface Run extends Holder {
  message: string;
  next: StateName;
  stack: string;
  request: Request;
  startedAt: string;
  steps: number;
  slices: number;
  changes: ChangeCounts;
  touched: boolean;
  notes: string[];
  refresh: boolean;
  spec?: SpecVersion;
  admitted?: Pick<Candidate, "specHash" | "fingerprint" | "absent" | "rollout" | "topics"> & {
    generation: number;
    warnings: SpecError[];
  };
  held?: { since: string; wasDirty: boolean };
  engine?: { task: EngineTask; since: string; cuts: number; stalls: number; retried?: true };
  removals?: "held" | "done";
  waitingSince?: string;
  healthySince?: string;
  rollback?: Cause & { since: string };
  verified?: "new" | "unchanged" | "restored";
  outcome?: Outcome;
}

function candidateOf({ admitted, spec, request, held }: Run, head: StackHead): Candidate | undefined {
  if (!admitted || !spec) return undefined;
  const { specHash, fingerprint, absent, rollout, topics } = admitted;
  const asFound = { ...head, dirty: held?.wasDirty ?? head.dirty };
  const asked = { specHash, allowDestroy: [], neverHealthy: [] };
  const allowance = absent ? EVERYTHING : forwardAllowance(request, asked, asFound);
  const unknown = { images: [], byRollbackCommand: false, heldBack: [], suspects: [] };
  return { spec, specHash, fingerprint, absent, rollout, topics, allowance, ...unknown };
}

/** Format 1 changed the last good version only as a deployment ended, so the head still has the one to return to. */
function intentOf(run: Run, head: StackHead): Forward | Rollback | Destroy | undefined {
  const { held, admitted, rollback } = run;
  const candidate = candidateOf(run, head);
  if (!held || !admitted || !candidate) return undefined;
  const { lastGood } = head;
  const generation = admitted.generation + 1;
  if (rollback && lastGood) {
    const { code, reason, since } = rollback;
    const allowance = rollbackAllowance(lastGood.applied);
    return { type: "rollback", since, generation, to: lastGood, cause: { code, reason }, allowance, suspects: [] };
  }
  // It did not tell a failed stack from a superseded rollout, and rolled both back if it was refused.
  const unwatched = { deploymentId: "an earlier deployment", rollback: candidate.rollout.rollback };
  const begun = {
    since: held.since,
    generation,
    fallback: lastGood,
    found: held.wasDirty ? unwatched : "clean",
  } as const;
  return candidate.absent
    ? { type: "destroy", ...begun, spec: candidate.spec, wasDestroying: null }
    : { type: "forward", ...begun, candidate };
}

function workOf({ engine, refresh, startedAt }: Run): EngineWork {
  const { since = startedAt, cuts = 0, stalls = 0, retried = false } = engine ?? {};
  return { since, cuts, stalls, retried, refresh };
}

/** The states in which a deployment has begun. */
function atWork(base: Base, run: Run, intent: Forward | Rollback | Destroy): Deployment | undefined {
  const { message, next } = run;
  const state = next === "Wait for AWS" ? run.engine?.task : next;
  const work = workOf(run);
  if (state === "Apply" && intent.type !== "rollback")
    return goTo(base, state, { name: "applying", intent, work }, message);
  if (intent.type === "destroy") return undefined;
  if (state === "Remove old resources") return goTo(base, state, { name: "removing", intent, work }, message);

  const since = run.waitingSince ?? run.startedAt;
  const deferred = run.removals === "held" ? "deferred" : "none";
  const verifying = { name: "verifying", since, removals: run.removals === "done" ? "done" : deferred } as const;
  if (intent.type === "rollback") {
    if (state === "Roll back") return goTo(base, state, { name: "applying", intent, work }, message);
    return goTo(base, "Check rollback", { ...verifying, intent }, message);
  }
  if (state === "Confirm unchanged") {
    const { fallback } = intent;
    return fallback && goTo(base, state, { name: "confirming", intent: { ...intent, fallback } }, message);
  }
  if (state === "Bake" || state === "Wait for bake") {
    const unharmedSince = run.healthySince ?? null;
    return goTo(base, "Bake", { name: "baking", intent, since, unharmedSince, removals: deferred }, message);
  }
  return goTo(base, "Check health", { ...verifying, intent }, message);
}

/** Takes up an execution where format 1 left it. */
export function fromFormat1(run: Run, head: StackHead): Deployment {
  const { deploymentId, executionArn, redrives, stack, request, startedAt, message, admitted, outcome } = run;
  const { steps, slices, changes, touched, notes } = run;
  const base: Base = {
    ...{ deploymentId, executionArn, redrives, stack, request, startedAt, message },
    ...{ steps, slices, changes, touched, notes },
    spec: run.spec ?? null,
    warnings: admitted?.warnings ?? [],
    waitSeconds: 0,
    reported: "",
  };
  const intent = intentOf(run, head);
  const candidate = candidateOf(run, head);
  switch (run.next) {
    case "Validate":
      return goTo(base, "Validate", { name: "validating" }, message);
    // Its validation lacks what today's rules need, so it is repeated once the lease is held.
    case "Acquire lease":
    case "Wait for lease":
      return goTo(base, "Acquire lease", { name: "queued", proposal: { type: "undecided" } }, message);
    case "Preview":
      if (!candidate || !admitted) break;
      return goTo(base, "Preview", { name: "previewing", candidate, generation: admitted.generation }, message);
    case "Publish": {
      if (!outcome) break;
      const verified = run.verified && (run.verified === "unchanged" ? "unchanged" : "applied");
      return goTo(base, "Publish", { name: "ending", outcome, intent, verified }, message);
    }
    case "Report failure":
      return goTo(base, "Report failure", { name: "ended", code: outcome?.code ?? "InternalError" }, message);
    default:
      return (intent && atWork(base, run, intent)) ?? lostLease(base);
  }
  return lostLease(base);
}
