import { difference, union } from "es-toolkit";
import type { DeploymentRecord } from "../../shared/contract/record.ts";
import { isStackName } from "../../shared/contract/stack-name.ts";
import { messageOf } from "../../shared/errors.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { applied } from "../../shared/store/release.ts";
import { holdsLease, type LastGood, type StackHead, updateHead } from "../../shared/store/stack-head.ts";
import { unsubscribe } from "../../shared/store/subscriptions.ts";
import type { Outcome, Run } from "../../statemachine/run.ts";
import { announce } from "./announce.ts";
import { notifyOfFailure } from "./notify.ts";
import { writeRecord } from "./records.ts";
import type { Services } from "./services.ts";

function lastGoodAfter({ lastGood }: StackHead, run: Run, now: Date): LastGood | undefined {
  const { stack, deploymentId, admitted, spec, verified } = run;
  if (!verified || !admitted || !spec) return lastGood;
  const verifiedAt = now.toISOString();
  if (verified === "restored") {
    return lastGood && { ...lastGood, applied: stateKeys.applied(stack, deploymentId, "restored"), verifiedAt };
  }
  return {
    deploymentId,
    spec,
    release: stateKeys.release(stack, deploymentId),
    applied: verified === "unchanged" && lastGood ? lastGood.applied : stateKeys.applied(stack, deploymentId, "new"),
    specHash: admitted.specHash,
    fingerprint: admitted.fingerprint,
    timeoutSeconds: admitted.rollout.timeoutSeconds,
    topics: admitted.topics,
    verifiedAt,
  };
}

/** The head once the holder of its lease has ended. */
function released(head: StackHead, run: Run, { status }: Outcome, now: Date): StackHead {
  const free = { ...head, lease: undefined };
  if (status === "DESTROYED") {
    return { ...free, dirty: false, lastGood: undefined, place: undefined, guarded: [], topics: [] };
  }
  const lastGood = lastGoodAfter(head, run, now);
  const verifiedEnding = ["SUCCEEDED", "UNCHANGED", "ROLLED_BACK"].includes(status);
  const leftAsFound = status === "REJECTED" && run.held?.wasDirty === false;
  return verifiedEnding || leftAsFound
    ? { ...free, lastGood, dirty: false, topics: lastGood?.topics ?? [] }
    : { ...free, lastGood, topics: union(head.topics, lastGood?.topics ?? []) };
}

/** The head of a stack after a deployment that ended without its lease, or undefined if it has nothing to add. */
function passedBy(head: StackHead, run: Run, { status, code }: Outcome): StackHead | undefined {
  const queued = head.newest?.waiting === run.deploymentId;
  const isNews = !run.held && status !== "SUPERSEDED" && code !== "UnknownStack" && code !== "InvalidRequest";
  if (!queued && !isNews) return undefined;
  return {
    ...head,
    newest: queued && head.newest ? { ...head.newest, waiting: undefined } : head.newest,
    latest: isNews ? run.deploymentId : head.latest,
  };
}

/**
 * The sweep can free the lease of an execution that was stopped in Publish, whose invocation may still be first to
 * write the record. The head must then know of the result too.
 */
function wasLastHolder({ lease, generation }: StackHead, { held, admitted }: Run): boolean {
  return !lease && held !== undefined && admitted !== undefined && generation === admitted.generation + 1;
}

async function settleHead({ store, now }: Services, run: Run, outcome: Outcome): Promise<StackHead> {
  return updateHead(store, run.stack, async (head) => {
    if (wasLastHolder(head, run)) return released(head, run, outcome, now());
    if (!holdsLease(head, run.deploymentId)) return passedBy(head, run, outcome);
    const next = released(head, run, outcome, now());
    // While the lease is still ours, so that this cannot undo what the next holder subscribes to.
    await unsubscribe(store, run.stack, difference(head.topics, next.topics));
    return next;
  });
}

/**
 * Ends a deployment: the stack's head, the final record, the event. Every step is safe to repeat, and the deployment
 * stays open until the last is done, so the sweep finishes whatever a kill cuts short.
 */
export async function conclude(services: Services, run: Run, outcome: Outcome): Promise<DeploymentRecord> {
  const { store, now, logger } = services;
  const hasHead = isStackName(run.stack) && outcome.code !== "InvalidKey";
  const head = hasHead ? await settleHead(services, run, outcome) : undefined;

  const key =
    run.verified === "unchanged"
      ? head?.lastGood?.applied
      : run.verified && stateKeys.applied(run.stack, run.deploymentId, run.verified);
  const outputs = key ? (await store.require(key, applied)).outputs : {};
  const { status, code, reason, errors = [] } = outcome;
  const details = { status, code, reason, errors, outputs, ...(status === "DESTROYED" && { resources: [] }) };
  const record = await writeRecord(store, run, details, now());

  await announce(services, record);
  // A broken topic must not make the event repeat for ever.
  await notifyOfFailure(services, record).catch((error) => logger.error(`Cannot notify: ${messageOf(error)}`));
  await store.remove(stateKeys.open(run.deploymentId));
  services.countEnding(record);
  return record;
}
