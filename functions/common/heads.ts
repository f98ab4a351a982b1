import { stateKeys } from "../../shared/store/keys.ts";
import { type Release, release } from "../../shared/store/release.ts";
import { emptyHead, readHead, type StackHead, stackHead } from "../../shared/store/stack-head.ts";
import type { Store } from "../../shared/store/store.ts";
import { type Decision, releasesInUse } from "../../statemachine/head.ts";

export async function headOf(store: Store, stack: string): Promise<StackHead> {
  return (await readHead(store, stack)) ?? emptyHead(stack);
}

/**
 * The only way in which a head is written. It stores the head that a transition gives, and asks again whenever another
 * writer came first, so what it returns was decided on the head that it replaced.
 */
export async function decide<Next>(
  store: Store,
  stack: string,
  transition: (head: StackHead) => Decision<Next> | Promise<Decision<Next>>,
): Promise<Next> {
  let decision: Decision<Next> | undefined;
  await store.update(stateKeys.stack(stack), stackHead, async (current = emptyHead(stack)) => {
    decision = await transition(current);
    return decision.head === current ? undefined : decision.head;
  });
  return (decision as Decision<Next>).next;
}

/** The releases that run in a stack, may run in part, or are about to. */
export async function readReleasesInUse(store: Store, head: StackHead): Promise<Release[]> {
  const releases = await Promise.all(releasesInUse(head).map((key) => store.read(key, release)));
  return releases.filter((found) => found !== undefined);
}

/** The outputs of `exporter` that these releases use, each with the value that it had for them. */
export function usesOf(releases: Release[], exporter: string): { output: string; value: unknown }[] {
  return releases.flatMap(({ imports, resolutions }) =>
    Object.entries(resolutions.imports)
      .filter(([name]) => imports[name] === exporter)
      .flatMap(([, used]) => Object.entries(used).map(([output, value]) => ({ output, value }))),
  );
}
