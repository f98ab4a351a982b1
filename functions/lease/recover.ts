import { updateHead } from "../../shared/store/stack-head.ts";
import { afterInterruption } from "../../statemachine/interruption.ts";
import { caughtError, type Run } from "../../statemachine/run.ts";
import type { Services } from "../common/services.ts";

/**
 * After an error of the Lambda or Step Functions service, the invocation may still be running. Any other is the
 * invocation's own ending: it threw once its engine was dead, or Lambda ended all its processes (Sandbox.*, Runtime.*).
 */
const MAY_STILL_RUN = /^(Lambda\.|States\.|$)/;

/** Runs when the apply function itself has died or thrown. */
export async function recover(run: Run, { store, now }: Services): Promise<Run> {
  if (!MAY_STILL_RUN.test(run.error?.Error ?? "")) {
    await updateHead(store, run.stack, (head) => {
      const wasOurs = head.engine?.deploymentId === run.deploymentId && head.engine.slice === run.slices;
      return wasOurs ? { ...head, engine: undefined, interruptedAt: now().toISOString() } : undefined;
    });
  }
  const counted = { ...run, slices: run.slices + 1 };
  return afterInterruption(counted, { why: caughtError(run), progressed: false }, now());
}
