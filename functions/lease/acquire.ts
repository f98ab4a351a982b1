import { difference, union } from "es-toolkit";
import { isAutomatic } from "../../shared/contract/request.ts";
import { readRecord } from "../../shared/store/history.ts";
import {
  dropLease,
  engineMayRun,
  type Holder,
  holdsLease,
  redeployable,
  type StackHead,
  updateHead,
} from "../../shared/store/stack-head.ts";
import { subscribe } from "../../shared/store/subscriptions.ts";
import { lostLease } from "../../statemachine/failure.ts";
import { MAX_LEASE_WAIT_SECONDS, patientDelay } from "../../statemachine/pace.ts";
import { end, goTo, type Run, secondsSince, startEngine, waitIn } from "../../statemachine/run.ts";
import { announce } from "../common/announce.ts";
import { fateOf } from "../common/executions.ts";
import { writeRecord } from "../common/records.ts";
import type { Services } from "../common/services.ts";

function wait(run: Run, now: Date, reason: string): Run {
  const waited = secondsSince(run.startedAt, now);
  if (waited < MAX_LEASE_WAIT_SECONDS) return waitIn(run, "Wait for lease", patientDelay(waited, run.steps), reason);
  return end(run, { status: "FAILED", code: "LeaseTimeout", reason: `Gave up, with nothing changed. ${reason}` });
}

/**
 * The generation does not count a deployment that held the lease already when this one was validated. If that one
 * has replaced or destroyed the last good version, an automatic trigger would bring the old one back.
 */
function isOutdated({ admitted, request, basis }: Run, head: StackHead): boolean {
  return head.generation !== admitted?.generation || (isAutomatic(request) && redeployable(head)?.release !== basis);
}

async function isAlive(holder: Holder, stack: string, services: Services): Promise<boolean> {
  const fate = await fateOf(services, holder);
  if (fate !== "missing") return fate === "running";
  // It may be too new to be visible. Or Step Functions has forgotten it, and then its deployment has been closed.
  const record = await readRecord(services.store, stack, holder.deploymentId);
  return record === undefined || record.status === "STARTED";
}

/** Where the deployment goes if it cannot have the lease now. */
async function obstacle(head: StackHead, run: Run, services: Services): Promise<Run | undefined> {
  const { lease, newest } = head;
  const now = services.now();
  if (!isAutomatic(run.request) && newest && newest.versionId !== run.spec?.versionId) {
    const reason = `A newer upload, version ${newest.versionId}, took its place before it changed anything`;
    return end(run, { status: "SUPERSEDED", code: "NewerUpload", reason });
  }
  if (lease && (await isAlive(lease, run.stack, services))) {
    return wait(run, now, `Deployment ${lease.deploymentId} holds the stack.`);
  }
  if (engineMayRun(head, now)) {
    return wait(run, now, `The engine of ${head.engine?.deploymentId} may run until ${head.engine?.until}.`);
  }
  return isOutdated(run, head) ? goTo(run, "Validate", "The stack has changed meanwhile.") : undefined;
}

function withLease(head: StackHead, { deploymentId, executionArn, redrives, admitted, spec }: Run): StackHead {
  const { newest } = head;
  const isQueued = newest?.waiting !== undefined && newest.versionId === spec?.versionId;
  return {
    ...head,
    lease: { deploymentId, executionArn, redrives },
    generation: head.generation + 1,
    latest: deploymentId,
    newest: isQueued ? { ...newest, waiting: undefined } : newest,
    topics: union(head.topics, admitted?.topics ?? []),
  };
}

function firstStep(run: Run, { dirty, lastGood }: StackHead, now: Date): Run {
  const mustLook = ["request", "drift"].includes(run.request.trigger.type);
  const held: Run = {
    ...run,
    held: { since: now.toISOString(), wasDirty: dirty },
    lastGoodTimeoutSeconds: lastGood?.timeoutSeconds,
  };
  if (!dirty && !mustLook && lastGood && lastGood.fingerprint === run.admitted?.fingerprint) {
    return goTo(held, "Confirm unchanged", "The spec is unchanged; checking that it is still healthy.");
  }
  const absent = run.admitted?.absent ?? false;
  const message = absent ? "Deleting the stack's resources." : "Applying the spec.";
  return startEngine({ ...held, refresh: dirty || mustLook || absent }, "Apply", now, message);
}

export async function acquire(run: Run, services: Services): Promise<Run> {
  const { store, now } = services;
  let diverted: Run | undefined;
  const head = await updateHead(store, run.stack, async (current) => {
    diverted = undefined;
    if (holdsLease(current, run.deploymentId)) return undefined;
    diverted = await obstacle(current, run, services);
    if (diverted) return undefined;
    // The index is written first, so that the head never lists a topic that the index lacks.
    await subscribe(store, run.stack, difference(run.admitted?.topics ?? [], current.dirty ? [] : current.topics));
    return withLease(current, run);
  });
  if (diverted) return diverted;

  const next = firstStep(run, head, now());
  const record = await writeRecord(store, next, {}, now());
  if (record.status !== "STARTED") {
    // The execution was stopped and swept while this invocation ran, so no later task will free the lease.
    await dropLease(store, run.stack, run.deploymentId);
    return lostLease(run);
  }
  await announce(services, record);
  return next;
}
