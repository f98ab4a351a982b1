import { afterInterruption } from "../../shared/deployment/interruption.ts";
import { caughtError, type Run } from "../../shared/deployment/run.ts";
import { updateHead } from "../../shared/deployment/stack-head.ts";
import type { Services } from "../../shared/lambda/services.ts";

/** After these, Lambda has ended every process of the invocation. After any other error it may still be running. */
const SANDBOX_ENDED = ["Sandbox.Timedout", "Runtime.ExitError", "Runtime.OutOfMemory"];

/** Runs when the apply function itself has died or thrown. */
export async function recover(run: Run, { store, now }: Services): Promise<Run> {
  if (SANDBOX_ENDED.includes(run.error?.Error ?? "")) {
    await updateHead(store, run.stack, (head) => {
      const wasOurs = head.engine?.deploymentId === run.deploymentId && head.engine.slice === run.slices;
      return wasOurs ? { ...head, engine: undefined, interruptedAt: now().toISOString() } : undefined;
    });
  }
  const counted = { ...run, slices: run.slices + 1 };
  return afterInterruption(counted, { why: caughtError(run), progressed: false }, now());
}
