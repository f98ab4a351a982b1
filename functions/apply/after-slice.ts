import type { Code } from "../../shared/contract/codes.ts";
import { sentence } from "../../shared/text.ts";
import { failEngineTask, giveUp } from "../../statemachine/failure.ts";
import { afterInterruption, engineWorkOf, waitForAws } from "../../statemachine/interruption.ts";
import { admittedOf, type Cause, end, goTo, type Run } from "../../statemachine/run.ts";
import type { Slice } from "./engine-process.ts";
import type { Result } from "./protocol.ts";

/** Found only while applying, but of the kind that validation would have refused. */
const REFUSALS: readonly Code[] = ["DestroyNotAllowed", "NameTaken", "InvalidSpec", "Unresolved"];

function counted(run: Run, { changes, touched }: Slice): Run {
  const counts = { ...run.changes };
  if (!run.rollback) for (const change of changes) counts[change]++;
  return { ...run, changes: counts, touched: run.touched || touched, slices: run.slices + 1 };
}

function afterApplied(run: Run, { held, resources, notes }: Extract<Result, { outcome: "applied" }>, now: Date): Run {
  if (admittedOf(run).absent) {
    return end(run, { status: "DESTROYED", code: "Destroyed", reason: `Deleted ${run.changes.delete} resources` });
  }
  const { create, update, replace } = run.changes;
  const removed = engineWorkOf(run).task === "Remove old resources";
  const next: Run = {
    ...run,
    changes: run.rollback ? run.changes : { ...run.changes, same: Math.max(0, resources - create - update - replace) },
    notes: [...new Set([...run.notes, ...notes])],
    refresh: false,
    removals: removed ? "done" : held ? "held" : undefined,
    waitingSince: now.toISOString(),
  };
  return goTo(next, run.rollback ? "Check rollback" : "Check health", "Applied; waiting for it to be healthy.");
}

function tryAgain(run: Run, reason: string, now: Date): Run {
  const again: Run = { ...run, engine: { ...engineWorkOf(run), retried: true }, refresh: true };
  return waitForAws(again, `${sentence(reason)} Refreshing, and trying once more.`, now);
}

function afterFailure(run: Run, cause: Cause, now: Date): Run {
  if (cause.code === "RecoveryUncertain") return giveUp(run, cause);
  // A stack that was dirty may hold a rollout that this deployment superseded, which must not be left unwatched.
  const canRollBack = run.lastGoodTimeoutSeconds !== undefined && admittedOf(run).rollout.rollback;
  const owesRollback = run.held?.wasDirty && canRollBack;
  const harmless = engineWorkOf(run).task === "Apply" && !run.touched && !owesRollback;
  if (harmless && REFUSALS.includes(cause.code))
    return end(run, { status: "REJECTED", code: cause.code, reason: cause.reason });
  return failEngineTask(run, cause, now);
}

/** Where a deployment goes after one run of the engine. */
export function afterSlice(before: Run, slice: Slice, now: Date): Run {
  const run = counted(before, slice);
  const { result } = slice;
  switch (result.outcome) {
    case "applied":
      return afterApplied(run, result, now);
    case "waiting":
      return waitForAws({ ...run, refresh: true }, result.why, now);
    case "interrupted":
      return afterInterruption(run, { why: result.why, progressed: slice.changes.length > 0 }, now);
    case "failed":
      if (result.stale && !engineWorkOf(run).retried) return tryAgain(run, result.reason, now);
      return afterFailure(run, { code: result.code, reason: result.reason }, now);
    case "previewed":
      throw new Error("The engine previewed where it was asked to apply.");
  }
}
