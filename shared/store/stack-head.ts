import * as z from "zod";
import { specVersion } from "../contract/record.ts";
import { stateKeys } from "./keys.ts";
import type { Store } from "./store.ts";

const holder = z.object({ deploymentId: z.string(), executionArn: z.string(), redrives: z.int() });

const lastGood = z.object({
  deploymentId: z.string(),
  spec: specVersion,
  /** Keys of the release and of what applying it gave. */
  release: z.string(),
  applied: z.string(),
  /** Hashes of the spec alone, and of the spec with all that it resolves. */
  specHash: z.string(),
  fingerprint: z.string(),
  timeoutSeconds: z.number(),
  topics: z.array(z.string()),
  verifiedAt: z.string(),
});

/**
 * All that deployments of one stack agree on, the lease included. It is one object, so that a single conditional
 * write both proves who holds the lease and records what the holder did.
 */
export const stackHead = z.object({
  version: z.literal(1),
  stack: z.string(),
  lease: holder.optional(),
  /** Counts the leases given, so that a waiting deployment can tell that the stack has moved on. */
  generation: z.int(),
  /** An engine may be running until this time, whatever has become of its execution. */
  engine: z.object({ deploymentId: z.string(), slice: z.int(), invocation: z.string(), until: z.string() }).optional(),
  /** When an engine was last cut short, until a later one has made sure of what it did. */
  interruptedAt: z.string().optional(),
  /** Something may have changed since the last verified ending. */
  dirty: z.boolean(),
  /** The newest valid version of the spec. `waiting` names its deployment until that gets the lease or ends. */
  newest: specVersion.extend({ modified: z.string(), absent: z.boolean(), waiting: z.string().optional() }).optional(),
  lastGood: lastGood.optional(),
  /** The deployment that most recently began or was refused. */
  latest: z.string().optional(),
  /** Where the stack's resources are. */
  place: z.object({ accountId: z.string(), region: z.string() }).optional(),
  /** The spec resources that hold something which only `allowDestroy` may delete. */
  guarded: z.array(z.string()),
  /** What the stack is subscribed to, for its last good spec and for any that was applied since. */
  topics: z.array(z.string()),
});

export type StackHead = z.infer<typeof stackHead>;
export type Holder = z.infer<typeof holder>;
export type LastGood = z.infer<typeof lastGood>;

export function emptyHead(stack: string): StackHead {
  return { version: 1, stack, generation: 0, dirty: false, guarded: [], topics: [] };
}

export function readHead(store: Store, stack: string): Promise<StackHead | undefined> {
  return store.read(stateKeys.stack(stack), stackHead);
}

/** Atomic, as `Store.update` is. */
export async function updateHead(
  store: Store,
  stack: string,
  change: (head: StackHead) => StackHead | undefined | Promise<StackHead | undefined>,
): Promise<StackHead> {
  const head = await store.update(stateKeys.stack(stack), stackHead, (current) => change(current ?? emptyHead(stack)));
  return head ?? emptyHead(stack);
}

export function holdsLease(head: StackHead | undefined, deploymentId: string): boolean {
  return head?.lease?.deploymentId === deploymentId;
}

/** For a lease that was taken just as the sweep closed its deployment. No engine has run under it. */
export async function dropLease(store: Store, stack: string, deploymentId: string): Promise<void> {
  await updateHead(store, stack, (head) =>
    holdsLease(head, deploymentId) ? { ...head, lease: undefined } : undefined,
  );
}

/** The version that automatic triggers deploy. A stack that is half destroyed has none. */
export function redeployable({ lastGood, dirty, newest }: StackHead): LastGood | undefined {
  return dirty && newest?.absent ? undefined : lastGood;
}

export function engineMayRun({ engine }: StackHead, now: Date): boolean {
  return engine !== undefined && new Date(engine.until) > now;
}
