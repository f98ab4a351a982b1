import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import type { Fault } from "./faults.ts";
import type { Invocation, Victim } from "./invocations.ts";

/** `POST /_control/<name>` with the arguments as a JSON array gives `{"result": …}`. */
export const CONTROL_PATH = "/_control/";

/** What the gateway can be asked besides AWS's APIs. */
export interface Control {
  /** Answers once moto does, with the cloud's id. */
  ping(): Promise<string>;
  addFault(fault: Fault): Promise<number>;
  /** Waits until a fault has struck `count` times, and says how often it has. */
  faultHits(id: number, count: number): Promise<number>;
  /** Ends a fault, releases what it holds, and says how often it struck. */
  removeFault(id: number, order: "oldestFirst" | "newestFirst"): Promise<number>;
  /** Sends SIGKILL within the invocations that are running for a stack, and says to how many processes. */
  kill(stack: string, victim: Victim): Promise<number>;
  invocations(filter: Partial<Pick<Invocation, "function" | "stack">>): Promise<Invocation[]>;
  /** Fires a scheduled rule now. */
  tick(rule: string): Promise<void>;
  /** From its next invocation on, a function runs the code in this folder, in new sandboxes. */
  useCode(name: string, folder: string): Promise<void>;
}

/** Not `fetch`, which gives up on an answer after five minutes. */
export async function control<Name extends keyof Control>(
  endpoint: string,
  name: Name,
  ...args: Parameters<Control[Name]>
): Promise<Awaited<ReturnType<Control[Name]>>> {
  const sent = request(`${endpoint}${CONTROL_PATH}${name}`, { method: "POST" }).end(JSON.stringify(args));
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  const { result, message } = (await json(response)) as {
    result: Awaited<ReturnType<Control[Name]>>;
    message?: string;
  };
  if (response.statusCode !== 200) throw new Error(`${name}: ${message}`);
  return result;
}
