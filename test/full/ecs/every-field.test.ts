import { SSM } from "@aws-sdk/client-ssm";
import { omit } from "es-toolkit";
import { expect, test } from "vitest";
import { aws } from "../../support/cloud.ts";
import { newStack } from "../../support/stack.ts";
import {
  CONTAINER,
  EBS,
  everyField,
  HOOK,
  REGISTRY,
  ROLE,
  RULE,
  SECRET,
  surroundings,
  TRAFFIC,
  VOLUMES,
} from "./every-field.ts";
import { deploy, ecs, expectNoChange } from "./steps.ts";

const tag = (key: string, value: string) => expect.arrayContaining([{ key, value }]);
const created = (record, name: string) => record.sent("CreateService").find(({ serviceName }) => serviceName === name);

function expectCluster(record, { cluster }) {
  expect(record.sent("CreateCluster")).toMatchObject([
    {
      clusterName: cluster.name,
      settings: [{ name: "containerInsights", value: "enhanced" }],
      serviceConnectDefaults: cluster.serviceConnectDefaults,
      tags: tag("tier", "cluster"),
    },
  ]);
  const [provider] = record.sent("CreateCapacityProvider");
  expect(provider.autoScalingGroupProvider).toMatchObject({
    ...cluster.capacityProviders[2],
    autoScalingGroupArn: expect.stringContaining("-hosts-"),
  });
  const [attached] = record.sent("PutClusterCapacityProviders");
  expect(attached.capacityProviders.toSorted()).toEqual(["FARGATE", "FARGATE_SPOT", provider.name]);
  expect(attached.defaultCapacityProviderStrategy).toEqual([{ capacityProvider: "FARGATE", base: 1, weight: 1 }]);
  expect(created(record, "placed").capacityProviderStrategy).toMatchObject([{ capacityProvider: provider.name }]);
}

function expectTasks(record, { shared }, { parameter }) {
  const definitions = record.sent("RegisterTaskDefinition");
  const own = definitions.find(({ family }) => family === shared.family);
  expect(own).toMatchObject({
    networkMode: "bridge",
    requiresCompatibilities: ["EC2"],
    pidMode: "task",
    ipcMode: "task",
    executionRoleArn: ROLE,
    placementConstraints: shared.placementConstraints,
    containerDefinitions: [
      { name: "app", ...CONTAINER },
      { name: "router", ...shared.containers.router },
    ],
  });
  expect([own.taskRoleArn, own.containerDefinitions[1].logConfiguration]).toEqual([undefined, undefined]);
  expect(own.volumes.toSorted((a, b) => a.name.localeCompare(b.name))).toMatchObject(
    VOLUMES.toSpliced(3, 0, { name: "host", host: { sourcePath: "/var/data" } }),
  );

  expect(definitions.find((each) => each !== own)).toMatchObject({
    cpu: "512",
    memory: "1024",
    networkMode: "awsvpc",
    requiresCompatibilities: ["FARGATE"],
    ephemeralStorage: { sizeInGiB: 40 },
    runtimePlatform: { cpuArchitecture: "ARM64", operatingSystemFamily: "LINUX" },
    proxyConfiguration: { type: "APPMESH", containerName: "app", properties: [{ name: "AppPorts", value: "80" }] },
    enableFaultInjection: true,
    volumes: [{ name: "scratch", configuredAtLaunch: true }],
    tags: tag("part", "task"),
    containerDefinitions: [
      {
        environment: [
          { name: "DEBUG", value: "true" },
          { name: "PORT", value: "80" },
        ],
        secrets: [
          { name: "PASSWORD", valueFrom: `${SECRET}:password::` },
          { name: "TOKEN", valueFrom: parameter },
        ],
        logConfiguration: { logDriver: "awslogs", options: { "awslogs-group": record.outputs.logs } },
      },
    ],
  });
  expect(record.sent("PutRetentionPolicy")).toEqual([{ logGroupName: record.outputs.logs, retentionInDays: 7 }]);
  expect(record.sent("AttachRolePolicy").map(({ PolicyArn }) => PolicyArn)).toContain(
    "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess",
  );
  const statements = record.sent("PutRolePolicy").flatMap(({ PolicyDocument }) => JSON.parse(PolicyDocument).Statement);
  expect(statements).toContainEqual({ Effect: "Allow", Action: "ssmmessages:*", Resource: "*" });
  expect(statements).toContainEqual({ Effect: "Allow", Action: ["secretsmanager:GetSecretValue"], Resource: [SECRET] });
}

function expectServices(record, { api, placed }, { subnets, group, family }) {
  const [connected] = api.serviceConnectConfiguration.services;
  expect(created(record, "api")).toMatchObject({
    ...TRAFFIC,
    desiredCount: 2,
    enableECSManagedTags: true,
    capacityProviderStrategy: expect.arrayContaining([
      { capacityProvider: "FARGATE", base: 1, weight: 1 },
      { capacityProvider: "FARGATE_SPOT", weight: 3 },
    ]),
    networkConfiguration: {
      awsvpcConfiguration: {
        subnets: expect.arrayContaining(subnets),
        securityGroups: [group],
        assignPublicIp: "ENABLED",
      },
    },
    loadBalancers: [
      { ...api.loadBalancers[0], advancedConfiguration: { productionListenerRule: RULE, testListenerRule: RULE } },
    ],
    serviceRegistries: [REGISTRY],
    serviceConnectConfiguration: {
      ...api.serviceConnectConfiguration,
      enabled: true,
      services: [
        {
          ...omit(connected, ["clientAlias", "tls"]),
          clientAliases: [
            { port: 80, dnsName: "api.internal", testTrafficRules: connected.clientAlias[0].testTrafficRules[0] },
          ],
          tls: { issuerCertificateAuthority: connected.tls.issuerCertAuthority, kmsKey: "key-1", roleArn: ROLE },
        },
      ],
    },
    volumeConfigurations: [
      {
        name: "scratch",
        managedEBSVolume: {
          ...EBS,
          sizeInGiB: 20,
          filesystemType: "ext4",
          tagSpecifications: [{ propagateTags: "SERVICE", tags: tag("use", "scratch") }],
        },
      },
    ],
    deploymentController: { type: "ECS" },
    deploymentConfiguration: {
      ...api.deploymentConfiguration,
      lifecycleHooks: [{ ...HOOK, hookDetails: { suite: "smoke" } }],
      deploymentCircuitBreaker: { enable: true, rollback: false },
      alarms: { alarmNames: ["errors"], enable: true, rollback: true },
      minimumHealthyPercent: 50,
      maximumPercent: 300,
    },
    tags: expect.arrayContaining([
      { key: "tier", value: "api" },
      { key: "team", value: "web" },
    ]),
  });
  expect(record.sent("RegisterScalableTarget")).toMatchObject([{ MinCapacity: 2, MaxCapacity: 6 }]);
  expect(
    record
      .sent("PutScalingPolicy")
      .map((it) => it.TargetTrackingScalingPolicyConfiguration.TargetValue)
      .sort(),
  ).toEqual([50, 70]);

  expect(created(record, "placed")).toMatchObject({
    role: "existing",
    placementStrategy: placed.orderedPlacementStrategies,
    placementConstraints: expect.arrayContaining([
      { type: "distinctInstance" },
      { type: "memberOf", expression: "attribute:ecs.os-type == linux" },
    ]),
    deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback: true } },
  });
  expect(created(record, record.outputs.twin)).toMatchObject({
    taskDefinition: expect.stringMatching(`/${family}:1$`),
    desiredCount: 1,
    deploymentConfiguration: { strategy: "LINEAR", linearConfiguration: { stepPercent: 50, stepBakeTimeInMinutes: 0 } },
  });
  expect(created(record, "handed").deploymentController).toEqual({ type: "CODE_DEPLOY" });
}

test.concurrent("every ECS field reaches AWS, reads back unchanged, and is undone when it is removed", async () => {
  const [stack, around] = await Promise.all([newStack("every-ecs"), surroundings()]);
  const spec = everyField(around);
  const { resources } = spec;
  const first = await deploy(stack, spec);
  expectCluster(first, resources);
  expectTasks(first, resources, around);
  expectServices(first, resources, around);
  expect(first.resources).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: "handed", health: "unchecked" }),
      expect.objectContaining({ name: "theirs", health: "healthy", message: "1 of 1 task runs revision 1" }),
      expect.objectContaining({
        name: "inheriting",
        health: "unchecked",
        message: expect.stringContaining("nothing was verified"),
      }),
    ]),
  );
  await expectNoChange(stack);

  const cluster = resources.cluster.name;
  await ecs.updateService({ cluster, service: "api", desiredCount: 5 });
  await aws.client(SSM).putParameter({ Name: around.parameter, Value: "two", Type: "SecureString", Overwrite: true });
  resources.cluster = omit(resources.cluster, ["containerInsights"]);
  resources.api = {
    ...omit(resources.api, [
      "autoScaling",
      "alarms",
      "deploymentConfiguration",
      "serviceConnectConfiguration",
      "serviceRegistries",
      ...Object.keys(TRAFFIC),
    ]),
    desiredCount: 2,
  };
  resources.twin = {
    ...omit(resources.twin, ["launchType"]),
    capacityProviderStrategies: [{ capacityProvider: "FARGATE_SPOT" }],
  };
  const second = await deploy(stack, spec);

  const { services } = await ecs.describeServices({ cluster, services: ["api", first.outputs.twin] });
  const [api, twin] = ["api", first.outputs.twin].map((name) =>
    services.find(({ serviceName }) => serviceName === name),
  );
  expect(api).toMatchObject({
    taskDefinition: expect.stringMatching(/:2$/),
    desiredCount: 2,
    platformVersion: "LATEST",
    propagateTags: "NONE",
    enableExecuteCommand: false,
    healthCheckGracePeriodSeconds: 0,
    // As on a new service.
    availabilityZoneRebalancing: "ENABLED",
    serviceRegistries: [],
    deploymentConfiguration: { strategy: "ROLLING", alarms: { enable: false }, lifecycleHooks: [] },
  });
  expect(api.deployments).toHaveLength(1);
  expect(api.deployments[0].serviceConnectConfiguration?.enabled).toBeFalsy();
  expect(twin).toMatchObject({ status: "ACTIVE", capacityProviderStrategy: [{ capacityProvider: "FARGATE_SPOT" }] });
  expect(second.sent("UpdateService").filter(({ forceNewDeployment }) => forceNewDeployment)).toMatchObject([
    { service: twin.serviceArn },
  ]);
  expect(second.sent("DeregisterScalableTarget")).toHaveLength(1);
  expect(second.sent("UpdateCluster")).toMatchObject([
    { settings: [{ name: "containerInsights", value: "disabled" }] },
  ]);
});
