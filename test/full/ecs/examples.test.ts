import { readFileSync } from "node:fs";
import { ApplicationAutoScaling } from "@aws-sdk/client-application-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../../shared/paths.ts";
import { aws } from "../../support/cloud.ts";
import { newStack } from "../../support/stack.ts";
import { deploy, ecs, expectNoChange, redeploy } from "./steps.ts";

const example = (file: string) => readFileSync(packagePath(`examples/${file}`), "utf8");
const NEW_IMAGE = ["RegisterTaskDefinition", "UpdateService"];

const messageOf = (record, name: string) => record.resources.find((resource) => resource.name === name).message;

async function live({ cluster, serviceName }) {
  return (await ecs.describeServices({ cluster, services: [serviceName] })).services[0];
}

test.concurrent("a service behind a load balancer keeps the count that autoscaling set", async () => {
  const stack = await newStack("balanced");
  const text = example("fargate-load-balancer.yaml");
  const first = await deploy(stack, text);
  const [service] = first.sent("CreateService");
  expect(messageOf(first, "web")).toBe("2 of 2 tasks run revision 1, with healthy targets");
  expect(service.networkConfiguration.awsvpcConfiguration.assignPublicIp).toBe("DISABLED");

  await ecs.updateService({ cluster: service.cluster, service: service.serviceName, desiredCount: 5 });
  const second = await deploy(stack, text.replace("nginx:1.27", "nginx:1.28"));
  expect(second.actions).toEqual(NEW_IMAGE);
  expect(messageOf(second, "web")).toBe("5 of 5 tasks run revision 2, with healthy targets");

  await ecs.updateService({ cluster: service.cluster, service: service.serviceName, desiredCount: 7 });
  await expectNoChange(stack);
  expect((await live(service)).desiredCount).toBe(7);
  const ResourceId = first.sent("RegisterScalableTarget")[0].ResourceId;
  const { ScalingPolicies } = await aws
    .client(ApplicationAutoScaling)
    .describeScalingPolicies({ ServiceNamespace: "ecs", ResourceId });
  expect(ScalingPolicies).toMatchObject([{ TargetTrackingScalingPolicyConfiguration: { TargetValue: 60 } }]);
});

test.concurrent.each([
  ["ec2-service.yaml", "worker", "nginx:1.27"],
  ["daemon.yaml", "agent", "prom/node-exporter:v1.8.2"],
])("%s runs on its own group, and takes a new image", async (file, name, image) => {
  // ECS refuses a capacity provider whose name begins as this stack's does.
  const stack = await newStack(`ecs-${name}`);
  const first = await deploy(stack, example(file));
  expect(messageOf(first, name)).toBe("2 of 2 tasks run revision 1");

  const second = await deploy(stack, example(file).replace(image, `${image}-next`));
  expect(second.actions).toEqual(NEW_IMAGE);
  expect(messageOf(second, name)).toBe("2 of 2 tasks run revision 2");
  await expectNoChange(stack);

  // Only this service takes its cluster's default strategy, which the refresh above has put into the state.
  if (name !== "worker") return;
  const crashed = await stack.deploy(example(file).replace(image, "nginx:crash"));
  expect(crashed.status, crashed.reason).toBe("ROLLED_BACK");
});

// The two examples have the same cluster, and share a stack to spare the engine three passes.
test.concurrent("the first example and a pasted definition deploy, restart once when forced, and update", async () => {
  const stack = await newStack("hello");
  const spec = parse(example("hello.yaml"));
  Object.assign(spec.resources, JSON.parse(example("pasted-task-definition.json")).resources);
  const first = await deploy(stack, spec);
  const service = first.sent("CreateService").find(({ serviceName }) => serviceName === first.outputs.service);
  const { securityGroups, assignPublicIp } = service.networkConfiguration.awsvpcConfiguration;
  expect(assignPublicIp).toBe("ENABLED");
  expect((await aws.client(EC2).describeSecurityGroups({ GroupIds: securityGroups })).SecurityGroups).toMatchObject([
    { IpPermissions: [] },
  ]);
  expect(first.sent("RegisterTaskDefinition").find(({ family }) => family === "cache")).toMatchObject({
    cpu: "256",
    memory: "1024",
    ephemeralStorage: { sizeInGiB: 30 },
    runtimePlatform: { cpuArchitecture: "ARM64" },
    containerDefinitions: [{ name: "valkey", healthCheck: { interval: 10 }, mountPoints: [{ sourceVolume: "data" }] }],
  });

  const primary = async () => (await live(service)).deployments.map(({ id }) => id);
  const original = await primary();
  const forced = await redeploy(stack, "--force");
  expect(forced.actions).toEqual(["UpdateService", "UpdateService"]);
  const restarted = await primary();
  expect(restarted).toHaveLength(1);
  expect(restarted).not.toEqual(original);
  await expectNoChange(stack);

  spec.resources.web.desiredCount = 3;
  spec.resources.cache.taskDefinition.taskDefinition.containerDefinitions[0].image = "valkey/valkey:8.1";
  const updated = await deploy(stack, spec);
  expect(updated.actions).toEqual([...NEW_IMAGE, "UpdateService"]);
  expect(messageOf(updated, "web")).toBe("3 of 3 tasks run revision 1");
  expect(await primary()).toEqual(restarted);
});
