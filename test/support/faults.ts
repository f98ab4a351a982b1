import { control } from "../../local/gateway/control.ts";
import type { Fault } from "../../local/gateway/faults.ts";
import type { Victim } from "../../local/gateway/invocations.ts";
import { cloud } from "./cloud.ts";

export interface ArmedFault extends AsyncDisposable {
  /** Waits until it has struck this often. */
  struck(count?: number): Promise<void>;
  /** Ends it, releases what it holds, and says how often it struck. */
  release(order?: "oldestFirst" | "newestFirst"): Promise<number>;
}

/** Arms a fault. Scope it by `stack` or `contains`, since other tests run on the same cloud. */
export async function inject(fault: Fault): Promise<ArmedFault> {
  const id = await control(cloud.endpoint, "addFault", fault);
  const release: ArmedFault["release"] = (order = "oldestFirst") => control(cloud.endpoint, "removeFault", id, order);
  return {
    release,
    async struck(count = 1) {
      const hits = await control(cloud.endpoint, "faultHits", id, count);
      if (hits < count) throw new Error(`The fault was released before it had struck ${count} times.`);
    },
    [Symbol.asyncDispose]: async () => void (await release()),
  };
}

/** Sends SIGKILL now within whatever function is working on the stack, and says to how many processes. */
export function kill(stack: string, victim: Victim): Promise<number> {
  return control(cloud.endpoint, "kill", stack, victim);
}
