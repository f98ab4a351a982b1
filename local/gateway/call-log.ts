import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Call } from "./exchange.ts";

/** A call that reached the gateway, as a line of calls.jsonl. */
export interface RecordedCall extends Pick<Call, "service" | "action" | "account" | "region" | "role" | "params"> {
  /** When it arrived, in milliseconds since 1970, and how many it took. */
  time: number;
  duration: number;
  status: number;
  /** The function and the invocation that made it, and the stack that it was working on. */
  function?: string | undefined;
  requestId?: string | undefined;
  stack?: string | undefined;
}

export interface CallFilter extends Partial<Pick<RecordedCall, "service" | "action" | "stack" | "function">> {
  /** Text anywhere in the record. */
  contains?: string;
  since?: number;
}

const FILE = "calls.jsonl";

export function recordCall(dir: string, call: RecordedCall): void {
  const line = JSON.stringify(call, (key, value) => (key === "ZipFile" ? "(left out)" : value));
  appendFileSync(join(dir, FILE), `${line}\n`);
}

/** In the order in which they were answered. */
export function readCalls(dir: string, { contains = "", since = 0, ...fields }: CallFilter = {}): RecordedCall[] {
  const wanted = Object.entries(fields).filter(([, value]) => value !== undefined) as [keyof RecordedCall, string][];
  return readFileSync(join(dir, FILE), "utf8")
    .split("\n")
    .slice(0, -1)
    .filter((line) => line.includes(contains) && wanted.every(([, value]) => line.includes(JSON.stringify(value))))
    .map((line): RecordedCall => JSON.parse(line))
    .filter((call) => call.time >= since && wanted.every(([name, value]) => call[name] === value));
}
