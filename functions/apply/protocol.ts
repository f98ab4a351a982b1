import type { Code } from "../../shared/contract/codes.ts";
import type { PlanStep } from "../../shared/contract/plan.ts";

/** What the apply function and its engine process say to each other. */

export interface Job {
  /** `remove` is `apply` without holding deletions back. */
  operation: "apply" | "remove" | "preview";
  stack: string;
  /** Keys in the state bucket: what to apply, what the last good deployment gave, and where to put what this gives. */
  release: string;
  lastApplied?: string;
  applied?: string;
  refresh: boolean;
  /** It returns to the last good spec, and so may delete what was made since. */
  undoing: boolean;
  rollingBack: boolean;
  force?: string;
  startedAt: string;
  /** Before this time, what an interrupted call created may not be visible yet. */
  settledAt?: string;
}

export type Result =
  | { outcome: "applied"; held: boolean; resources: number; notes: string[] }
  | { outcome: "previewed"; steps: PlanStep[]; same: number }
  | { outcome: "waiting"; why: string }
  | { outcome: "interrupted"; why: string }
  /** `stale`: a refresh may mend it. */
  | { outcome: "failed"; code: Code; reason: string; stale?: boolean };

export type Change = "create" | "update" | "replace" | "delete";

export type Report =
  /** A step that changes something has begun. */
  | { type: "touched" }
  | { type: "changed"; change: Change }
  | { type: "guarded"; names: string[] }
  | { type: "result"; result: Result };

export type Order = { type: "job"; job: Job } | { type: "stop" };
