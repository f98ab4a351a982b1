import { clamp, maxBy } from "es-toolkit";
import type { LeastTime, Problem } from "./kind-schema.ts";
import type { Spec } from "./spec.ts";
import { LONGEST_WAIT } from "./top-level.ts";

/** The least time counts only the waits. Starting and draining come on top of them. */
const ALLOWANCE = 2;

/** Resources roll out side by side, so the slowest one counts. A time that depends on a reference is NaN, and does not. */
function slowest({
  schemas,
  resources,
}: Pick<Spec, "schemas" | "resources">): (LeastTime & { name: string }) | undefined {
  const times = Object.entries(resources).flatMap(([name, { kind, spec, partial }]) => {
    const time = partial ? undefined : schemas.get(kind)?.leastTime?.(spec);
    return time && time.seconds > 0 ? [{ name, ...time }] : [];
  });
  return maxBy(times, ({ seconds }) => seconds);
}

/**
 * How long to wait for health. `stated` is the spec's own timeout or, where that is not `given`, the schema's default,
 * which stays in the canonical form so that the spec's hash does not depend on this.
 */
export function timeoutOf(
  spec: Pick<Spec, "schemas" | "resources">,
  stated: number,
  given: boolean,
): { seconds: number; problems: Problem[] } {
  const least = slowest(spec);
  if (!least) return { seconds: stated, problems: [] };
  const seconds = given ? stated : clamp(least.seconds * ALLOWANCE, stated, LONGEST_WAIT);
  if (seconds > least.seconds) return { seconds, problems: [] };

  const time = least.seconds < 60 ? `${least.seconds}s` : `${Math.floor(least.seconds / 60)}m`;
  const needs = `An update of ${least.name} takes more than ${time}, as ${least.because}`;
  const remedy =
    least.seconds < LONGEST_WAIT ? "Raise the timeout, or leave it out" : "Shorten it to fit the limit of 6h";
  const path = given ? ["rollout", "timeout"] : ["resources", least.name];
  return { seconds, problems: [{ path, message: `${needs}, so it would time out. ${remedy}.`, warning: true }] };
}
