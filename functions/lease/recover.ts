import { afterInterruption } from "../../shared/deployment/interruption.ts";
import { caughtError, type Run } from "../../shared/deployment/run.ts";
import { updateHead } from "../../shared/deployment/stack-head.ts";
import type { Services } from "../../shared/lambda/services.ts";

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
