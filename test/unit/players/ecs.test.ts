import { ApplicationAutoScaling } from "@aws-sdk/client-application-auto-scaling";
import { ECS } from "@aws-sdk/client-ecs";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { describe, expect, test } from "vitest";
import { byAction, xmlReply } from "../../../local/gateway/exchange.ts";
import { applicationAutoScaling, scalingCleanUp } from "../../../local/services/application-autoscaling.ts";
import { ecs } from "../../../local/services/ecs/index.ts";
import { ecsTargets, healthCheckPorts } from "../../../local/services/ecs/targets.ts";
import { play } from "./harness.ts";

const NETWORK = { awsvpcConfiguration: { subnets: ["subnet-1"] } };
const ROLLBACK = { deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback: true } } };
const TargetGroupArn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/1";
const BALANCED = { loadBalancers: [{ targetGroupArn: TargetGroupArn, containerName: "app", containerPort: 80 }] };
const ON_EC2 = { launchType: "EC2", networkConfiguration: undefined };

/** ECS beside one Auto Scaling group, whose instances the test sets. */
function setUp(userData = "echo ECS_CLUSTER=default >> /etc/ecs/ecs.config") {
  const group = { instances: [] };
  const groups = byAction({
    DescribeAutoScalingGroups: (call) => {
      const Instances = { member: group.instances.map((InstanceId) => ({ InstanceId, LifecycleState: "InService" })) };
      const fields = { AutoScalingGroupName: "hosts", LaunchConfigurationName: "hosts", MaxSize: 4 };
      return xmlReply(call, {
        AutoScalingGroups: { member: [{ ...fields, Instances, DesiredCapacity: group.instances.length }] },
      });
    },
    DescribeLaunchConfigurations: (call) =>
      xmlReply(call, { LaunchConfigurations: { member: [{ UserData: btoa(userData) }] } }),
    SetDesiredCapacity: (call) => {
      group.instances = ["i-scaled"];
      return xmlReply(call);
    },
  });
  const balancers = byAction({
    ModifyTargetGroup: (call) => xmlReply(call, { TargetGroups: { member: [call.params] } }),
  });
  const { aws, pass } = play(
    scalingCleanUp,
    ecs,
    ecsTargets,
    healthCheckPorts,
    applicationAutoScaling,
    { name: "autoscaling", start: () => groups },
    { name: "elasticloadbalancing", start: () => balancers },
  );
  const client = aws.client(ECS);
  const register = async (image, networkMode = "awsvpc") => {
    const containerDefinitions = [{ name: "app", image, portMappings: [{ containerPort: 80 }] }];
    const request = { family: "web", networkMode, cpu: "256", memory: "512", containerDefinitions };
    return (await client.registerTaskDefinition(request)).taskDefinition.taskDefinitionArn;
  };
  const read = async () => (await client.describeServices({ services: ["web"] })).services[0];
  return {
    aws,
    client,
    group,
    pass,
    read,
    after: (milliseconds) => pass(milliseconds) && read(),
    create: async (image, fields = {}) => {
      const request = {
        serviceName: "web",
        launchType: "FARGATE",
        networkConfiguration: NETWORK,
        desiredCount: 2,
        ...fields,
      };
      const taskDefinition = await register(image, request.networkConfiguration ? "awsvpc" : "bridge");
      return (await client.createService({ ...request, taskDefinition })).service;
    },
    release: async (image) =>
      (await client.updateService({ service: "web", taskDefinition: await register(image) })).service,
    tasks: async (desiredStatus) => {
      const { taskArns } = await client.listTasks({ serviceName: "web", desiredStatus });
      return (await client.describeTasks({ tasks: taskArns })).tasks;
    },
    targets: async () =>
      (await aws.client(ElasticLoadBalancingV2).describeTargetHealth({ TargetGroupArn })).TargetHealthDescriptions,
  };
}

async function running(fields) {
  const cloud = setUp();
  const first = await cloud.create("app:1", fields);
  cloud.pass(1000);
  return { ...cloud, first };
}

const summary = ({ deployments }) =>
  deployments.map((one) => `${one.status} ${one.rolloutState} ${one.runningCount}/${one.desiredCount}`);

describe("rollouts", () => {
  test("a release starts beside the old deployment and replaces it within a second", async () => {
    const { release, after } = await running();
    const started = await release("app:2");
    expect(summary(started)).toEqual(["PRIMARY IN_PROGRESS 0/0", "ACTIVE COMPLETED 2/2"]);
    expect(summary(await after(650))).toEqual(["PRIMARY IN_PROGRESS 2/2", "ACTIVE COMPLETED 2/2"]);
    const done = await after(350);
    expect(summary(done)).toEqual(["PRIMARY COMPLETED 2/2"]);
    expect(done.deployments[0].id).toBe(started.deployments[0].id);
    expect(done.events[0].message).toBe("(service web) has reached a steady state.");
  });

  test.each([
    [100, 200],
    [50, 100],
    [75, 125],
    [0, 100],
  ])("tasks stay between %i and %i percent", async (minimumHealthyPercent, maximumPercent) => {
    const deploymentConfiguration = { minimumHealthyPercent, maximumPercent };
    const { release, after } = await running({ desiredCount: 4, deploymentConfiguration });
    let service = await release("app:2");
    for (let step = 0; step < 50; step++) {
      service = await after(100);
      expect(service.runningCount * 25).toBeGreaterThanOrEqual(minimumHealthyPercent);
      expect((service.runningCount + service.pendingCount) * 25).toBeLessThanOrEqual(maximumPercent);
    }
    expect(summary(service)).toEqual(["PRIMARY COMPLETED 4/4"]);
  });

  test("how often a service is read changes nothing", async () => {
    const story = async (reads) => {
      const { release, after, read } = await running(ROLLBACK);
      await release("app:crash");
      for (let index = 0; index < reads; index++) await after(3500 / reads);
      return (await read()).events.map(({ createdAt, message }) => [createdAt, message.replace(/[\da-f]{19,}/g, "")]);
    };
    expect(await story(50)).toEqual(await story(1));
  });

  test.each([
    [{ desiredCount: 3 }, 1],
    [{ healthCheckGracePeriodSeconds: 5, enableExecuteCommand: true }, 1],
    [{ taskDefinition: "web:1", networkConfiguration: NETWORK, loadBalancers: [] }, 1],
    [{ forceNewDeployment: true }, 2],
    [{ networkConfiguration: { awsvpcConfiguration: { subnets: ["subnet-2"] } } }, 2],
    [BALANCED, 2],
  ])("the update %j leaves %i deployments", async (change, count) => {
    const { client } = await running();
    expect((await client.updateService({ service: "web", ...change })).service.deployments).toHaveLength(count);
  });

  test("a new count shows as COMPLETED before its tasks run", async () => {
    const { client, after } = await running({ desiredCount: 0 });
    await client.updateService({ service: "web", desiredCount: 1 });
    expect(summary(await after(200))).toEqual(["PRIMARY COMPLETED 0/1"]);
    expect(summary(await after(800))).toEqual(["PRIMARY COMPLETED 1/1"]);
  });

  test.each(["app:slow-30", `registry.test:5000/app:slow-30@sha256:${"a".repeat(64)}`])(
    "%s takes 30 s",
    async (image) => {
      const { release, after } = await running();
      await release(image);
      expect(summary(await after(29_900))[0]).toContain("IN_PROGRESS");
      expect(summary(await after(100))).toEqual(["PRIMARY COMPLETED 2/2"]);
    },
  );

  test("hang never starts, until a fix replaces it", async () => {
    const { release, after } = await running(ROLLBACK);
    await release("app:hang");
    expect(summary(await after(3_600_000))).toEqual(["PRIMARY IN_PROGRESS 0/2", "ACTIVE COMPLETED 2/2"]);
    await release("app:3");
    expect(summary(await after(1000))).toEqual(["PRIMARY COMPLETED 2/2"]);
  });
});

describe("failures", () => {
  test("crash rolls back, and the service then looks as it did before", async () => {
    const { client, first, release, after, tasks } = await running(ROLLBACK);
    const { id } = (await release("app:crash")).deployments[0];
    expect(summary(await after(800))).toEqual(["PRIMARY IN_PROGRESS 2/2", "ACTIVE FAILED 0/2"]);
    const service = await after(1000);
    expect(summary(service)).toEqual(["PRIMARY COMPLETED 2/2"]);
    expect(service).toMatchObject({
      taskDefinition: first.taskDefinition,
      deployments: [{ id: first.deployments[0].id }],
    });
    expect((await tasks("STOPPED"))[0]).toMatchObject({
      startedBy: id,
      stoppedReason: "Essential container in task exited",
      containers: [{ name: "app", exitCode: 1 }],
    });

    const { serviceDeployments } = await client.listServiceDeployments({ service: "web" });
    expect(serviceDeployments.map(({ status }) => status)).toEqual(["ROLLBACK_SUCCESSFUL", "SUCCESSFUL"]);
    const described = await client.describeServiceDeployments({
      serviceDeploymentArns: [serviceDeployments[0].serviceDeploymentArn],
    });
    const serviceRevisionArns = [described.serviceDeployments[0].rollback.serviceRevisionArn];
    const { serviceRevisions } = await client.describeServiceRevisions({ serviceRevisionArns });
    expect(serviceRevisions[0].taskDefinition).toBe(first.taskDefinition);
  });

  test("a first deployment has nothing to roll back to", async () => {
    const { create, after } = setUp();
    await create("app:crash", ROLLBACK);
    expect(summary(await after(5000))).toEqual(["PRIMARY FAILED 0/2"]);
  });

  test("without a circuit breaker, crash is tried for ever", async () => {
    const { release, after } = await running();
    await release("app:crash");
    const [deployment] = (await after(3_600_000)).deployments;
    expect(deployment.rolloutState).toBe("IN_PROGRESS");
    expect(deployment.failedTasks).toBeGreaterThan(100);
  });

  test("unhealthy tasks run, but fail in the target group", async () => {
    const { release, pass, targets, tasks } = await running({ ...ROLLBACK, ...BALANCED });
    const addresses = (await tasks()).map(({ containers }) => containers[0].networkInterfaces[0].privateIpv4Address);
    expect((await targets()).map(({ Target }) => Target)).toEqual(addresses.map((Id) => ({ Id, Port: 80 })));
    await release("app:unhealthy");
    pass(400);
    const states = (await targets()).map(({ TargetHealth }) => TargetHealth.State);
    expect(states).toEqual(["healthy", "healthy", "unhealthy", "unhealthy"]);
    pass(3000);
    expect((await tasks("STOPPED"))[0].stoppedReason).toContain("failed ELB health checks");
  });
});

describe("what else keeps a task from serving", () => {
  test.each([
    ["SUCCESS", "FAILED"],
    ["COMPLETE", "COMPLETED"],
  ])("a crashing container that is awaited with %s ends the rollout as %s", async (condition, rolloutState) => {
    const { client, after, tasks } = setUp();
    await client.registerTaskDefinition({
      ...{ family: "web", networkMode: "awsvpc", cpu: "256", memory: "512" },
      containerDefinitions: [
        { name: "migrate", image: "app:crash", essential: false },
        { name: "warm", image: "app:1", essential: false, dependsOn: [{ containerName: "migrate", condition }] },
        { name: "app", image: "app:1", dependsOn: [{ containerName: "warm", condition: "START" }] },
      ],
    });
    const service = { serviceName: "web", taskDefinition: "web", launchType: "FARGATE", desiredCount: 1 };
    await client.createService({ ...service, networkConfiguration: NETWORK, ...ROLLBACK });
    expect((await after(5000)).deployments).toMatchObject([{ rolloutState }]);
    if (condition !== "SUCCESS") return;
    const [{ stopCode, containers }] = await tasks("STOPPED");
    expect([stopCode, ...containers.map(({ exitCode }) => exitCode)]).toEqual([
      "TaskFailedToStart",
      1,
      undefined,
      undefined,
    ]);
  });

  test("a health check of a port that the task does not map fails, until it is put right", async () => {
    const { aws, after, release, targets } = await running({ ...BALANCED, ...ROLLBACK });
    const check = (HealthCheckPort) =>
      aws.client(ElasticLoadBalancingV2).modifyTargetGroup({ TargetGroupArn, HealthCheckPort });
    const states = async () => (await targets()).map(({ TargetHealth }) => TargetHealth.State);
    await check("9090");
    expect(await states()).toEqual(["unhealthy", "unhealthy"]);
    await release("app:2");
    expect((await after(10_000)).taskDefinition).toMatch(/:1$/);
    for (const port of ["80", "traffic-port"]) {
      await check(port);
      expect(await states()).toEqual(["healthy", "healthy"]);
    }
  });
});

describe("instances", () => {
  test("a service on EC2 waits for an instance", async () => {
    const { create, after, group, read } = setUp();
    await create("app:1", ON_EC2);
    expect((await after(5000)).events[0].message).toContain("No Container Instances");
    group.instances = ["i-1"];
    await read();
    expect(summary(await after(1000))).toEqual(["PRIMARY COMPLETED 2/2"]);
  });

  test("a daemon follows the instances", async () => {
    const { create, after, group, read, tasks } = setUp();
    await create("app:1", { ...ON_EC2, schedulingStrategy: "DAEMON", desiredCount: undefined });
    for (const instances of [[], ["i-1", "i-2"], ["i-2", "i-3", "i-4"]]) {
      group.instances = instances;
      await read();
      expect(summary(await after(1000))).toEqual([`PRIMARY COMPLETED ${instances.length}/${instances.length}`]);
    }
    expect(new Set((await tasks()).map((task) => task.containerInstanceArn)).size).toBe(3);
  });

  test("a cluster with no service yet counts its capacity provider's instances", async () => {
    const { client, group } = setUp("");
    group.instances = ["i-1"];
    await client.createCapacityProvider({ name: "hosts", autoScalingGroupProvider: { autoScalingGroupArn: "hosts" } });
    const providers = { capacityProviders: ["hosts"], defaultCapacityProviderStrategy: [] };
    await client.putClusterCapacityProviders({ cluster: "default", ...providers });
    const { clusters } = await client.describeClusters({ clusters: ["default"] });
    expect(clusters[0].registeredContainerInstancesCount).toBe(1);
  });

  test("managed scaling starts an instance for the default strategy", async () => {
    const { client, create, after, read, tasks } = setUp("");
    const autoScalingGroupProvider = { autoScalingGroupArn: "hosts", managedScaling: { status: "ENABLED" } };
    await client.createCapacityProvider({ name: "hosts", autoScalingGroupProvider });
    const providers = {
      capacityProviders: ["hosts"],
      defaultCapacityProviderStrategy: [{ capacityProvider: "hosts", weight: 1 }],
    };
    await client.putClusterCapacityProviders({ cluster: "default", ...providers });
    await create("app:1", { ...ON_EC2, launchType: undefined });
    await read();
    await read();
    expect(summary(await after(1000))).toEqual(["PRIMARY COMPLETED 2/2"]);
    expect((await tasks())[0].capacityProviderName).toBe("hosts");
    await expect(client.deleteCapacityProvider({ capacityProvider: "hosts" })).rejects.toThrow("associated");
  });
});

describe("the API", () => {
  test("a name is free again only once its service is inactive", async () => {
    const { client, create, first, after } = await running({ clientToken: "a" });
    expect((await create("app:1", { clientToken: "a" })).deployments[0].id).toBe(first.deployments[0].id);
    await expect(create("app:1")).rejects.toThrow("not idempotent");
    await expect(client.deleteService({ service: "web" })).rejects.toThrow("scaled above 0");
    expect((await client.deleteService({ service: "web", force: true })).service.status).toBe("DRAINING");
    await expect(create("app:1")).rejects.toThrow("still Draining");
    await expect(client.deleteCluster({ cluster: "default" })).rejects.toThrow("Services are active");
    expect(await after(500)).toMatchObject({ status: "INACTIVE", runningCount: 0 });
    expect((await create("app:1")).status).toBe("ACTIVE");
  });

  test("CreateCluster returns an existing cluster with its own tags", async () => {
    const { client } = setUp();
    const tags = [{ key: "owner", value: "first" }];
    await client.createCluster({ clusterName: "shared", tags });
    expect((await client.createCluster({ clusterName: "shared", tags: [] })).cluster.tags).toEqual(tags);
  });

  test("batches and pages have AWS's limits", async () => {
    const { client } = await running({ desiredCount: 101 });
    await expect(client.describeServices({ services: [..."abcdefghijk"] })).rejects.toThrow("at most 10");
    expect((await client.describeServices({ services: ["web", "gone"] })).failures).toMatchObject([
      { reason: "MISSING" },
    ]);
    const { taskArns, nextToken } = await client.listTasks({});
    const tasks = [...taskArns, ...(await client.listTasks({ nextToken })).taskArns];
    expect([taskArns.length, tasks.length]).toEqual([100, 101]);
    await expect(client.describeTasks({ tasks })).rejects.toThrow("at most 100");
  });

  test("a change of capacity provider strategy must be forced", async () => {
    const { client } = await running();
    const change = { service: "web", capacityProviderStrategy: [{ capacityProvider: "FARGATE_SPOT", weight: 1 }] };
    await expect(client.updateService(change)).rejects.toThrow("force a new deployment");
    expect((await client.updateService({ ...change, forceNewDeployment: true })).service.launchType).toBeUndefined();
  });

  test("a scalable target moves the count into its range, and goes with its service", async () => {
    const { aws, client, read } = await running();
    const scaling = aws.client(ApplicationAutoScaling);
    const target = {
      ServiceNamespace: "ecs",
      ScalableDimension: "ecs:service:DesiredCount",
      MinCapacity: 3,
      MaxCapacity: 5,
    };
    const Tags = { team: "web" };
    const { ScalableTargetARN } = await scaling.registerScalableTarget({
      ...target,
      ResourceId: "service/default/web",
      Tags,
    });
    expect((await read()).desiredCount).toBe(3);
    expect((await scaling.listTagsForResource({ ResourceARN: ScalableTargetARN })).Tags).toEqual(Tags);
    await expect(scaling.registerScalableTarget({ ...target, ResourceId: "service/default/gone" })).rejects.toThrow(
      "doesn't exist",
    );
    await client.deleteService({ service: "web", force: true });
    expect((await scaling.describeScalableTargets({ ServiceNamespace: "ecs" })).ScalableTargets).toEqual([]);
  });
});
