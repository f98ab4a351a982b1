import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import type { Aws } from "../../shared/aws/clients.ts";
import { planResult } from "../../shared/contract/plan.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { Store } from "../../shared/store/store.ts";
import { InstallError } from "../errors.ts";
import type { Layout } from "../layout.ts";

const STACK = "install-check";
/** Invalid, so that the answer needs neither a target's account nor the engine. */
const NOT_A_SPEC = "# landfall install checks that uploads arrive. This plan is meant to be rejected.\n";

const LOOK_EVERY_SECONDS = 2;
const UPLOAD_EVERY_SECONDS = 30;
const LIMIT_MINUTES = 15;

/**
 * Returns once an upload has gone through the workflow. S3 takes about five minutes to begin sending a bucket's
 * events, and an upload before that would never be deployed.
 */
export async function awaitFirstResult(
  aws: Aws,
  { base, specBucket, stateBucket }: Layout,
  report: (line: string) => void,
  pause: (milliseconds: number) => Promise<unknown> = sleep,
): Promise<void> {
  const s3 = aws.client(S3Client);
  const store = new Store(s3, stateBucket);
  const planId = randomUUID();
  const upload = { Bucket: specBucket, Key: `plans/${STACK}/${planId}.yaml`, Body: NOT_A_SPEC };

  report("Checking that uploads reach the workflow. With a new bucket, S3 can take five minutes to begin.");
  for (let waited = 0; waited < LIMIT_MINUTES * 60; waited += LOOK_EVERY_SECONDS) {
    if (waited % UPLOAD_EVERY_SECONDS === 0) await s3.send(new PutObjectCommand(upload));
    await pause(LOOK_EVERY_SECONDS * 1000);
    const result = await store.read(stateKeys.plan(STACK, planId), planResult);
    if (result?.status === "FAILED")
      throw new InstallError(`Landfall is installed, but does not work. ${result.reason}`);
    if (result) return;
  }
  throw new InstallError(
    `Landfall is installed, but no upload has brought a result in ${LIMIT_MINUTES} minutes. ` +
      `Look at the executions of the state machine ${base} and at the queue ${base}-dead-letters, and run this again.`,
  );
}
