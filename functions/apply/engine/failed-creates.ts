import * as z from "zod";
import type { Entry, PendingOperation } from "../../../shared/store/checkpoint.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import type { Session } from "./session.ts";

/**
 * Creates that the engine recorded as failed. It then forgets them, although one may have taken effect: its provider
 * died, or the reply was lost. They are kept here until a look-up has settled them, as pending creates are.
 */
const failedCreates = z.object({ version: z.literal(1), creates: z.array(z.custom<Entry>()) });

export function asPending(creates: readonly Entry[]): PendingOperation[] {
  return creates.map((resource) => ({ type: "creating", resource }));
}

export async function readFailedCreates({ store, job }: Session): Promise<Entry[]> {
  return (await store.read(stateKeys.doubts(job.stack), failedCreates))?.creates ?? [];
}

export function writeFailedCreates({ store, job }: Session, creates: readonly Entry[]): Promise<void> {
  const key = stateKeys.doubts(job.stack);
  return creates.length === 0 ? store.remove(key) : store.write(key, { version: 1, creates });
}
