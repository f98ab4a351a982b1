import { existsSync } from "node:fs";
import { InvokeCommand, LambdaClient, PutFunctionConcurrencyCommand } from "@aws-sdk/client-lambda";
import { GetQueueUrlCommand, SQSClient } from "@aws-sdk/client-sqs";
import { expect, test } from "vitest";
import { processesOf } from "../../../local/processes.ts";
import { connect } from "../../../shared/aws/clients.ts";
import { aws, calls, invocations } from "../../support/cloud.ts";
import { until } from "../../support/executions.ts";
import { inject, kill } from "../../support/faults.ts";
import { createProbe } from "./probe.ts";

test.concurrent("a function runs its uploaded code as its role, and stays warm after a throw", async () => {
  const { name, role, invoke } = await createProbe();
  const first = await invoke({ call: name });

  expect(first.greeting).toBe("hello");
  expect(await invoke({ fail: "Refusal" })).toMatchObject({ errorType: "Refusal", errorMessage: "as asked" });
  expect(await invoke()).toEqual(first);
  expect(calls({ stack: name })).toMatchObject([{ role, action: "CreateQueue", params: { QueueName: name } }]);
});

test.concurrent.for([
  { asked: { seconds: 600 }, timeoutSeconds: 1, errorType: "Sandbox.Timedout" },
  { asked: { exit: 3 }, timeoutSeconds: 300, errorType: "Runtime.ExitError" },
])("$errorType leaves no process and no file of the sandbox", async ({ asked, timeoutSeconds, errorType }) => {
  const { name, invoke } = await createProbe();
  const { tmp, pid } = await invoke({ orphan: true });
  const [{ owner }] = await invocations({ function: name });
  expect(await processesOf(owner)).toHaveLength(2);
  await using _ = await inject({ on: "invocation", function: name, stack: name, timeoutSeconds });

  expect(await invoke(asked)).toMatchObject({ errorType });
  expect(await processesOf(owner)).toEqual([]);
  expect(existsSync(tmp)).toBe(false);
  expect((await invoke()).pid).not.toBe(pid);
});

test.concurrent("reserved concurrency throttles until the running invocation ends", async () => {
  const { name, invoke } = await createProbe();
  const limit = new PutFunctionConcurrencyCommand({ FunctionName: name, ReservedConcurrentExecutions: 1 });
  await aws.client(LambdaClient).send(limit);
  const slow = invoke({ seconds: 600 });
  await until(async () => (await invocations({ stack: name })).length);

  const once = connect({ maxAttempts: 1 }).client(LambdaClient);
  await expect(once.send(new InvokeCommand({ FunctionName: name }))).rejects.toMatchObject({
    name: "TooManyRequestsException",
  });
  expect(await kill(name, "sandbox")).toBe(1);
  expect(await slow).toMatchObject({ errorType: "Runtime.ExitError" });
  expect(await invoke()).toMatchObject({ greeting: "hello" });
});

test.concurrent("a kill can fall between a create and its reply", async () => {
  const { name, invoke } = await createProbe();
  await using _ = await inject({ on: "call", action: "Create.*", stack: name, effect: { kill: "sandbox" } });

  expect(await invoke({ call: name })).toMatchObject({ errorType: "Runtime.ExitError" });
  const { QueueUrl } = await aws.client(SQSClient).send(new GetQueueUrlCommand({ QueueName: name }));
  expect(QueueUrl).toContain(name);
});
