import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { externalsOf } from "../../../shared/spec/resolve.ts";
import { findings, read } from "../fleet/fakes.ts";

const ROLE = "arn:aws:iam::111111111111:role/app";
const GROUP = "arn:aws:elasticloadbalancing:eu-west-1:111111111111:targetgroup/web/1";
const app = { name: "app", image: "nginx", portMappings: [{ containerPort: 80, name: "http" }] };
const task = (fields = {}) => ({ taskDefinition: { cpu: 256, memory: 512, container: app, ...fields } });
const container = (fields) => task({ container: { ...app, ...fields } });
const balanced = (fields = {}) => ({
  loadBalancers: [{ targetGroupArn: GROUP, containerName: "app", containerPort: 80, ...fields }],
});
const strategy = (...items) => ({
  launchType: undefined,
  capacityProviderStrategies: items.map((it) => (it.length ? { capacityProvider: it } : it)),
});
const constraints = (count: number) =>
  range(count).map((index) => ({ type: "memberOf", expression: `attribute:a == ${index}` }));
const tags = (count: number) => Object.fromEntries(range(count).map((index) => [`k${index}`, "v"]));

const hosts = {
  kind: "AutoScalingGroup",
  minSize: 1,
  maxSize: 2,
  launchTemplate: { imageId: "ami-1", instanceType: "t3.micro" },
};
const fargate = { kind: "EcsService", launchType: "FARGATE", ...task() };
const onEc2 = { ...fargate, launchType: "EC2" };
const daemon = { ...onEc2, schedulingStrategy: "DAEMON" };

/** Each row of `rejected` changes the valid `base` and gets exactly one error. Each of `accepted` gets none. */
function rules(name: string, base, rejected, accepted = [], others = {}) {
  describe(name, () => {
    test.each(rejected.map(([change, error]) => [error, change]))("rejects %s", (error, change) => {
      expect(findings("errors", { ...base, ...change }, others)).toEqual([expect.stringMatching(error)]);
    });
    test.each([{}, ...accepted])("accepts %j", (change) => {
      expect(findings("errors", { ...base, ...change }, others)).toEqual([]);
    });
  });
}

rules("a service in the words of ECS's API", fargate, [
  [{ serviceName: "web" }, /Unknown field "serviceName". Use "name".$/],
  [{ networkConfiguration: {} }, /Use "subnets", "securityGroups" and "assignPublicIp".$/],
  [{ maximumPercent: 200 }, /Use "deploymentMaximumPercent".$/],
  [{ deploymentConfiguration: { maximumPercent: 200 } }, /Use "deploymentMaximumPercent", one level up.$/],
  [{ deploymentConfiguration: { deploymentCircuitBreaker: {} } }, /Use "deploymentCircuitBreaker", one level up.$/],
  [{ placementStrategy: [] }, /Use "orderedPlacementStrategies".$/],
  [{ capacityProviderStrategy: [] }, /Did you mean "capacityProviderStrategies"/],
  [{ constructor: 1 }, /Unknown field "constructor".$/],
]);

rules(
  "a Fargate service",
  fargate,
  [
    [{ capacityProviderStrategies: [{ capacityProvider: "FARGATE" }] }, /^capacityProviderStrategies: .*not both/],
    [{ schedulingStrategy: "DAEMON" }, /^schedulingStrategy: Fargate has no instances/],
    [task({ networkMode: "bridge" }), /^taskDefinition.networkMode: Fargate needs networkMode: awsvpc/],
    [{ ...strategy("FARGATE_SPOT"), ...task({ networkMode: "host" }) }, /Fargate needs networkMode/],
    [task({ container: undefined, containerDefinitions: [app] }), /has bridge by default/],
    [task({ memory: 4096 }), /^taskDefinition.memory: .*512, 1024, 2048, not 4096/],
    [task({ cpu: 8192, memory: "17 GB" }), /16384 to 61440 in steps of 4096, not 17408/],
    [task({ cpu: 300 }), /^taskDefinition.cpu: .*not 300/],
    [task({ cpu: undefined }), /needs cpu and memory/],
    [task({ cpu: "lots" }), /^taskDefinition.cpu: .*CPU units/],
    [{ os: "windows" }, /Windows tasks a cpu of 1024/],
    [
      {
        os: "linux",
        ...task({ cpu: 1024, memory: 2048, runtimePlatform: { operatingSystemFamily: "WINDOWS_SERVER_2022_CORE" } }),
      },
      /^os: /,
    ],
    [task({ executionRole: null }), /set logGroup: null as well/],
    [container({ privileged: true }), /privileged: Fargate runs no/],
    [{ placementConstraints: constraints(1) }, /^placementConstraints: Fargate places/],
    [{ iamRole: ROLE, ...balanced() }, /^iamRole: .*awsvpc/],
    [{ enableExecuteCommand: true, ...task({ taskRole: null }) }, /^enableExecuteCommand: /],
    [{ taskDefinition: "web:latest" }, /^taskDefinition: .*family:revision/],
    [{ name: "my service" }, /^name: .*letters, digits/],
  ],
  [
    { capacityProviderStrategies: [] },
    task({ executionRole: null, logGroup: null }),
    task({ cpu: "256", memory: "512" }),
    task({ cpu: ".25 vCPU", memory: "0.5GB" }),
    task({ cpu: "32 vcpu", memory: "244 GB" }),
    { taskDefinition: "web" },
    { taskDefinition: "arn:aws:ecs:eu-west-1:111111111111:task-definition/web:3", healthCheckGracePeriodSeconds: 30 },
  ],
);

rules(
  "a service's traffic",
  fargate,
  [
    [balanced({ containerName: "web" }), /containerName: The task has no container "web". It has app/],
    [balanced({ containerPort: 8080 }), /containerPort: The container app maps 80, not 8080/],
    [balanced({ elbName: "old" }), /either targetGroupArn or elbName/],
    [balanced({ targetGroupArn: "${lb.targetGroups.hosts.arn}" }), /needs targetType: ip/],
    [{ serviceRegistries: [{ registryArn: "arn:a" }, { registryArn: "arn:b" }] }, /at most 1 service registry/],
    [{ serviceRegistries: { registryArn: "arn:a", containerName: "app", containerPort: 81 } }, /maps 80, not 81/],
    [{ serviceConnectConfiguration: { services: [{ portName: "grpc" }] } }, /no port named "grpc". It has http/],
    [{ vpcLatticeConfigurations: [{ portName: "grpc", roleArn: ROLE, targetGroupArn: GROUP }] }, /no port named/],
  ],
  [
    { healthCheckGracePeriodSeconds: 30 },
    balanced(),
    {
      healthCheckGracePeriodSeconds: 30,
      vpcLatticeConfigurations: [{ portName: "http", roleArn: ROLE, targetGroupArn: GROUP }],
    },
    { serviceRegistries: { registryArn: "arn:a" } },
  ],
  {
    lb: {
      kind: "LoadBalancer",
      targetGroups: { hosts: { port: 80, protocol: "HTTP" } },
      listeners: { http: { targetGroup: "hosts" } },
    },
  },
);

const percents = (desiredCount, minimum, maximum) => ({
  desiredCount,
  deploymentMinimumHealthyPercent: minimum,
  deploymentMaximumPercent: maximum,
});
const hook = (fields) => ({
  deploymentConfiguration: { lifecycleHooks: [{ lifecycleStages: ["PRE_SCALE_UP"], ...fields }] },
});

rules(
  "a service's rollout",
  fargate,
  [
    [percents(1, 50, 150), /neither stop a task nor start one. Lower the minimum to 0, or raise the maximum to 200/],
    [percents(undefined, 100, 199), /count of 1, /],
    [percents(3, 70, 130), /minimum to 66, or raise the maximum to 134/],
    [{ ...percents(4, 100, 150), autoScaling: { minCapacity: 1, maxCapacity: 9 } }, /count of 1, /],
    [{ ...percents(2, 50, 100), availabilityZoneRebalancing: "ENABLED" }, /^availabilityZoneRebalancing: .*above 100/],
    [{ autoScaling: { minCapacity: 3, maxCapacity: 2 } }, /minCapacity cannot be more/],
    [{ autoScaling: { minCapacity: 2, maxCapacity: 3 }, desiredCount: 1 }, /^desiredCount: .*2 to 3/],
    [{ deploymentController: { type: "CODE_DEPLOY" } }, /Set waitForSteadyState: false/],
    [{ deploymentController: { type: "EXTERNAL" } }, /Set waitForSteadyState: false/],
    [
      { deploymentController: { type: "EXTERNAL" }, waitForSteadyState: false, deploymentCircuitBreaker: {} },
      /no use for/,
    ],
    [{ deploymentConfiguration: { canaryConfiguration: { canaryPercent: 5 } } }, /needs strategy: CANARY/],
    [{ deploymentConfiguration: { strategy: "LINEAR", linearConfiguration: { stepPercent: 2 } } }, /at least 3/],
    [{ deploymentConfiguration: { strategy: "BLUE_GREEN", bakeTimeInMinutes: "1441" } }, /at most 1440/],
    [{ deploymentConfiguration: { strategy: "BLUE_GREEN" }, ...balanced() }, /needs advancedConfiguration/],
    [hook({}), /needs hookTargetArn and roleArn/],
    [hook({ targetType: "PAUSE", hookDetails: "{" }), /map or JSON text/],
  ],
  [
    percents(2, 50, 150),
    percents(1, 0, 100),
    percents(0, 100, 100),
    { ...percents(2, 50, 100), availabilityZoneRebalancing: "DISABLED" },
    { deploymentController: { type: "CODE_DEPLOY" }, waitForSteadyState: false },
  ],
);

rules(
  "tags",
  fargate,
  [
    [{ tags: tags(48) }, /^tags: .*at most 50 tags/],
    [{ tags: { ["k".repeat(129)]: "v" } }, /at most 128/],
    [{ tags: [{ key: "k", value: "v".repeat(257) }] }, /at most 256/],
    [{ tags: { "AWS:cost": "v" } }, /reserved by AWS/],
    [task({ tags: [{ key: "aWs:cost", value: "v" }] }), /^taskDefinition.tags.*reserved by AWS/],
  ],
  [
    { tags: tags(47) },
    task({
      tags: [
        { key: "aws:cloudformation:stack-name", value: "old" },
        { key: "landfall:stack", value: "old" },
      ],
    }),
  ],
);

rules(
  "a service on instances",
  onEc2,
  [
    [
      { placementConstraints: constraints(6), ...task({ placementConstraints: constraints(5) }) },
      /at most 10 .*have 11/,
    ],
    [{ placementConstraints: constraints(10), os: "linux" }, /have 11 with the one for os/],
    [{ placementConstraints: [{ type: "memberOf" }] }, /needs an expression/],
    [{ orderedPlacementStrategies: range(6).map(() => ({ type: "random" })) }, /at most 5 placement strategies/],
    [{ orderedPlacementStrategies: [{ type: "binpack", field: "disk" }] }, /binpack needs/],
    [strategy(...range(21).map((index) => `p${index}`)), /at most 20 capacity providers/],
    [strategy("FARGATE", "mine"), /cannot mix/],
    [strategy("mine", "mine"), /already in the strategy/],
    [strategy({ capacityProvider: "a", base: 1 }, { capacityProvider: "b", base: 1 }), /one provider can have a base/],
    [strategy({ capacityProvider: "a", weight: 0 }), /weight above 0/],
    [{ assignPublicIp: true }, /only for tasks on Fargate/],
    [{ subnets: ["subnet-1"], ...task({ networkMode: "bridge" }) }, /^subnets: .*only for awsvpc/],
    [{ launchType: "EXTERNAL" }, /no awsvpc networking/],
    [task({ memory: undefined }), /needs memory for the task/],
  ],
  [
    { placementConstraints: constraints(5), ...task({ placementConstraints: constraints(5) }) },
    { iamRole: ROLE, ...balanced(), ...task({ networkMode: "bridge" }) },
  ],
);

rules(
  "a daemon",
  daemon,
  [
    [{ desiredCount: 0 }, /takes no desiredCount/],
    [{ deploymentMaximumPercent: 100 }, /takes no deploymentMaximumPercent/],
    [{ autoScaling: { minCapacity: 1, maxCapacity: 2 } }, /takes no autoScaling/],
    [strategy("mine"), /takes no capacityProviderStrategies/],
    [{ deploymentMinimumHealthyPercent: 100 }, /must be below 100/],
    [{ deploymentController: { type: "EXTERNAL" }, waitForSteadyState: false }, /needs the ECS deployment controller/],
  ],
  [{ launchType: undefined, deploymentMinimumHealthyPercent: 50 }],
);

rules(
  "a service among other resources",
  { ...fargate, launchType: undefined, cluster: "${cluster.arn}" },
  [
    [task({ networkMode: "bridge" }), /Fargate needs networkMode/],
    [{ taskDefinition: "${shared.arn}" }, /^taskDefinition: In shared: Fargate needs networkMode/],
    [{ taskDefinition: "${shared.arn}", launchType: "EC2", ...balanced({ containerPort: 81 }) }, /maps 80, not 81/],
    [strategy("FARGATE_SPOT"), /Add this provider to the capacityProviders of cluster/],
    [{ ...strategy("${hosts.arn}"), cluster: "theirs" }, /cluster is a resource of this spec/],
  ],
  [{ ...strategy("${hosts.name}"), taskDefinition: "${shared.arn}" }],
  {
    hosts,
    cluster: {
      kind: "EcsCluster",
      capacityProviders: ["FARGATE", "${hosts.arn}"],
      defaultCapacityProviderStrategy: [{ capacityProvider: "FARGATE" }],
    },
    shared: { kind: "EcsTaskDefinition", ...task({ networkMode: "bridge" }).taskDefinition },
  },
);

const definition = task().taskDefinition;
const pasted = {
  ...definition,
  container: undefined,
  containerDefinitions: [{ ...app, links: null, cpu: 0 }],
  revision: 3,
  taskRoleArn: "",
  inferenceAccelerators: [],
};
const wrapped = (fields) => ({
  cpu: undefined,
  memory: undefined,
  container: undefined,
  taskDefinition: pasted,
  tags: [],
  ...fields,
});
const holding = (fields) => container(fields).taskDefinition;

rules(
  "a task definition",
  { kind: "EcsTaskDefinition", ...definition },
  [
    [{ container: undefined }, /exactly one of container, containers and containerDefinitions/],
    [{ containers: { other: app } }, /exactly one of/],
    [{ container: undefined, containers: {} }, /exactly one of/],
    [{ container: undefined, containers: { web: app } }, /The key already names this container "web"/],
    [{ container: undefined, containerDefinitions: [app, app] }, /also named "app"/],
    [{ requiresCompatibilities: ["FARGATE"], memory: 768 }, /Fargate offers a memory/],
    [holding({ essential: false }), /must be essential/],
    [holding({ memory: 1024 }), /more memory than its task's 512/],
    [holding({ memory: 128, memoryReservation: 256 }), /memoryReservation cannot be more/],
    [holding({ portMappings: [{ containerPort: 80, hostPort: 8080 }] }), /hostPort must equal/],
    [holding({ portMappings: [{ hostPort: 80 }] }), /either containerPort or containerPortRange/],
    [holding({ mountPoints: [{ sourceVolume: "data", containerPath: "/data" }] }), /no volume "data". It has none/],
    [holding({ dependsOn: [{ containerName: "db", condition: "START" }] }), /no container "db"/],
    [holding({ environment: { A: "1" }, secrets: { A: "/a" } }), /A is set twice/],
    [{ ...holding({ secrets: { A: "/a" } }), executionRole: null }, /cannot be null/],
    [{ taskRole: null, taskRoleArn: ROLE }, /taskRole or taskRoleArn, not both/],
    [{ taskRole: "app" }, /must be a role's ARN/],
    [{ taskRole: { statements: [{ Action: "s3:GetObject" }] } }, /either Resource or NotResource/],
    [{ ephemeralStorage: {} }, /needs sizeInGib/],
    [{ volumes: [{ name: "a", hostPath: "/a", host: { sourcePath: "/b" } }] }, /Keep one/],
    [{ inferenceAccelerators: [{ deviceName: "a" }] }, /must be empty/],
    [{ trustedExecutionConfiguration: { isolationMode: "a" } }, /cannot register/],
    [wrapped({ cpu: 512 }), /^cpu: .*also given inside taskDefinition/],
  ],
  [
    pasted,
    wrapped({}),
    wrapped({ logGroup: null }),
    { logGroup: "arn:aws:logs:eu-west-1:111111111111:log-group:/app:*" },
  ],
);

rules(
  "a cluster",
  { kind: "EcsCluster" },
  [
    [{ capacityProviders: ["hosts"] }, /Refer to the group as \$\{hosts.arn\}/],
    [{ capacityProviders: ["${rules.id}"] }, /Only an AutoScalingGroup/],
    [{ capacityProviders: ["${hosts.arn}", { autoScalingGroupArn: "${hosts.arn}" }] }, /already listed/],
    [{ capacityProviders: [{ autoScalingGroupArn: "FARGATE" }] }, /must be a reference to an AutoScalingGroup/],
    [
      { capacityProviders: [{ autoScalingGroupArn: "${hosts.arn}", managedTerminationProtection: "ENABLED" }] },
      /needs protectFromScaleIn/,
    ],
    [{ capacityProviders: ["${hosts.arn}"], name: "for-${rules.id}" }, /^name: .*cannot come from another resource/],
    [{ defaultCapacityProviderStrategy: [{ capacityProvider: "FARGATE" }] }, /only use what capacityProviders lists/],
    [{ tags: { "aws:a": "b" } }, /reserved by AWS/],
  ],
  [{ containerInsights: true }, { capacityProviders: ["FARGATE_SPOT", "existing", "${hosts.arn}"] }],
  { hosts, rules: { kind: "SecurityGroup" } },
);

test("two resources cannot take one name, or one group", () => {
  const cluster = { kind: "EcsCluster", name: "main", capacityProviders: ["${hosts.arn}"] };
  const service = { ...fargate, name: "web" };
  const { errors } = read({
    hosts,
    a: cluster,
    b: cluster,
    c: service,
    d: service,
    e: { ...service, cluster: "other" },
  });
  expect(errors.map(({ message }) => message)).toEqual([
    "The cluster a already has this name.",
    "The group is already the capacity of a.",
    "The service c already has this name in this cluster.",
  ]);
});

test("warns that ECS Exec needs a grant", () => {
  expect(findings("warnings", { ...fargate, enableExecuteCommand: true })).toEqual([
    expect.stringContaining("ssmmessages"),
  ]);
});

test("images, parameters that can move, and named definitions are resolved before applying", () => {
  const secrets = { A: "/app/a", B: "/app/b:3", C: "arn:aws:secretsmanager:eu-west-1:111111111111:secret:c-AbCdEf" };
  const { spec } = read({
    web: { ...fargate, ...container({ secrets }) },
    named: { ...fargate, taskDefinition: "family" },
  });
  expect(externalsOf(spec).map(({ type, id, path }) => [type, id, path.slice(2).join(".")])).toEqual([
    ["image", "nginx", "taskDefinition.container.image"],
    ["parameterVersion", "/app/a", "taskDefinition.container.secrets.A"],
    ["taskDefinition", "family", "taskDefinition"],
  ]);
});
