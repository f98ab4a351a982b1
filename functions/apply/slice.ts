import type { Context } from "aws-lambda";
import { requireTarget } from "../../shared/aws/target.ts";
import { accountOf } from "../../shared/settings.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { engineMayRun, holdsLease, type StackHead, updateHead } from "../../shared/store/stack-head.ts";
import { lostLease } from "../../statemachine/failure.ts";
import { engineWorkOf, waitForAws } from "../../statemachine/interruption.ts";
import { admittedOf, type Run } from "../../statemachine/run.ts";
import { fateOf } from "../common/executions.ts";
import { writeRecord } from "../common/records.ts";
import type { Services } from "../common/services.ts";
import { afterSlice } from "./after-slice.ts";
import { EngineProcess, type Slice } from "./engine-process.ts";
import type { Job } from "./protocol.ts";

/** Allows for two machines' clocks, and for Lambda taking a moment to end an invocation. */
const CLOCK_MARGIN_MS = 3000;
const CANCEL_POLL_MS = 5000;

/** Marks the stack dirty and this invocation as its one engine, provided that the lease is still this deployment's. */
function claim(run: Run, { store, settings, now }: Services, context: Context): Promise<StackHead> {
  const { stack, deploymentId, slices: slice } = run;
  const target = requireTarget(settings, stack);
  const until = new Date(now().getTime() + context.getRemainingTimeInMillis() + CLOCK_MARGIN_MS).toISOString();
  return updateHead(store, stack, (head) => {
    if (!holdsLease(head, deploymentId) || engineMayRun(head, now())) return undefined;
    return {
      ...head,
      dirty: true,
      engine: { deploymentId, slice, invocation: context.awsRequestId, until },
      interruptedAt: head.engine?.until ?? head.interruptedAt,
      place: { accountId: accountOf(target).accountId, region: target.region },
    };
  });
}

function jobFor(run: Run, { lastGood, interruptedAt }: StackHead, settleSeconds: number): Job {
  const { stack, deploymentId, rollback } = run;
  const { specHash, absent } = admittedOf(run);
  return {
    operation: absent || engineWorkOf(run).task === "Remove old resources" ? "remove" : "apply",
    stack,
    release: rollback && lastGood ? lastGood.release : stateKeys.release(stack, deploymentId),
    lastApplied: lastGood?.applied,
    applied: stateKeys.applied(stack, deploymentId, rollback ? "restored" : "new"),
    refresh: run.refresh || interruptedAt !== undefined,
    undoing: rollback !== undefined || (run.held?.wasDirty === true && specHash === lastGood?.specHash),
    rollingBack: rollback !== undefined,
    force: run.request.trigger.force && !rollback ? deploymentId : undefined,
    startedAt: rollback?.since ?? run.held?.since ?? run.startedAt,
    settledAt: interruptedAt && new Date(Date.parse(interruptedAt) + settleSeconds * 1000).toISOString(),
  };
}

/** Stopping an execution does not stop its Lambda, so the function looks for itself. */
function watchForCancellation(run: Run, services: Services): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const timer = setInterval(async () => {
    const fate = await fateOf(services, run).catch(() => "running");
    if (fate === "stopped" || fate === "timedOut") controller.abort();
  }, CANCEL_POLL_MS);
  return { signal: controller.signal, [Symbol.dispose]: () => clearInterval(timer) };
}

/** The engine's processes are gone, so whatever lock they left is stale and the next engine may start. */
async function release(run: Run, { result, guarded, log }: Slice, services: Services, context: Context): Promise<void> {
  const { store, now } = services;
  const unlock = async (): Promise<void> => {
    const interrupted = result.outcome === "interrupted";
    const locks = interrupted ? await store.list(stateKeys.locks(run.stack)) : [];
    await Promise.all(locks.map(({ key }) => store.remove(key)));
    await updateHead(store, run.stack, (head) => {
      if (head.engine?.invocation !== context.awsRequestId) return undefined;
      const stillOpen = result.outcome === "waiting" ? head.interruptedAt : undefined;
      const interruptedAt = interrupted ? now().toISOString() : stillOpen;
      return { ...head, engine: undefined, interruptedAt, guarded: guarded ?? head.guarded };
    });
  };
  const heading = `== ${engineWorkOf(run).task}, slice ${run.slices + 1}: ${result.outcome}\n`;
  await Promise.all([unlock(), store.writeText(stateKeys.log(run.stack, run.deploymentId, run.slices), heading + log)]);
}

/** Runs the engine for as long as one invocation allows. */
export async function applySlice(run: Run, services: Services, context: Context): Promise<Run> {
  const { store, settings, now } = services;
  await using engine = await EngineProcess.start();
  const head = await claim(run, services, context);
  if (!holdsLease(head, run.deploymentId)) return lostLease(run);
  if (head.engine?.invocation !== context.awsRequestId) {
    return waitForAws(run, `An earlier engine may run until ${head.engine?.until}.`, now());
  }

  using cancellation = watchForCancellation(run, services);
  const limits = { remaining: context.getRemainingTimeInMillis(), cancelled: cancellation.signal };
  const slice = await engine.run(jobFor(run, head, settings.settleSeconds), limits);
  await release(run, slice, services, context);

  const next = afterSlice(run, slice, now());
  if (next.next === "Wait for AWS" || next.next === "Roll back") await writeRecord(store, next, {}, now());
  return next;
}
