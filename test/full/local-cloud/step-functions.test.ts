import {
  CreateStateMachineCommand,
  DescribeStateMachineForExecutionCommand,
  RedriveExecutionCommand,
  SFNClient,
  StartExecutionCommand,
  StopExecutionCommand,
  UpdateStateMachineCommand,
} from "@aws-sdk/client-sfn";
import { expect, test } from "vitest";
import { aws, invocations } from "../../support/cloud.ts";
import { describeExecution, ended, historyOf, pathOf, until } from "../../support/executions.ts";
import { kill } from "../../support/faults.ts";
import { listen } from "../../support/inbox.ts";
import { createProbe } from "./probe.ts";

const sfn = aws.client(SFNClient);

async function createMachine(extra = {}) {
  const probe = await createProbe();
  const Payload = {
    run: { stack: probe.name },
    "fail.$": "$.fail",
    "seconds.$": "$.seconds",
    "execution.$": "$$.Execution",
  };
  const States = {
    First: { Type: "Pass", Next: "Work" },
    Work: {
      Type: "Task",
      Resource: "arn:aws:states:::lambda:invoke",
      Parameters: { FunctionName: probe.arn, Payload },
      OutputPath: "$.Payload",
      Catch: [{ ErrorEquals: ["Expected"], Next: "Decide" }],
      End: true,
    },
    Decide: { Type: "Choice", Choices: [{ Variable: "$.missing", StringEquals: "", Next: "Done" }], Default: "Done" },
    Done: { Type: "Succeed" },
  };
  const definition = JSON.stringify({ StartAt: "First", States, ...extra });
  const { stateMachineArn } = await sfn.send(
    new CreateStateMachineCommand({ name: probe.name, roleArn: probe.role, definition }),
  );
  const inbox = await listen({ source: ["aws.states"], detail: { stateMachineArn: [stateMachineArn] } }, "default");
  const start = async (asked) => {
    const input = JSON.stringify({ fail: "", seconds: 0, ...asked });
    return (await sfn.send(new StartExecutionCommand({ stateMachineArn, input }))).executionArn;
  };
  const statusEvent = async (status) => (await inbox.find(({ detail }) => detail.status === status)).detail;
  return { name: probe.name, stateMachineArn, definition, start, statusEvent };
}

test.concurrent("a redrive resumes at the failed state, under the same ARN", async () => {
  const { start, statusEvent } = await createMachine();
  const executionArn = await start({ fail: "Broken" });
  expect(await ended(executionArn)).toMatchObject({ status: "FAILED", error: "Broken", redriveCount: 0 });
  expect(await statusEvent("FAILED")).toMatchObject({ executionArn, error: "Broken" });

  await sfn.send(new RedriveExecutionCommand({ executionArn }));

  const execution = await ended(executionArn);
  expect(execution).toMatchObject({ status: "SUCCEEDED", redriveCount: 1 });
  expect(JSON.parse(execution.output).execution).toMatchObject({ Id: executionArn, RedriveCount: 1 });
  expect(await pathOf(executionArn)).toEqual(["First", "Work", "Work"]);
  await expect(sfn.send(new RedriveExecutionCommand({ executionArn }))).rejects.toMatchObject({
    name: "ExecutionNotRedrivable",
  });
});

test.concurrent("an execution keeps its definition through an update and a redrive, and a later one has the new", async () => {
  const { stateMachineArn, definition, start } = await createMachine();
  const executionArn = await start({ fail: "Broken", seconds: 2 });
  const updated = JSON.stringify({ StartAt: "New", States: { New: { Type: "Succeed" } } });
  await sfn.send(new UpdateStateMachineCommand({ stateMachineArn, definition: updated }));
  await ended(executionArn);
  await sfn.send(new RedriveExecutionCommand({ executionArn }));

  expect(await pathOf(executionArn)).toEqual(["First", "Work", "Work"]);
  expect(await sfn.send(new DescribeStateMachineForExecutionCommand({ executionArn }))).toMatchObject({ definition });
  expect(await pathOf(await start({}))).toEqual(["New"]);
});

test.concurrent("a stopped execution ends at once, while its function runs on", async () => {
  const { name, start, statusEvent } = await createMachine();
  const executionArn = await start({ seconds: 600 });
  await until(async () => (await invocations({ stack: name })).length);

  await sfn.send(new StopExecutionCommand({ executionArn, cause: "enough" }));

  expect(await describeExecution(executionArn)).toMatchObject({ status: "ABORTED", cause: "enough" });
  expect(await statusEvent("ABORTED")).toMatchObject({ executionArn });
  expect(await kill(name, "sandbox")).toBe(1);
  expect((await historyOf(executionArn)).at(-1).type).toBe("ExecutionAborted");
});

test.concurrent("an execution times out", async () => {
  const { start, statusEvent } = await createMachine({ TimeoutSeconds: 1 });
  const executionArn = await start({ seconds: 5 });

  expect(await statusEvent("TIMED_OUT")).toMatchObject({ executionArn });
});

test.concurrent("Catch sees the thrown name, and a Choice on a missing path fails", async () => {
  const { start } = await createMachine();
  const executionArn = await start({ fail: "Expected" });

  expect(await ended(executionArn)).toMatchObject({ status: "FAILED", error: "States.Runtime" });
  expect((await historyOf(executionArn)).at(-2).stateEnteredEventDetails.name).toBe("Decide");
});
