import { expect, test } from "vitest";
import { publish } from "../../../functions/publish/publish.ts";
import { validate } from "../../../functions/validate/validate.ts";
import { awaitFirstResult } from "../../../infra/account/readiness.ts";
import { executionName, requestForUpload } from "../../../shared/contract/request.ts";
import { newRun } from "../../../statemachine/run.ts";
import { awsError } from "../cli/fake-installation.ts";
import { memoryCloud } from "../workflow/memory-cloud.ts";
import { T0 } from "../workflow/runs.ts";

const LAYOUT = { base: "landfall", specBucket: "specs", stateBucket: "state" };

/** Uploads before `eventsFrom` seconds start nothing. Later ones go through the real Validate and Publish. */
function installWith(eventsFrom, validateTask = validate) {
  const { services, answers, announced } = memoryCloud();
  const { PutObject, GetObject } = answers;
  const clock = { seconds: 0 };
  answers.PutObject = async (input) => {
    if (input.Bucket !== "specs" || clock.seconds < eventsFrom) return PutObject(input);
    const Body = { transformToByteArray: async () => Buffer.from(input.Body) };
    answers.GetObject = (wanted) => (wanted.Bucket === "specs" ? { VersionId: "v1", Body } : GetObject(wanted));
    const request = requestForUpload({ key: input.Key, versionId: "v1" });
    const run = newRun(request, { deploymentId: executionName(request), executionArn: "arn", redrives: 0 }, T0);
    const caught = (error) => ({ ...run, error: { Error: error.name, Cause: error.message } });
    return publish(await validateTask(run, services).catch(caught), services);
  };
  const pause = async (milliseconds) => (clock.seconds += milliseconds / 1000);
  return { clock, announced, done: awaitFirstResult(services.aws, LAYOUT, () => {}, pause) };
}

test("an upgrade is ready at the first look, and no deployment is announced", async () => {
  const { clock, announced, done } = installWith(0);
  await done;
  expect(clock.seconds).toBe(2);
  expect(announced()).toEqual([]);
});

test("a first install uploads again until S3 sends events", async () => {
  const { clock, done } = installWith(290);
  await done;
  expect(clock.seconds).toBe(302);
});

test("an install whose uploads start nothing fails, and says where to look", async () => {
  await expect(installWith(Infinity).done).rejects.toThrow(/in 15 minutes.*landfall-dead-letters/);
});

test("an install whose workflow fails gives the cause", async () => {
  const denied = () => Promise.reject(awsError("AccessDenied"));
  await expect(installWith(0, denied).done).rejects.toThrow(/does not work.*AccessDenied/);
});
