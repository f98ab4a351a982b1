import { ECS } from "@aws-sdk/client-ecs";
import { expect, test } from "vitest";
import { xmlReply } from "../../../local/gateway/exchange.ts";
import { ecs } from "../../../local/services/ecs/index.ts";
import { play } from "./harness.ts";

async function setUp(image = "app:1") {
  const { aws, pass } = play(ecs, { name: "autoscaling", start: () => (call) => xmlReply(call) });
  const client = aws.client(ECS);
  const containerDefinitions = [{ name: "app", image }];
  await client.registerTaskDefinition({
    family: "job",
    networkMode: "awsvpc",
    cpu: "256",
    memory: "512",
    containerDefinitions,
  });
  const start = (command, fields = {}) =>
    client.runTask({
      taskDefinition: "job",
      launchType: "FARGATE",
      networkConfiguration: { awsvpcConfiguration: { subnets: ["subnet-1"] } },
      overrides: { containerOverrides: [{ name: "app", command: ["sh", "-c", command] }] },
      ...fields,
    });
  const after = async (milliseconds, { tasks }) => {
    pass(milliseconds);
    const [task] = (await client.describeTasks({ tasks: [tasks[0].taskArn] })).tasks;
    return [task.lastStatus, task.containers[0].exitCode];
  };
  return { start, after };
}

test.each([
  ["app:1", "true", 0],
  ["app:1", "exit 7", 7],
  ["app:crash", "true", 1],
])("a task of %s that runs %s exits with %i", async (image, command, exitCode) => {
  const { start, after } = await setUp(image);
  expect(await after(1000, await start(command))).toEqual(["STOPPED", exitCode]);
});

test("a task takes as long as it sleeps, and its token starts it only once", async () => {
  const { start, after } = await setUp();
  const started = await start("sleep 5", { clientToken: "once" });
  expect((await start("sleep 5", { clientToken: "once" })).tasks[0].taskArn).toBe(started.tasks[0].taskArn);
  await expect(start("sleep 6", { clientToken: "once" })).rejects.toThrow("other parameters");
  expect([await after(4000, started), await after(2000, started)]).toEqual([
    ["RUNNING", undefined],
    ["STOPPED", 0],
  ]);
});

test.each([
  [{ networkConfiguration: undefined }, "Network Configuration must be provided"],
  [{ launchType: "EC2" }, "No Container Instances"],
  [{ overrides: { containerOverrides: [{ name: "other" }] } }, "is not a container"],
])("RunTask refuses %j", async (fields, message) => {
  await expect((await setUp()).start("true", fields)).rejects.toThrow(message);
});
