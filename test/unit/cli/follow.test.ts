import { expect, test } from "vitest";
import { follow } from "../../../cli/follow.ts";
import { startProgress } from "../../../cli/progress.ts";
import { awsError, fakeInstallation } from "./fake-installation.ts";

const ticket = { stack: "web", deploymentId: "web-1", executionArn: "arn:execution" };
const MINUTE = 60_000;

/** Follows on a simulated clock. `meanwhile` plays the deployer between two looks. */
function following(cloud, meanwhile = () => {}, isTTY = false) {
  const seen = { text: "", time: 0, looks: 0 };
  const stream = { isTTY, write: (text) => (seen.text += text) };
  const pace = {
    now: () => seen.time,
    async sleep(milliseconds) {
      seen.time += milliseconds;
      seen.looks += 1;
      meanwhile(seen);
    },
  };
  const progress = startProgress(stream, pace.now);
  return { seen, result: follow(cloud.installation, ticket, progress, pace).finally(() => progress[Symbol.dispose]()) };
}

const rolling = (message) => ({
  status: "STARTED",
  reason: "Waiting for health.",
  resources: [{ name: "web", kind: "EcsService", health: "pending", message }],
});

test("each change is shown once, as a plain line", async () => {
  const cloud = fakeInstallation();
  cloud.addHead({ lease: { deploymentId: "web-0", executionArn: "arn:other", redrives: 0 } });
  const steps = [rolling("0 of 2 tasks"), rolling("0 of 2 tasks"), rolling("1 of 2\ntasks\u001B[2J"), {}];
  const { seen, result } = following(cloud, ({ looks }) => cloud.addRecord(steps[looks - 1]));
  expect((await result).status).toBe("SUCCEEDED");
  expect(seen.text.split("\n").map((line) => line.slice(7))).toEqual([
    "Waiting for web-0, which holds the stack.",
    "Waiting for health.",
    "  web: 0 of 2 tasks",
    "  web: 1 of 2 tasks\\u001b[2J",
    "",
  ]);
});

test("a running execution is followed for hours", async () => {
  const cloud = fakeInstallation();
  const { result } = following(cloud, ({ time }) => time > 120 * MINUTE && cloud.addRecord({ status: "ROLLED_BACK" }));
  expect((await result).status).toBe("ROLLED_BACK");
});

test.each([
  ["never starts", () => Promise.reject(awsError("ExecutionDoesNotExist")), /No execution has started/],
  ["ends with no record", () => ({ status: "ABORTED" }), /left no result/],
  ["cannot be reached", () => Promise.reject(awsError("Error", { code: "ECONNREFUSED" })), /stopped answering/],
])("it gives up on an execution that %s", async (_, answer, message) => {
  const cloud = fakeInstallation();
  cloud.answers.DescribeExecution = answer;
  await expect(following(cloud).result).rejects.toThrow(message);
});

test("it waits for the sweep to close a stopped execution", async () => {
  const cloud = fakeInstallation();
  cloud.answers.DescribeExecution = () => ({ status: "ABORTED" });
  const { result } = following(cloud, ({ time }) => time > 6 * MINUTE && cloud.addRecord({ status: "FAILED" }));
  expect((await result).status).toBe("FAILED");
});

test("a role without Step Functions, and a passing outage, do not end the wait", async () => {
  const cloud = fakeInstallation();
  const { GetObject } = cloud.answers;
  cloud.answers.DescribeExecution = () => Promise.reject(awsError("AccessDeniedException"));
  const { result } = following(cloud, ({ time }) => {
    cloud.answers.GetObject = time < MINUTE ? () => Promise.reject(awsError("SlowDown")) : GetObject;
    if (time > 20 * MINUTE) cloud.addRecord({});
  });
  expect((await result).status).toBe("SUCCEEDED");
});
