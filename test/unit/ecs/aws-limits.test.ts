import { expect, test } from "vitest";
import { ecsClusterResources } from "../../../shared/kinds/ecs-cluster/resources.ts";
import { settingsOf } from "../../../shared/kinds/ecs-service/settings.ts";
import { declare, findings, read } from "../fleet/fakes.ts";

const service = (deploymentConfiguration) => ({ kind: "EcsService", taskDefinition: "web:1", deploymentConfiguration });

test.each([
  [{ strategy: "BLUE_GREEN" }, "15"],
  [{ strategy: "BLUE_GREEN", bakeTimeInMinutes: 0 }, "0"],
])("the rollout %j is sent the bake time %s", (given, minutes) => {
  const { spec } = read({ it: service(given) }).spec.resources.it;
  expect(settingsOf(spec, { type: "FARGATE" }, undefined).deploymentConfiguration.bakeTimeInMinutes).toBe(minutes);
});

test.each([
  ["TEST_TRAFFIC_SHIFT", 1],
  ["PRODUCTION_TRAFFIC_SHIFT", 1],
  ["POST_TEST_TRAFFIC_SHIFT", 0],
  ["PRE_PRODUCTION_TRAFFIC_SHIFT", 0],
])("a pause at %s has %i errors, and a function's hook none", (stage, count) => {
  const errorsOf = (hook) =>
    findings("errors", service({ strategy: "BLUE_GREEN", lifecycleHooks: [{ lifecycleStages: [stage], ...hook }] }));
  expect(errorsOf({ targetType: "PAUSE" })).toEqual(Array(count).fill(expect.stringContaining("cannot pause")));
  expect(errorsOf({ hookTargetArn: "arn:function", roleArn: "arn:role" })).toEqual([]);
});

test.each([
  [{}, 300],
  [{ instanceWarmupPeriod: 0 }, 0],
])("managed scaling with %j has a warm-up of %i", async (managedScaling, seconds) => {
  const autoScalingGroupArn =
    "arn:aws:autoscaling:eu-west-1:123456789012:autoScalingGroup:1:autoScalingGroupName/hosts";
  const cluster = { kind: "EcsCluster", capacityProviders: [{ autoScalingGroupArn, managedScaling }] };
  const { args } = await declare(ecsClusterResources, cluster, { dependency: () => undefined });
  expect((await args("capacity-hosts")).autoScalingGroupProvider.managedScaling.instanceWarmupPeriod).toBe(seconds);
});
