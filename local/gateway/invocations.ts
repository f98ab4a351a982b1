// What the gateway knows of the functions that call it.

export interface Invocation {
  function: string;
  requestId: string;
  /** From the payload's `run.stack`. */
  stack?: string | undefined;
  /** The state that invoked it, from the payload's `task`. */
  state?: string | undefined;
  /** Milliseconds since 1970. */
  start: number;
  /** Milliseconds, with a cold start's; none while it runs. */
  duration?: number;
  cold: boolean;
  pid?: number | undefined;
  /** The sandbox's temporary folder, and the mark that its processes carry. */
  tmp?: string;
  owner?: string;
  errorType?: string | undefined;
}

/** The Pulumi command, the Node process that drives it, or everything. */
export type Victim = "pulumi" | "engine" | "sandbox";

export interface Running {
  record: Invocation;
  sandbox: { kill(victim: Victim): Promise<number> };
}
