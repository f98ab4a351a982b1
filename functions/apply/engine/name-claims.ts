import * as z from "zod";
import { digest } from "../../../shared/digest.ts";
import { accountOf } from "../../../shared/settings.ts";
import type { Session } from "./session.ts";

const claim = z.object({ version: z.literal(1), stack: z.string(), until: z.string() });

/** No invocation lasts longer, so a claim that a killed engine left has lapsed by then. */
const LONGEST_INVOCATION_MS = 15 * 60_000;

/**
 * Keeps other stacks from a name between the look that finds it free and the create that takes it. Without this, two
 * stacks could both find a cluster's name free, and ECS would give the second the cluster that the first had made.
 */
export class NameClaims implements AsyncDisposable {
  readonly #session: Session;
  readonly #held: string[] = [];

  constructor(session: Session) {
    this.#session = session;
  }

  /** Returns the stack that holds the name, if that is another. */
  async take(address: unknown[]): Promise<string | undefined> {
    const { store, target, job } = this.#session;
    const key = `names/${digest([accountOf(target).accountId, target.region, address], 32)}.json`;
    const until = new Date(Date.now() + LONGEST_INVOCATION_MS).toISOString();
    const holder = await store.update(key, claim, (current) => {
      const isFree = !current || current.stack === job.stack || Date.parse(current.until) < Date.now();
      return isFree ? { version: 1 as const, stack: job.stack, until } : undefined;
    });
    if (holder?.stack !== job.stack) return holder?.stack;
    this.#held.push(key);
    return undefined;
  }

  /** A claim that cannot be removed lapses by itself. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled(this.#held.map((key) => this.#session.store.remove(key)));
  }
}
