import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../../shared/paths.ts";
import { MAX_SPEC_BYTES } from "../../../shared/spec/limits.ts";
import { entriesOf, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { readRecord } from "../../../shared/store/history.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { calls } from "../../support/cloud.ts";
import { ended, pathOf } from "../../support/executions.ts";
import { describeService, runningImage, store, taskDefinitionOf } from "../../support/services.ts";
import { newStack, TestStack, unique } from "../../support/stack.ts";

const hello = readFileSync(packagePath("examples/hello.yaml"), "utf8");
const withImage = (image) => hello.replace("nginx:1.27", image);

test.concurrent("a service is deployed, left alone, updated, rolled back after a crash, and updated again", async () => {
  const stack = await newStack("prod/hello");
  const first = await stack.deploy(hello);
  expect(first).toMatchObject({ version: 1, status: "SUCCEEDED", trigger: { type: "upload" }, errors: [] });
  expect(first.resources).toContainEqual(expect.objectContaining({ name: "web", health: "healthy" }));
  expect(await pathOf(first.executionArn)).toEqual([
    "Validate",
    "Acquire lease",
    "Apply",
    "Check health",
    "Publish",
    "Done",
  ]);
  expect((await ended(first.executionArn)).name).toMatch(new RegExp(`^${stack.name.replace("/", "-")}-upload-`));
  expect(await readRecord(store, stack.name, first.deploymentId)).toEqual(first);
  expect((await stack.events()).map(({ status }) => status)).toEqual(["STARTED", "SUCCEEDED"]);

  const cluster = entriesOf(await readCheckpoint(store, stack.name)).find(({ type }) => type.endsWith(":Cluster")).id;
  const { service } = first.outputs;
  expect(await describeService(service, cluster)).toMatchObject({ runningCount: 2, launchType: "FARGATE" });

  const again = await stack.deploy(`\uFEFF# Saved on Windows.\n${hello}`.replaceAll("\n", "\r\n"));
  expect(again).toMatchObject({ status: "UNCHANGED", outputs: first.outputs });
  expect(await pathOf(again.executionArn)).toEqual([
    "Validate",
    "Acquire lease",
    "Confirm unchanged",
    "Publish",
    "Done",
  ]);

  const updated = await stack.deploy(withImage("nginx:1.28"));
  expect(updated).toMatchObject({ status: "SUCCEEDED", changes: { create: 0, update: 1, replace: 1, delete: 0 } });
  expect((await taskDefinitionOf(service, cluster)).revision).toBe(2);

  const crashed = await stack.deploy(withImage("nginx:crash"));
  expect(crashed).toMatchObject({ status: "ROLLED_BACK", code: "Unhealthy", outputs: first.outputs });
  expect(crashed.reason).toMatch(/Essential container in task exited/);
  expect((await pathOf(crashed.executionArn)).slice(2)).toEqual([
    "Apply",
    "Check health",
    "Roll back",
    "Check rollback",
    "Publish",
    "Report failure",
  ]);
  expect(await ended(crashed.executionArn)).toMatchObject({
    status: "FAILED",
    error: "Unhealthy",
    cause: expect.stringContaining("ROLLED_BACK"),
  });
  expect((await taskDefinitionOf(service, cluster)).revision).toBe(2);

  expect((await stack.deploy(withImage("nginx:1.29"))).status).toBe("SUCCEEDED");
  expect(await runningImage(service, cluster)).toBe("nginx:1.29");
});

test.concurrent("a broken spec is rejected with its position, and changes nothing", async () => {
  const stack = await newStack("broken");
  const result = await stack.deploy("version: 1\nresources:\n  cluster:\n    kind: EcsCluster\n    nmae: x\n");
  expect(result).toMatchObject({ status: "REJECTED", code: "InvalidSpec" });
  expect(result.errors).toMatchObject([{ line: 5, column: 5, message: expect.stringContaining("name") }]);
  expect(result.reason).toBe('Line 5, column 5: Unknown field "nmae". Did you mean "name"?');
  expect(await pathOf(result.executionArn)).toEqual(["Validate", "Publish", "Report failure"]);
  expect(calls({ stack: stack.name }).filter(({ service }) => !["s3", "events", "sns"].includes(service))).toEqual([]);
  expect(await store.readText(stateKeys.checkpoint(stack.name))).toBeUndefined();
});

test.concurrent("an oversized spec is rejected", async () => {
  const result = await (await newStack("large")).deploy(`${hello}#${"x".repeat(MAX_SPEC_BYTES)}`);
  expect(result).toMatchObject({
    status: "REJECTED",
    code: "InvalidSpec",
    reason: expect.stringContaining("1 MiB"),
  });
});

test.concurrent("a key that cannot name a stack is rejected with the rule", async () => {
  const result = await (await TestStack.named(unique("my web"))).deploy(hello);
  expect(result).toMatchObject({
    status: "REJECTED",
    code: "InvalidKey",
    reason: expect.stringContaining("letters, digits"),
  });
});

test.concurrent("a second file for a stack is rejected, and the first keeps working", async () => {
  const stack = await newStack("twice");
  const absent = { version: 1, state: "absent" };
  expect((await stack.deploy(absent)).status).toBe("DESTROYED");
  expect(await stack.deploy(JSON.stringify(absent), `specs/${stack.name}.json`)).toMatchObject({
    status: "REJECTED",
    code: "DuplicateSpec",
  });
  expect((await stack.deploy(absent)).status).toBe("DESTROYED");
});
