import { S3Client } from "@aws-sdk/client-s3";
import { requireTarget } from "../../shared/aws/target.ts";
import { isAutomatic } from "../../shared/contract/request.ts";
import { LandfallError } from "../../shared/errors.ts";
import { tooLarge } from "../../shared/spec/limits.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { release } from "../../shared/store/release.ts";
import { SpecFiles } from "../../shared/store/spec-files.ts";
import { emptyHead, readHead, redeployable, type StackHead } from "../../shared/store/stack-head.ts";
import { shorten } from "../../shared/text.ts";
import { end, goTo, type Run } from "../../statemachine/run.ts";
import type { Services } from "../common/services.ts";
import { admit, type Candidate } from "./admit.ts";
import { Rejection } from "./rejection.ts";
import { nominate, readSource } from "./source.ts";

/** Errors travel in the execution's state, which holds 256 KB. */
const MAX_ERRORS = 100;

function rejected(run: Run, error: unknown): Run {
  if (!(error instanceof LandfallError)) throw error;
  const errors = (error instanceof Rejection ? error.errors : [])
    .slice(0, MAX_ERRORS)
    .map((found) => ({ ...found, path: shorten(found.path, 200), message: shorten(found.message, 400) }));
  return end(run, { status: "REJECTED", code: error.code, reason: error.message, errors });
}

async function consider(run: Run, candidate: Candidate, head: StackHead, services: Services): Promise<Run> {
  const about: Run = { ...run, spec: candidate.spec };
  try {
    const { admitted, release } = await admit(candidate, head, requireTarget(services.settings, run.stack), services);
    const { stack, deploymentId } = run;
    const key = candidate.previewOnly
      ? stateKeys.previewed(stack, deploymentId)
      : stateKeys.release(stack, deploymentId);
    await services.store.write(key, release);
    return goTo({ ...about, admitted }, candidate.previewOnly ? "Preview" : "Acquire lease", "The spec is valid.");
  } catch (error) {
    return rejected(about, error);
  }
}

async function validateFile(run: Run, head: StackHead, services: Services): Promise<Run> {
  const { store, aws, settings } = services;
  const files = new SpecFiles(aws.client(S3Client), settings.specBucket);
  const file = await readSource(run.request, head, files);
  const spec = { key: file.key, versionId: file.versionId };
  if (!file.bytes) return rejected({ ...run, spec }, new Rejection("InvalidSpec", [tooLarge(file.size)]));

  const previewOnly = run.request.purpose === "plan";
  const next = await consider(run, { spec, bytes: file.bytes, previewOnly }, head, services);
  if (next.next === "Acquire lease") {
    const absent = next.admitted?.absent ?? false;
    await nominate({ stack: run.stack, deploymentId: run.deploymentId, file, absent }, store, files);
  }
  return next;
}

async function validateLastGood(run: Run, head: StackHead, services: Services): Promise<Run> {
  const { lease } = head;
  const lastGood = redeployable(head);
  const previewOnly = run.request.purpose === "driftCheck";
  if (previewOnly && lease)
    return goTo(run, "Done", "A deployment is under way, so there is nothing settled to check.");
  if (!lastGood) {
    if (previewOnly) return goTo(run, "Done", "There is no good version to compare with.");
    // A first deployment is under way. With nothing admitted, the lease sends this one back here once that has ended.
    if (lease && !run.queued)
      return goTo({ ...run, queued: true }, "Acquire lease", "Waiting for the first deployment.");
    return end(run, {
      status: "REJECTED",
      code: "UnknownStack",
      reason: `${run.stack} has no good version to redeploy`,
    });
  }
  const { spec, source, resolutions } = await services.store.require(lastGood.release, release);
  const pinned = run.request.trigger.type === "drift" ? resolutions : undefined;
  const candidate = { spec, bytes: new TextEncoder().encode(source), pinned, previewOnly };
  return consider({ ...run, basis: lastGood.release }, candidate, head, services);
}

export async function validate(run: Run, services: Services): Promise<Run> {
  const { request, stack } = run;
  if (request.refusal) return end(run, { status: "REJECTED", ...request.refusal });
  const head = (await readHead(services.store, stack)) ?? emptyHead(stack);
  const validateSource = isAutomatic(request) ? validateLastGood : validateFile;
  return validateSource(run, head, services).catch((error: unknown) => rejected(run, error));
}
