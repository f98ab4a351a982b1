import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import type { Aws } from "../../shared/aws/clients.ts";
import { type PlanResult, planResult } from "../../shared/contract/plan.ts";
import { executionName, requestForUpload } from "../../shared/contract/request.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { Store } from "../../shared/store/store.ts";
import { InstallError } from "../errors.ts";
import { isInstalledFrom, type Layout } from "../layout.ts";

/** Planning it takes the image, the engine, the AWS plugin, the key and the target's roles, and makes nothing. */
const SPEC =
  "version: 1\ndescription: Only ever planned, by landfall install\nresources:\n  check: { kind: EcsCluster }\n";

const LOOK_EVERY_SECONDS = 2;
const UPLOAD_EVERY_SECONDS = 30;
const LIMIT_MINUTES = 15;

/** IAM takes some seconds to spread a new role or policy. */
const NOT_ALLOWED = /not authorized|AccessDenied/i;
const IAM_SECONDS = 15;
const IAM_TRIES = 3;

type Pause = (milliseconds: number) => Promise<unknown>;

/** S3 takes about five minutes to begin sending a bucket's events, so the upload is repeated until one has arrived. */
async function plan(
  aws: Aws,
  { base, specBucket, stateBucket }: Layout,
  stack: string,
  pause: Pause,
): Promise<PlanResult> {
  const s3 = aws.client(S3Client);
  const store = new Store(s3, stateBucket);
  const planId = randomUUID();
  const key = `plans/${stack}/${planId}.yaml`;
  let validated: string | undefined;

  for (let waited = 0; waited < LIMIT_MINUTES * 60; waited += LOOK_EVERY_SECONDS) {
    if (waited % UPLOAD_EVERY_SECONDS === 0 && !(validated && (await store.readText(validated)))) {
      const { VersionId = "" } = await s3.send(new PutObjectCommand({ Bucket: specBucket, Key: key, Body: SPEC }));
      const request = requestForUpload({ key, versionId: VersionId });
      validated = request && stateKeys.previewed(stack, executionName(request));
    }
    await pause(LOOK_EVERY_SECONDS * 1000);
    const result = await store.read(stateKeys.plan(stack, planId), planResult);
    if (result) return result;
  }
  throw new InstallError(
    `Landfall is installed, but no upload has brought a result in ${LIMIT_MINUTES} minutes. ` +
      `Look at the executions of the state machine ${base} and at the queue ${base}-dead-letters, and run this again.`,
  );
}

/** Returns once a valid plan has gone through the workflow and the apply function. */
export async function awaitFirstResult(
  aws: Aws,
  layout: Layout,
  report: (line: string) => void,
  pause: Pause = sleep,
): Promise<void> {
  const ready = layout.targets.find((target) => isInstalledFrom(layout, layout.accountId, target));
  const stack = `${(ready ?? layout.targets[0])?.prefix}install-check`;

  report("Checking that a plan goes through. With a new bucket, S3 can take five minutes to begin sending events.");
  for (let tries = 1; ; tries++) {
    const { status, reason } = await plan(aws, layout, stack, pause);
    if (status === "PLANNED") return;
    const isDenied = NOT_ALLOWED.test(reason);
    if (isDenied && !ready) return report(`Uploads arrive. No plan can be made until a target's account is installed.`);
    if (!isDenied || tries === IAM_TRIES) throw new InstallError(`Landfall is installed, but does not work. ${reason}`);
    await pause(IAM_SECONDS * 1000);
  }
}
