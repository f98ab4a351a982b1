import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { describe, expect, test } from "vitest";
import { AwsError, byAction, xmlReply } from "../../../local/gateway/exchange.ts";
import { autoScaling } from "../../../local/services/auto-scaling/index.ts";
import { groupTargets } from "../../../local/services/auto-scaling/targets.ts";
import { play } from "./harness.ts";

const AutoScalingGroupName = "web";
const template = (Version) => ({ LaunchTemplateId: "lt-1", Version: String(Version) });
const targetGroup = (name) => `arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/${name}/1`;
const simulate = (Value) => ({ Key: "landfall:simulate", Value, ResourceId: AutoScalingGroupName });

/** One launch template with three versions, and target groups whose names say what they are. */
const neighbours = [
  {
    name: "ec2",
    start: () =>
      byAction({
        DescribeLaunchTemplateVersions(call) {
          const [asked] = call.params.LaunchTemplateVersion;
          const versionNumber = { $Latest: 3, $Default: 1 }[asked] ?? Number(asked);
          if (versionNumber > 3) throw new AwsError("InvalidLaunchTemplateId.VersionNotFound", "No such version.");
          const item = [{ launchTemplateId: "lt-1", launchTemplateName: "base", versionNumber }];
          return xmlReply(call, { launchTemplateVersionSet: { item } });
        },
      }),
  },
  {
    name: "elasticloadbalancing",
    start: () =>
      byAction({
        DescribeTargetGroups(call) {
          const [arn] = call.params.TargetGroupArns;
          const TargetType = arn.includes("/ip/") ? "ip" : "instance";
          const LoadBalancerArns = { member: arn.includes("/spare/") ? [] : ["arn:balancer"] };
          return xmlReply(call, { TargetGroups: { member: [{ TargetType, Port: 80, LoadBalancerArns }] } });
        },
      }),
  },
];

/** A group of three on version 1, which has had `settle` milliseconds to launch them. */
async function group(settings = {}, settle = 3000) {
  const { aws, pass } = play(autoScaling, groupTargets, ...neighbours);
  const api = aws.client(AutoScaling);
  const named = { AutoScalingGroupName };
  const zones = { AvailabilityZones: ["us-east-1a", "us-east-1b"] };
  await api.createAutoScalingGroup({
    ...named,
    ...zones,
    MinSize: 0,
    MaxSize: 9,
    DesiredCapacity: 3,
    LaunchTemplate: template(1),
    ...settings,
  });
  const read = async () =>
    (await api.describeAutoScalingGroups({ AutoScalingGroupNames: ["web"] })).AutoScalingGroups[0];
  await read();
  pass(settle);
  const instances = async () => (await read()).Instances;
  const call = (operation, request = {}) => api[operation]({ ...named, ...request });
  const refresh = async () => (await call("describeInstanceRefreshes")).InstanceRefreshes[0];
  return {
    pass,
    read,
    call,
    instances,
    refresh,
    states: async () => (await instances()).map((each) => each.LifecycleState),
    versions: async () => (await instances()).map((each) => each.LaunchTemplate.Version),
    activities: async () => (await call("describeScalingActivities")).Activities,
    health: async (name) => {
      const reply = await aws
        .client(ElasticLoadBalancingV2)
        .describeTargetHealth({ TargetGroupArn: targetGroup(name) });
      return reply.TargetHealthDescriptions.map((each) => each.TargetHealth.State);
    },
    /** Watches the refresh to its end: its statuses in order, and the fewest and most instances in service. */
    async follow() {
      const [statuses, serving] = [new Set(), []];
      for (let seen = await refresh(); ; seen = await refresh()) {
        statuses.add(seen.Status);
        serving.push((await instances()).filter((each) => each.LifecycleState === "InService").length);
        if (seen.EndTime) return { statuses: [...statuses], fewest: Math.min(...serving), most: Math.max(...serving) };
        pass(100);
      }
    },
  };
}

describe("capacity", () => {
  test("instances are pending at first, then in service across the zones", async () => {
    const web = await group({}, 100);
    expect(await web.states()).toEqual(["Pending", "Pending", "Pending"]);
    web.pass(1000);
    expect(await web.states()).toEqual(["InService", "InService", "InService"]);
    expect(new Set((await web.instances()).map((each) => each.AvailabilityZone)).size).toBe(2);
    expect((await web.activities()).map((each) => each.StatusCode)).toEqual(["Successful", "Successful", "Successful"]);
  });

  test("an instance shows the number that $Latest stood for", async () => {
    const web = await group({ LaunchTemplate: template("$Latest") });
    expect((await web.read()).LaunchTemplate).toEqual({ ...template("$Latest"), LaunchTemplateName: "base" });
    expect(await web.versions()).toEqual(["3", "3", "3"]);
  });

  test("weights count toward the desired capacity, and may overshoot it", async () => {
    const Overrides = [{ InstanceType: "c5.xlarge", WeightedCapacity: "2" }];
    const MixedInstancesPolicy = { LaunchTemplate: { LaunchTemplateSpecification: template(1), Overrides } };
    const web = await group({ LaunchTemplate: undefined, MixedInstancesPolicy });
    expect(await web.instances()).toMatchObject([Overrides[0], Overrides[0]]);
  });

  test("a new template changes no instance, and scaling in takes the old ones first", async () => {
    const web = await group();
    await web.call("updateAutoScalingGroup", { LaunchTemplate: template(2), DesiredCapacity: 4 });
    web.pass(3000);
    expect(await web.versions()).toEqual(["1", "1", "1", "2"]);
    await web.call("setDesiredCapacity", { DesiredCapacity: 1 });
    web.pass(1000);
    expect(await web.versions()).toEqual(["2"]);
  });

  test("protected instances outlast a scale-in, and keep the group from being deleted", async () => {
    const web = await group({ NewInstancesProtectedFromScaleIn: true });
    await web.call("updateAutoScalingGroup", { MaxSize: 0 });
    web.pass(3000);
    await expect(web.call("deleteAutoScalingGroup")).rejects.toMatchObject({ name: "ResourceInUseFault" });
    const InstanceIds = (await web.instances()).map((each) => each.InstanceId);
    await web.call("setInstanceProtection", { InstanceIds, ProtectedFromScaleIn: false });
    web.pass(1000);
    await web.call("deleteAutoScalingGroup");
    expect(await web.read()).toBeUndefined();
  });

  test("an unhealthy instance is replaced", async () => {
    const web = await group({ DesiredCapacity: 1 });
    const [{ InstanceId }] = await web.instances();
    await web.call("setInstanceHealth", { InstanceId, HealthStatus: "Unhealthy" });
    web.pass(1000);
    expect(await web.instances()).toMatchObject([
      { HealthStatus: "Healthy", InstanceId: expect.not.stringMatching(InstanceId) },
    ]);
  });

  test("nothing launches while Launch is suspended", async () => {
    const web = await group({ DesiredCapacity: 0 });
    await web.call("suspendProcesses", { ScalingProcesses: ["Launch"] });
    await web.call("setDesiredCapacity", { DesiredCapacity: 1 });
    web.pass(60_000);
    expect(await web.states()).toEqual([]);
    await web.call("resumeProcesses");
    web.pass(1000);
    expect(await web.states()).toEqual(["InService"]);
  });

  test("a warm pool is not listed in the group, and feeds a scale-out", async () => {
    const web = await group({ DesiredCapacity: 1, MaxSize: 3 });
    await web.call("putWarmPool");
    web.pass(1000);
    const { Instances: warm } = await web.call("describeWarmPool");
    expect(warm.map((each) => each.LifecycleState)).toEqual(["Warmed:Stopped", "Warmed:Stopped"]);
    expect(await web.read()).toMatchObject({ WarmPoolSize: 2, Instances: [{ LifecycleState: "InService" }] });
    await web.call("setDesiredCapacity", { DesiredCapacity: 2 });
    web.pass(1000);
    expect(await web.read()).toMatchObject({ WarmPoolSize: 1, Instances: [{}, { InstanceId: warm[0].InstanceId }] });
  });

  test.each([
    [{ LaunchTemplate: template(4) }, /valid fully-formed launch template/],
    [{ LaunchTemplate: undefined }, /must contain either/],
    [{ DesiredCapacity: 10 }, /must be between/],
    [{ TargetGroupARNs: [targetGroup("ip")] }, /target type of instance/],
  ])("refuses %j", async (settings, message) => {
    await expect(group(settings)).rejects.toThrow(message);
  });

  test("settings come back as they were sent, and -1 clears one", async () => {
    const InstanceMaintenancePolicy = { MinHealthyPercentage: 100, MaxHealthyPercentage: 150 };
    const sent = {
      CapacityRebalance: true,
      MaxInstanceLifetime: 86_400,
      TerminationPolicies: ["OldestInstance", "Default"],
    };
    const web = await group({ ...sent, InstanceMaintenancePolicy, DefaultInstanceWarmup: 30 });
    expect(await web.read()).toMatchObject({ ...sent, InstanceMaintenancePolicy, DefaultInstanceWarmup: 30 });
    await web.call("updateAutoScalingGroup", { DefaultInstanceWarmup: -1 });
    expect(await web.read()).toMatchObject(sent);
    expect(await web.read()).not.toHaveProperty("DefaultInstanceWarmup");
  });
});

describe("lifecycle hooks", () => {
  const hooked = (DefaultResult) => {
    const hook = {
      LifecycleHookName: "boot",
      LifecycleTransition: "autoscaling:EC2_INSTANCE_LAUNCHING",
      HeartbeatTimeout: 500,
    };
    return group({ DesiredCapacity: 1, LifecycleHookSpecificationList: [{ ...hook, DefaultResult }] });
  };

  test("hold an instance until the action is completed", async () => {
    const web = await hooked("ABANDON");
    const [{ InstanceId, LifecycleState }] = await web.instances();
    expect(LifecycleState).toBe("Pending:Wait");
    await web.call("completeLifecycleAction", {
      InstanceId,
      LifecycleHookName: "boot",
      LifecycleActionResult: "CONTINUE",
    });
    expect(await web.states()).toEqual(["InService"]);
  });

  test.each([
    ["CONTINUE", "InService", "Successful"],
    ["ABANDON", "Pending:Wait", "Cancelled"],
  ])("apply the default result %s when they time out", async (result, state, status) => {
    const web = await hooked(result);
    web.pass(4000);
    expect(await web.states()).toEqual([state]);
    expect((await web.activities()).at(-1).StatusCode).toBe(status);
  });
});

describe("simulated outcomes", () => {
  test("no-capacity fails every launch until the tag goes", async () => {
    const web = await group({ Tags: [simulate("no-capacity")] });
    expect(await web.states()).toEqual([]);
    expect(await web.activities()).toMatchObject([
      { StatusCode: "Failed", StatusMessage: expect.stringMatching(/capacity/) },
    ]);
    await web.call("deleteTags", { Tags: [simulate("no-capacity")] });
    web.pass(1000);
    expect(await web.states()).toEqual(["InService", "InService", "InService"]);
  });

  test("a tag that follows the update, as the provider sends it, still decides the outcome", async () => {
    const web = await group();
    await web.call("updateAutoScalingGroup", { DesiredCapacity: 4 });
    web.pass(500);
    await web.call("createOrUpdateTags", { Tags: [simulate("no-capacity")] });
    web.pass(3000);
    expect(await web.states()).toHaveLength(3);
  });

  test("slow-N keeps instances pending for N seconds", async () => {
    const web = await group({ DesiredCapacity: 1, Tags: [simulate("slow-20")] }, 19_000);
    expect(await web.states()).toEqual(["Pending"]);
    web.pass(1000);
    expect(await web.states()).toEqual(["InService"]);
  });
});

describe("instance refresh", () => {
  const toVersion2 = { DesiredConfiguration: { LaunchTemplate: template(2) } };

  test.each([
    [{}, 2, 3],
    [{ MinHealthyPercentage: 0 }, 0, 3],
    [{ MinHealthyPercentage: 100, MaxHealthyPercentage: 100 }, 3, 4],
    [{ MinHealthyPercentage: 100, MaxHealthyPercentage: 200 }, 3, 6],
  ])("with %j keeps %i to %i of 3 in service", async (Preferences, fewest, most) => {
    const web = await group();
    await web.call("startInstanceRefresh", { ...toVersion2, Preferences });
    expect((await web.read()).LaunchTemplate.Version).toBe("1");
    expect(await web.follow()).toEqual({ statuses: ["Pending", "InProgress", "Successful"], fewest, most });
    web.pass(1000);
    expect(await web.versions()).toEqual(["2", "2", "2"]);
    expect((await web.read()).LaunchTemplate.Version).toBe("2");
    expect(await web.refresh()).toMatchObject({ PercentageComplete: 100, InstancesToUpdate: 0 });
  });

  test.each([
    [true, 3],
    [false, 0],
  ])("with SkipMatching %s keeps %i matching instances", async (SkipMatching, kept) => {
    const web = await group();
    const before = (await web.instances()).map((each) => each.InstanceId);
    await web.call("startInstanceRefresh", { Preferences: { SkipMatching } });
    await web.follow();
    expect((await web.instances()).filter((each) => before.includes(each.InstanceId))).toHaveLength(kept);
  });

  test("one at a time; a cancelled one leaves the versions mixed", async () => {
    const web = await group();
    await web.call("updateAutoScalingGroup", { LaunchTemplate: template(2) });
    await web.call("startInstanceRefresh");
    await web.read();
    web.pass(300);
    await expect(web.call("startInstanceRefresh")).rejects.toMatchObject({ name: "InstanceRefreshInProgressFault" });
    await web.call("cancelInstanceRefresh");
    expect((await web.follow()).statuses).toEqual(["Cancelling", "Cancelled"]);
    expect(await web.versions()).toEqual(["1", "1", "2"]);
    await expect(web.call("cancelInstanceRefresh")).rejects.toMatchObject({
      name: "ActiveInstanceRefreshNotFoundFault",
    });
  });

  test.each([
    [false, ["Failed"]],
    [true, ["RollbackInProgress", "RollbackSuccessful"]],
  ])("bad-refresh with AutoRollback %s ends in %j, and the group looks well again", async (AutoRollback, ending) => {
    const web = await group({ Tags: [simulate("bad-refresh")] });
    await web.call("startInstanceRefresh", { ...toVersion2, Preferences: { AutoRollback } });
    expect((await web.follow()).statuses).toEqual(["Pending", "InProgress", ...ending]);
    expect((await web.refresh()).StatusReason).toMatch(/health checks/);
    web.pass(1000);
    expect(await web.versions()).toEqual(["1", "1", "1"]);
    expect(await web.states()).toEqual(["InService", "InService", "InService"]);
  });

  test.each([
    ["Wait", "Failed", "1"],
    ["Ignore", "Successful", "1"],
    ["Refresh", "Successful", "2"],
  ])("protected instances under %s end it as %s", async (ScaleInProtectedInstances, Status, version) => {
    const web = await group({ DesiredCapacity: 1, NewInstancesProtectedFromScaleIn: true });
    await web.call("startInstanceRefresh", { ...toVersion2, Preferences: { ScaleInProtectedInstances } });
    web.pass(60_000);
    expect(await web.refresh()).toMatchObject({ Status });
    expect(await web.versions()).toEqual([version]);
  });

  test("waits at a checkpoint, and bakes at the end", async () => {
    const web = await group({ DesiredCapacity: 2 });
    const Preferences = { CheckpointPercentages: [50, 100], CheckpointDelay: 600, BakeTime: 1000 };
    await web.call("startInstanceRefresh", { ...toVersion2, Preferences });
    web.pass(5000);
    expect(await web.refresh()).toMatchObject({ Status: "InProgress", PercentageComplete: 50 });
    web.pass(5000);
    expect(await web.refresh()).toMatchObject({ Status: "Baking", PercentageComplete: 100 });
    web.pass(10_000);
    expect(await web.refresh()).toMatchObject({ Status: "Successful" });
  });
});

describe("traffic", () => {
  test("a traffic source is also listed as a target group, and its targets follow the instances", async () => {
    const web = await group({ DesiredCapacity: 1, TrafficSources: [{ Identifier: targetGroup("web") }] }, 100);
    expect((await web.read()).TargetGroupARNs).toEqual([targetGroup("web")]);
    expect(await web.health("web")).toEqual([]);
    web.pass(400);
    expect(await web.health("web")).toEqual(["initial"]);
    web.pass(400);
    expect(await web.health("web")).toEqual(["healthy"]);
    await web.call("detachLoadBalancerTargetGroups", { TargetGroupARNs: [targetGroup("web")] });
    expect(await web.health("web")).toEqual([]);
  });

  test("targets of a target group with no listener are unused", async () => {
    const web = await group({ DesiredCapacity: 1, TargetGroupARNs: [targetGroup("spare")] });
    expect(await web.health("spare")).toEqual(["unused"]);
  });
});
