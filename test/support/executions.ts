import { setTimeout as sleep } from "node:timers/promises";
import {
  DescribeExecutionCommand,
  type DescribeExecutionOutput,
  type HistoryEvent,
  paginateGetExecutionHistory,
  SFNClient,
} from "@aws-sdk/client-sfn";
import { aws } from "./cloud.ts";

/** The first truthy result of a check that is repeated. The test's own time limit ends the wait. */
export async function until<Result>(check: () => Promise<Result> | Result): Promise<NonNullable<Result>> {
  for (;;) {
    const result = await check();
    if (result) return result;
    await sleep(300);
  }
}

export function describeExecution(executionArn: string): Promise<DescribeExecutionOutput> {
  return aws.client(SFNClient).send(new DescribeExecutionCommand({ executionArn }));
}

/** A final event is published a moment before its execution ends. */
export function ended(executionArn: string): Promise<DescribeExecutionOutput> {
  return until(async () => {
    const execution = await describeExecution(executionArn);
    return execution.status === "RUNNING" ? undefined : execution;
  });
}

export async function historyOf(executionArn: string): Promise<HistoryEvent[]> {
  const pages = paginateGetExecutionHistory({ client: aws.client(SFNClient), pageSize: 1000 }, { executionArn });
  return (await Array.fromAsync(pages)).flatMap(({ events = [] }) => events);
}

/** The states that an execution has entered so far, without the Choices between them. */
export async function statesOf(executionArn: string): Promise<string[]> {
  return (await historyOf(executionArn))
    .filter(({ type }) => type !== "ChoiceStateEntered")
    .flatMap(({ stateEnteredEventDetails }) => stateEnteredEventDetails?.name ?? []);
}

/** The states of an execution once it has ended, without its waits, and with a repeated check named once. */
export async function pathOf(executionArn: string): Promise<string[]> {
  await ended(executionArn);
  const states = await statesOf(executionArn);
  const steps = states.filter((name, index) => !(states[index - 1]?.startsWith("Wait") && states[index - 2] === name));
  return steps.filter((name) => !name.startsWith("Wait"));
}
