import * as z from "zod";
import type { ChangeCounts } from "../../shared/contract/record.ts";
import { digest } from "../../shared/digest.ts";
import { entriesOf, isManaged, readCheckpoint } from "../../shared/store/checkpoint.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Base } from "../../statemachine/deployment.ts";

/** A kill loses the engine's reports of what it changed. The state still has them, as differences from its start. */

const summary = z.object({
  version: z.literal(1),
  /** By URN, hashes of which resource it is and of its inputs. */
  resources: z.record(z.string(), z.object({ identity: z.string(), inputs: z.string() })),
});

type Summary = z.infer<typeof summary>;

async function summarise(store: Store, stack: string): Promise<Summary> {
  const entries = entriesOf(await readCheckpoint(store, stack)).filter((entry) => isManaged(entry) && !entry.delete);
  const hashes = entries.map(({ urn, id, created, inputs }) => [
    urn,
    { identity: digest([id, created], 12), inputs: digest(inputs, 12) },
  ]);
  return { version: 1, resources: Object.fromEntries(hashes) };
}

/** For before an engine runs. Only a deployment's first call stores anything. */
export async function noteStateBefore(store: Store, { stack, deploymentId }: Base): Promise<void> {
  await store.update(stateKeys.before(stack, deploymentId), summary, (noted) =>
    noted ? undefined : summarise(store, stack),
  );
}

export async function recount(
  store: Store,
  { stack, deploymentId }: Base,
): Promise<Omit<ChangeCounts, "same"> | undefined> {
  const [before, now] = await Promise.all([
    store.read(stateKeys.before(stack, deploymentId), summary),
    summarise(store, stack),
  ]);
  if (!before) return undefined;
  const counts = { create: 0, update: 0, replace: 0, delete: 0 };
  for (const urn of Object.keys({ ...before.resources, ...now.resources })) {
    const [old, current] = [before.resources[urn], now.resources[urn]];
    if (!old) counts.create++;
    else if (!current) counts.delete++;
    else if (old.identity !== current.identity) counts.replace++;
    else if (old.inputs !== current.inputs) counts.update++;
  }
  return counts;
}
