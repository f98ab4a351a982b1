import { EventEmitter, once } from "node:events";
import type { Delivery } from "./event-bus.ts";
import { AwsError, type Call, type Protocol, type Reply, succeeded } from "./exchange.ts";
import type { Invocation, Running, Victim } from "./invocations.ts";

interface Repeats {
  /** How many matches to let through first. */
  skip?: number;
  /** How many matches to affect; 1 by default. */
  times?: number;
}

export interface CallFault extends Repeats {
  on: "call";
  /** A regular expression for the whole action, such as `CreateService` or `Create.*`. */
  action: string;
  service?: string;
  /** Text in the call's parameters or its body. */
  contains?: string;
  /** Only calls from a function that is working on this stack. */
  stack?: string;
  /** Only calls from a function that this state invoked, such as `Roll back`. */
  during?: string;
  /**
   * `throttle`, `fail` (a 500) and `holdRequest` act before moto sees the call. The others act once it has accepted it:
   * `failAfter` sends a 500 all the same, `hold` keeps the reply, and `kill` ends a process of the calling function.
   */
  effect: "throttle" | "fail" | "holdRequest" | "failAfter" | "hold" | { kill: Victim };
}

interface EventFault extends Repeats {
  on: "event";
  /** Text in the event's JSON. */
  contains: string;
  detailType?: string;
  /** Text in the target's ARN. An event that goes to two targets counts as two. */
  target?: string;
  effect: "drop" | "duplicate" | "hold";
}

interface InvocationFault extends Repeats {
  on: "invocation";
  function: string;
  stack: string;
  during?: string;
  timeoutSeconds: number;
}

export type Fault = CallFault | EventFault | InvocationFault;

interface Armed<Kind extends Fault = Fault> {
  fault: Kind;
  matches: number;
  hits: number;
  held: (() => void)[];
}

const THROTTLED: Record<Protocol, [code: string, status: number]> = {
  json: ["ThrottlingException", 400],
  cbor: ["ThrottlingException", 400],
  query: ["Throttling", 400],
  ec2: ["RequestLimitExceeded", 503],
  "rest-json": ["TooManyRequestsException", 429],
  "rest-xml": ["SlowDown", 503],
};

/** The failures that a test or a user has asked for. */
export class Faults {
  readonly #armed = new Map<number, Armed>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #lastId = 0;

  add(fault: Fault): number {
    if (fault.on === "call") new RegExp(fault.action); // Refused now, rather than on every call.
    this.#armed.set(++this.#lastId, { fault, matches: 0, hits: 0, held: [] });
    return this.#lastId;
  }

  /** Waits until a fault has struck `count` times or is removed, and says how often it has. */
  async hits(id: number, count: number): Promise<number> {
    const armed = this.#armed.get(id);
    while (armed && armed.hits < count && this.#armed.has(id)) await once(this.#changes, "change");
    return armed?.hits ?? 0;
  }

  /** Ends a fault and lets go of what it holds. Says how often it struck. */
  remove(id: number, order: "oldestFirst" | "newestFirst"): number {
    const { held = [], hits = 0 } = this.#armed.get(id) ?? {};
    this.#armed.delete(id);
    for (const release of order === "newestFirst" ? held.toReversed() : held) release();
    this.#changes.emit("change");
    return hits;
  }

  async aroundCall(call: Call, running: Running | undefined, proceed: () => Promise<Reply>): Promise<Reply> {
    const find = (early: boolean): Armed<CallFault> | undefined =>
      this.#find("call", (fault: CallFault) => actsEarly(fault) === early && concerns(fault, call, running));

    const before = find(true);
    if (before) await this.#strike(before, call, running);
    const reply = await proceed();
    const after = succeeded(reply) && find(false);
    if (after) await this.#strike(after, call, running);
    return reply;
  }

  /** How many copies of an event to deliver. */
  async copies({ event, target }: Delivery): Promise<number> {
    const armed = this.#find(
      "event",
      (fault: EventFault) =>
        (fault.detailType ?? event["detail-type"]) === event["detail-type"] &&
        target.Arn.includes(fault.target ?? "") &&
        JSON.stringify(event).includes(fault.contains),
    );
    if (!armed) return 1;
    this.#count(armed);
    if (armed.fault.effect === "hold") await hold(armed);
    return { drop: 0, hold: 1, duplicate: 2 }[armed.fault.effect];
  }

  timeoutSeconds({ function: name, stack, state }: Invocation): number | undefined {
    const armed = this.#find(
      "invocation",
      (fault: InvocationFault) => fault.function === name && fault.stack === stack && (fault.during ?? state) === state,
    );
    if (armed) this.#count(armed);
    return armed?.fault.timeoutSeconds;
  }

  async #strike(armed: Armed<CallFault>, call: Call, running: Running | undefined): Promise<void> {
    const { effect } = armed.fault;
    if (typeof effect === "object") {
      // A kill that found no process has not struck, and gets another turn.
      if (await running?.sandbox.kill(effect.kill)) this.#count(armed);
      else armed.matches--;
      return;
    }
    this.#count(armed);
    if (effect === "hold" || effect === "holdRequest") return hold(armed);
    const [code, status] = THROTTLED[call.protocol];
    if (effect === "throttle") throw new AwsError(code, "Rate exceeded", status);
    throw new AwsError(
      call.service === "lambda" ? "ServiceException" : "InternalError",
      "An internal error occurred.",
      500,
    );
  }

  /** The first matching fault whose turn it is. */
  #find<Kind extends Fault>(on: Kind["on"], matches: (fault: Kind) => boolean): Armed<Kind> | undefined {
    for (const armed of this.#armed.values() as Iterable<Armed<Kind>>) {
      const { skip = 0, times = 1 } = armed.fault;
      if (armed.fault.on !== on || armed.matches >= skip + times || !matches(armed.fault)) continue;
      if (++armed.matches > skip) return armed;
    }
    return undefined;
  }

  #count(armed: Armed): void {
    armed.hits++;
    this.#changes.emit("change");
  }
}

function hold({ held }: Armed): Promise<void> {
  return new Promise((release) => held.push(release));
}

function actsEarly({ effect }: CallFault): boolean {
  return effect === "throttle" || effect === "fail" || effect === "holdRequest";
}

function concerns(fault: CallFault, call: Call, running: Running | undefined): boolean {
  const { action, service = call.service, stack, during, contains } = fault;
  return (
    service === call.service &&
    new RegExp(`^(?:${action})$`).test(call.action) &&
    (stack === undefined || stack === running?.record.stack) &&
    (during === undefined || during === running?.record.state) &&
    (contains === undefined || JSON.stringify(call.params).includes(contains) || call.request.body.includes(contains))
  );
}
