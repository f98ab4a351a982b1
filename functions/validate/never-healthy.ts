import { stateKeys } from "../../shared/store/keys.ts";
import { applied } from "../../shared/store/release.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import type { Services } from "../common/services.ts";
import type { Assess } from "../common/target-reader.ts";

/**
 * Of these resources, those that a deployment since the last good one added, and that no look has found healthy. One
 * more look is taken now, since a resource can come up after its deployment has ended.
 */
export async function findNeverHealthy(
  names: string[],
  { stack, lastGood, partlyApplied = [] }: StackHead,
  assess: Assess,
  services: Services,
): Promise<string[]> {
  const { store, now } = services;
  if (names.length === 0 || partlyApplied.length === 0) return [];
  const [good, ...later] = await Promise.all([
    lastGood && store.require(lastGood.applied, applied),
    ...partlyApplied.map((id) => store.read(stateKeys.applied(stack, id, "new"), applied)),
  ]);
  const results = later.filter((result) => result !== undefined);
  const proven = [
    ...(good?.checks ?? []),
    ...results.flatMap(({ checks }) => checks.filter(({ served }) => served !== undefined)),
  ];
  const unproven = names.filter((name) => !proven.some((check) => check.name === name));

  const found = await Promise.all(
    unproven.map(async (name) => {
      const result = results.findLast(({ checks }) => checks.some((check) => check.name === name));
      if (!result) return [];
      const own = { ...result, checks: result.checks.filter((check) => check.name === name), inventory: [] };
      const { status, harmless } = await assess(stack, own, { now: now(), since: new Date(0) }, services);
      return status === "healthy" || harmless ? [] : [name];
    }),
  );
  return found.flat();
}
