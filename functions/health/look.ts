import type { Aws } from "../../shared/aws/clients.ts";
import { assume, requireTarget } from "../../shared/aws/target.ts";
import { digest } from "../../shared/digest.ts";
import { HEALTH } from "../../shared/kinds/registry/health.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { applied } from "../../shared/store/release.ts";
import { holdsLease, readHead, type StackHead } from "../../shared/store/stack-head.ts";
import { sentence, shorten } from "../../shared/text.ts";
import { end, type Run } from "../../statemachine/run.ts";
import { writeRecord } from "../common/records.ts";
import type { Services } from "../common/services.ts";
import { type Assessment, assess } from "./assess.ts";

export function readerOf({ stack }: Run, { settings, aws }: Services): Aws {
  const { readRoleArn, region } = requireTarget(settings, stack);
  return assume(aws, readRoleArn, region);
}

/** Judges what the document at `key` asks for, and keeps in it what the verdicts want remembered. */
export async function look(run: Run, key: string, services: Services): Promise<Assessment> {
  const { store, now } = services;
  const result = await store.require(key, applied);
  const clock = { now: now(), since: new Date(run.waitingSince ?? now()) };
  const assessment = await assess(result.checks, HEALTH, readerOf(run, services), clock);
  if (assessment.changedChecks) await store.write(key, { ...result, checks: assessment.changedChecks });
  return assessment;
}

/** Shows progress in the record, which `landfall deploy` follows. It is written only when there is news. */
export async function report(next: Run, { resources }: Assessment, { store, now }: Services): Promise<Run> {
  const reported = digest([next.message, resources], 12);
  if (reported !== next.reported) await writeRecord(store, next, { resources }, now());
  return { ...next, reported };
}

/** The stack's head, if this deployment still holds its lease. An upload counts as queued only while it is open. */
export async function headIfHeld({ stack, deploymentId }: Run, { store }: Services): Promise<StackHead | undefined> {
  const head = await readHead(store, stack);
  if (!head || !holdsLease(head, deploymentId)) return undefined;
  const { newest } = head;
  if (newest?.waiting === undefined || (await store.readText(stateKeys.open(newest.waiting)))) return head;
  return { ...head, newest: { ...newest, waiting: undefined } };
}

/** Ends a deployment that is only waiting, if a newer valid upload is queued behind it. */
export function makeWay(run: Run, { newest }: StackHead, standing: string): Run | undefined {
  if (newest?.waiting === undefined) return undefined;
  const before = run.rollback ? `${run.rollback.reason} It was rolling back. ` : "";
  const reason = `A newer upload, ${newest.waiting}, took its place. ${before}Last seen: ${sentence(shorten(standing))}`;
  return end(run, { status: "SUPERSEDED", code: "NewerUpload", reason });
}
