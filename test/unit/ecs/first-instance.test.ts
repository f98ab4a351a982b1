// The first deployment to a new account, and to a new cluster.
import { expect, test } from "vitest";
import { resultOfEngineErrors, resultOfError } from "../../../functions/apply/engine/errors.ts";
import { awaitFirstInstance } from "../../../shared/kinds/ecs-service/first-instance.ts";
import { declare } from "../fleet/fakes.ts";

test.each([
  "ClientException: ECS Service Linked Role does not exist. Please create a Service linked role for ECS and try again.",
  "InvalidParameterException: Unable to assume the service linked role. Please verify that the ECS service linked role exists.",
])("a call that was too early for ECS's own role is made again: %s", (cause) => {
  const errors = [{ message: `creating ECS Capacity Provider (hosts): StatusCode: 400, ${cause}` }];
  expect(resultOfEngineErrors(new Error(), errors, String)).toMatchObject({ outcome: "interrupted" });
});

function outcome({ service = {}, minSize = 1, instances = 0, minutes = 1, type = "EC2" }) {
  const hosts = { kind: "AutoScalingGroup", minSize, maxSize: 2, launchTemplate: { instanceType: "t3.small" } };
  const cluster = { kind: "EcsCluster", capacityProviders: ["${hosts.arn}"] };
  const written = { kind: "EcsService", cluster: "${cluster.arn}", launchType: "EC2", taskDefinition: "web:1" };
  const wait = (spec, scope) => awaitFirstInstance({ ...spec, cluster: "main" }, { type }, scope);
  return declare(
    wait,
    { ...written, ...service },
    {
      others: { hosts, cluster },
      startedAt: new Date(Date.now() - minutes * 60_000).toISOString(),
      replies: { DescribeClusters: { clusters: [{ registeredContainerInstancesCount: instances }] } },
    },
  ).then(() => "goes on", resultOfError);
}

test("a new service waits for its cluster's first instance", async () => {
  expect(await outcome({})).toEqual({
    outcome: "waiting",
    why: "it waits for the first instance to join the cluster main.",
  });
});

test.each([
  ["once one has joined", { instances: 1 }],
  ["after ten minutes", { minutes: 11 }],
  ["where only its tasks make the group grow", { minSize: 0 }],
  ["on Fargate", { type: "FARGATE" }],
  ["with no tasks", { service: { desiredCount: 0 } }],
  ["as a daemon", { service: { schedulingStrategy: "DAEMON" } }],
])("it does not wait %s", async (_, scenario) => {
  expect(await outcome(scenario)).toBe("goes on");
});
