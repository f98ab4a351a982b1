import { attempt } from "es-toolkit";
import type { Code } from "../shared/contract/codes.ts";
import { type ChangeCounts, type FinalStatus, NO_CHANGES, type SpecVersion } from "../shared/contract/record.ts";
import type { Request } from "../shared/contract/request.ts";
import type { SpecError } from "../shared/spec/spec.ts";
import type { Holder } from "../shared/store/stack-head.ts";
import { MAX_MESSAGE, sentence, shorten } from "../shared/text.ts";
import type { EngineTask, StateName, WaitName } from "./steps.ts";

export interface Cause {
  code: Code;
  reason: string;
}

export interface Outcome extends Cause {
  status: FinalStatus;
  errors?: SpecError[];
}

/** What validation found, short enough to travel with the execution. The rest is in the stored release. */
export interface Admitted {
  /** The stack's generation at the time. If others have held the lease since, validation runs again. */
  generation: number;
  specHash: string;
  fingerprint: string;
  absent: boolean;
  rollout: { timeoutSeconds: number; bakeSeconds: number; alarms: string[]; rollback: boolean };
  topics: string[];
  warnings: SpecError[];
}

/** One engine task, over all of its slices. */
export interface EngineWork {
  task: EngineTask;
  since: string;
  /** Slices that were cut short, and how many of them in a row got nothing done. */
  cuts: number;
  stalls: number;
  /** A failure that a stale state could explain has had its one more try. */
  retried?: true;
}

/** The state of an execution: each task takes it and returns the next. `message` comes first, for the console. */
export interface Run extends Holder {
  message: string;
  next: StateName;
  waitSeconds: number;
  stack: string;
  request: Request;
  startedAt: string;
  /** Tasks run so far, which the history's limit bounds. */
  steps: number;
  spec?: SpecVersion;
  admitted?: Admitted;
  /** An automatic trigger has already waited for the stack's first deployment. */
  queued?: boolean;
  /** The key of the last good release that an automatic trigger validated. */
  basis?: string;
  /** Set once the lease is held: since when, and whether the stack was dirty then. */
  held?: { since: string; wasDirty: boolean };
  /** Pulumi's state may differ from AWS, so the next pass refreshes first. */
  refresh: boolean;
  engine?: EngineWork;
  /** Invocations of the apply function so far. */
  slices: number;
  changes: ChangeCounts;
  /** Whether an engine may have changed anything, counted or not. */
  touched: boolean;
  /** Deletions are `held` until the version is healthy, and health is checked again once they are `done`. */
  removals?: "held" | "done";
  /** When the current wait for health, or the bake, began. */
  waitingSince?: string;
  healthySince?: string;
  /** A hash of the progress last written to the record. */
  reported?: string;
  /** Why the deployment is being rolled back, since when, and how long the old version gets. */
  rollback?: Cause & { since: string; timeoutSeconds: number };
  /** The release and its result that were seen healthy, to become the last good ones. */
  verified?: "new" | "unchanged" | "restored";
  lastGoodTimeoutSeconds?: number;
  notes: string[];
  outcome?: Outcome;
  /** Put here by a Catch. */
  error?: { Error?: string; Cause?: string };
}

export function newRun(request: Request, holder: Holder, now: Date): Run {
  return {
    message: "Starting.",
    next: "Validate",
    waitSeconds: 0,
    stack: request.stack,
    ...holder,
    request,
    startedAt: now.toISOString(),
    steps: 0,
    spec: request.spec,
    refresh: false,
    slices: 0,
    changes: NO_CHANGES,
    touched: false,
    notes: [],
  };
}

export function goTo(run: Run, next: StateName, message: string): Run {
  return { ...run, next, message: shorten(message), waitSeconds: 0 };
}

export function waitIn(run: Run, wait: WaitName, waitSeconds: number, message: string): Run {
  return { ...goTo(run, wait, message), waitSeconds };
}

export function startEngine(run: Run, task: EngineTask, now: Date, message: string): Run {
  return goTo({ ...run, engine: { task, since: now.toISOString(), cuts: 0, stalls: 0 } }, task, message);
}

export function end(run: Run, outcome: Outcome): Run {
  const reason = shorten([sentence(outcome.reason), ...run.notes].join(" "), 2 * MAX_MESSAGE);
  return goTo({ ...run, outcome: { ...outcome, reason } }, "Publish", `${outcome.status}: ${reason}`);
}

export function secondsSince(time: string, now: Date): number {
  return (now.getTime() - Date.parse(time)) / 1000;
}

/** What a Catch caught, as a sentence. The cause of a function's error is JSON with its message and stack. */
export function caughtError({ error }: Run): string {
  const cause = error?.Cause ?? "";
  const [, parsed] = attempt((): { errorMessage?: string } => JSON.parse(cause));
  return sentence(shorten(`${error?.Error ?? "Unknown error"}: ${parsed?.errorMessage ?? cause}`, 600));
}

export function admittedOf({ admitted }: Run): Admitted {
  if (!admitted) throw new Error("A task that needs a valid spec was reached without one.");
  return admitted;
}
