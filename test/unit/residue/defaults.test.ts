import * as pulumi from "@pulumi/pulumi";
import { describe, expect, test } from "vitest";
import { withoutResidue } from "../../../functions/apply/engine/program/residue.ts";
import { groupResources } from "../../../shared/kinds/auto-scaling-group/resources.ts";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { declare, fakeAws, settled } from "../fleet/fakes.ts";

const BALANCER = "aws:lb/loadBalancer:LoadBalancer";
const TARGET_GROUP = "aws:lb/targetGroup:TargetGroup";
const SERVICE = "aws:ecs/service:Service";
const TASK = "aws:ecs/taskDefinition:TaskDefinition";
const GROUP = "aws:autoscaling/group:Group";
const TEMPLATE = "aws:ec2/launchTemplate:LaunchTemplate";
const EKS = "aws:eks/cluster:Cluster";
const NODE_GROUP = "aws:eks/nodeGroup:NodeGroup";

/** What is sent and said for `inputs`. `had` is what the stored resource was given, and `has` what else it reads as. */
async function pass(token, inputs, had, has = {}) {
  const named = { [TYPES[token].naming?.field ?? "name"]: "same" };
  const notes = [];
  const scope = {
    prior: () => had && { id: "id", inputs: { ...named, ...had }, outputs: { ...named, ...had, ...has } },
    note: (text) => notes.push(text),
    aws: fakeAws({}),
  };
  const sent = withoutResidue({ token, logicalName: "it" }, { ...named, ...inputs }, scope, { types: TYPES });
  return { sent: await settled(sent), notes };
}

describe("a default", () => {
  const group = { protocol: "HTTP", targetType: "ip" };

  test("is sent only to a resource that has something else", async () => {
    const algorithm = async (had) => (await pass(TARGET_GROUP, group, had)).sent.loadBalancingAlgorithmType;
    expect(await algorithm({ loadBalancingAlgorithmType: "weighted_random" })).toBe("round_robin");
    expect(await algorithm({ loadBalancingAlgorithmType: "round_robin" })).toBeUndefined();
    expect(await algorithm(undefined)).toBeUndefined();
  });

  test("is sent again while AWS reports it, where the provider would see its absence as a change", async () => {
    const policy = async (warmPool) =>
      (await pass(GROUP, { warmPool: {} }, { warmPool })).sent.warmPool.instanceReusePolicy;
    expect(await policy({ instanceReusePolicy: { reuseOnScaleIn: true } })).toEqual({ reuseOnScaleIn: false });
    expect(await policy({ instanceReusePolicy: { reuseOnScaleIn: false } })).toEqual({ reuseOnScaleIn: false });
    expect(await policy({ instanceReusePolicy: null })).toBeUndefined();
  });

  test("gives way to a value that is not known yet", async () => {
    const healthCheck = pulumi.output({ path: "/own" });
    const { sent } = await pass(TARGET_GROUP, { ...group, healthCheck }, { healthCheck: { path: "/old" } });
    expect(sent.healthCheck).toEqual({ path: "/own" });
  });

  test("that would restart tasks is sent only as the spec drops the field", async () => {
    const had = { networkMode: "host", enableFaultInjection: true };
    expect((await pass(TASK, {}, had)).sent).toMatchObject({ networkMode: "bridge", enableFaultInjection: false });
    expect((await pass(TASK, {}, {}, had)).sent).toEqual({ family: "same" });
  });

  test.each([
    ["DISABLED", { deploymentMaximumPercent: 100 }],
    ["DISABLED", { orderedPlacementStrategies: [{ type: "binpack", field: "cpu" }] }],
    ["DISABLED", { placementConstraints: [{ expression: "attribute:ecs.availability-zone == a" }] }],
    ["ENABLED", { orderedPlacementStrategies: [{ type: "spread", field: "attribute:ecs.availability-zone" }] }],
  ])("of zone rebalancing is %s with %j", async (wanted, inputs) => {
    const has = { availabilityZoneRebalancing: wanted === "ENABLED" ? "DISABLED" : "ENABLED" };
    const { sent } = await pass(SERVICE, { deploymentController: { type: "ECS" }, ...inputs }, {}, has);
    expect(sent.availabilityZoneRebalancing).toBe(wanted);
  });
});

describe("what cannot be undone", () => {
  const network = { loadBalancerType: "network" };
  const volume = (ebs) => ({ blockDeviceMappings: [{ ebs }] });
  const connect = (fields) => ({ serviceConnectConfiguration: { enabled: true, ...fields } });
  const windows = { runtimePlatform: { operatingSystemFamily: "WINDOWS_SERVER_2022_CORE" } };

  test.each([
    ["secondaryIpsAutoAssignedPerSubnet", BALANCER, network, { secondaryIpsAutoAssignedPerSubnet: 2 }],
    ["subnetMappings.0.allocationId", BALANCER, network, { subnetMappings: [{ allocationId: "eipalloc-1" }] }],
    ["protocolVersion", TARGET_GROUP, { protocol: "HTTP" }, { protocolVersion: "HTTP2" }],
    ["serviceConnectConfiguration.namespace", SERVICE, connect(), connect({ namespace: "own" })],
    ["vpcZoneIdentifiers", "aws:autoscaling/group:Group", {}, { vpcZoneIdentifiers: ["subnet-1"] }],
    ["networkMode", TASK, windows, { networkMode: "awsvpc" }],
    ["version", EKS, {}, { version: "1.33" }],
    ["computeConfig.enabled", EKS, {}, { computeConfig: { enabled: true } }],
    [
      "kubernetesNetworkConfig.serviceIpv4Cidr",
      EKS,
      {},
      { kubernetesNetworkConfig: { serviceIpv4Cidr: "10.9.0.0/16" } },
    ],
    ["capacityType", NODE_GROUP, {}, { capacityType: "SPOT" }],
    ["releaseVersion", NODE_GROUP, {}, { releaseVersion: "1.33.0-20260101" }],
    ["userName", "aws:eks/accessEntry:AccessEntry", {}, { userName: "ops" }],
    ["blockDeviceMappings.0.ebs.iops", TEMPLATE, volume({ volumeSize: 20 }), volume({ volumeSize: 20, iops: 200 })],
  ])("is said, and nothing is sent for it: %s", async (path, token, inputs, had) => {
    const { sent, notes } = await pass(token, inputs, had);
    expect(notes).toEqual([expect.stringContaining(`it keeps its earlier ${path}, which the spec leaves out: `)]);
    expect(sent).toEqual((await pass(token, inputs, undefined)).sent);
    expect((await pass(token, inputs, inputs)).notes).toEqual([]);
  });

  test("is not said of a resource that is replaced", async () => {
    const { notes } = await pass(TARGET_GROUP, { name: "other", protocol: "HTTP" }, { protocolVersion: "HTTP2" });
    expect(notes).toEqual([]);
  });

  test("includes a group's first hooks, for as long as it has them", async () => {
    const notesWith = async (LifecycleHooks) => {
      const notes = [];
      const outputs = { initialLifecycleHooks: [{ name: "drain" }] };
      await declare(
        groupResources,
        { kind: "AutoScalingGroup", minSize: 1, maxSize: 1, launchTemplate: { name: "own", version: 1 } },
        {
          priors: { "": { id: "it-generated", inputs: {}, outputs } },
          replies: { DescribeLifecycleHooks: { LifecycleHooks } },
          note: (text) => notes.push(text),
        },
      );
      return notes;
    };
    expect(await notesWith([{ LifecycleHookName: "drain" }])).toEqual([expect.stringContaining("hooks drain")]);
    expect(await notesWith([])).toEqual([]);
  });
});
