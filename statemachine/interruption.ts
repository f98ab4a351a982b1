import { failEngineTask } from "./failure.ts";
import { MAX_CUTS, MAX_ENGINE_SECONDS, MAX_STALLS, patientDelay } from "./pace.ts";
import { type EngineWork, type Run, secondsSince, waitIn } from "./run.ts";

export function engineWorkOf({ engine }: Run): EngineWork {
  if (!engine) throw new Error("An engine task was reached without its work being set.");
  return engine;
}

/** Waits before the next slice, within the engine task's time limit. */
export function waitForAws(run: Run, why: string, now: Date, atLeastSeconds = 0): Run {
  const waited = secondsSince(engineWorkOf(run).since, now);
  if (waited > MAX_ENGINE_SECONDS) {
    const reason = `The engine had not finished after ${MAX_ENGINE_SECONDS / 3600} hours. ${why}`;
    return failEngineTask(run, { code: "ApplyExhausted", reason }, now);
  }
  return waitIn(run, "Wait for AWS", Math.max(Math.ceil(atLeastSeconds), patientDelay(waited, run.steps)), why);
}

/** The one path after a deadline, a kill or a crash: refresh and apply again, unless that has stopped helping. */
export function afterInterruption(run: Run, { why, progressed }: { why: string; progressed: boolean }, now: Date): Run {
  const work = engineWorkOf(run);
  const stalls = progressed ? 0 : work.stalls + 1;
  const cuts = work.cuts + 1;
  const cut: Run = { ...run, engine: { ...work, cuts, stalls }, refresh: true, touched: true };
  if (stalls < MAX_STALLS && cuts < MAX_CUTS)
    return waitForAws(cut, `${why} Going on in another slice.`, now, 2 ** (stalls - 1));
  const reason = `The engine was interrupted ${cuts} times, the last ${stalls} without progress. ${why}`;
  return failEngineTask(cut, { code: "ApplyExhausted", reason }, now);
}
