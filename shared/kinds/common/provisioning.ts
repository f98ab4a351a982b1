import { type Clock, mayLag, type Verdict } from "../health.ts";

/**
 * Something that AWS accepts at once and may then fail to make. It stays in Pulumi's state all the same, and the next
 * apply finds nothing to change, so only a verdict can tell.
 */
export interface Provisioning {
  what: string;
  /** Left out if AWS does not list it. */
  state: string | undefined;
  cause: string | undefined;
}

export function judgeProvisioning(
  { what, state, cause }: Provisioning,
  states: Readonly<Record<string, Verdict["status"]>>,
  clock: Clock,
): Verdict {
  if (state !== undefined) {
    return {
      status: states[state] ?? "pending",
      message: `${what} is in the state ${state}${cause ? `: ${cause}` : ""}`,
    };
  }
  // The provider has seen it already, so once reads have caught up it is gone and not just slow to show.
  return mayLag(clock)
    ? { status: "pending", message: `${what} is not visible yet` }
    : { status: "failed", message: `${what} does not exist` };
}
