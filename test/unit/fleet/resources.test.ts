import { describe, expect, test, vi } from "vitest";
import { groupResources } from "../../../shared/kinds/auto-scaling-group/resources.ts";
import { groupSchema } from "../../../shared/kinds/auto-scaling-group/schema.ts";
import { loadBalancerResources } from "../../../shared/kinds/load-balancer/resources.ts";
import { networkResources } from "../../../shared/kinds/network/resources.ts";
import { securityGroupResources } from "../../../shared/kinds/security-group/resources.ts";
import { siblingsOf } from "../../../shared/spec/siblings.ts";
import { declare, read, settled } from "./fakes.ts";

describe("AutoScalingGroup", () => {
  const launchTemplate = { imageId: "ami-1", instanceType: "t3.micro" };
  const base = { kind: "AutoScalingGroup", minSize: 1, maxSize: 3, launchTemplate };
  const capacity = { cluster: { kind: "EcsCluster", capacityProviders: ["${it.arn}"] } };
  const existing = (inputs = {}) => ({ priors: { "": { id: "it-generated", inputs } } });
  const group = (change = {}, scope = {}) => declare(groupResources, { ...base, ...change }, scope);

  test("the defaults are safe, and Pulumi does not wait", async () => {
    const { args, parts } = await group({ waitForCapacityTimeout: "5m" });
    expect(await args("template")).toMatchObject({
      metadataOptions: { httpTokens: "required" },
      vpcSecurityGroupIds: ["security-group.id"],
    });
    expect(parts.filter((part) => part.includes("ingress"))).toEqual([]);
    expect(await args()).toMatchObject({
      vpcZoneIdentifiers: ["subnet-2", "subnet-1"],
      launchTemplate: { id: "template.id", version: "4" },
      instanceRefresh: { strategy: "Rolling", preferences: { skipMatching: true } },
      waitForCapacityTimeout: "0",
    });
  });

  test("a region with no default VPC is named as the cause", async () => {
    await expect(group({}, { replies: { DescribeVpcs: {} } })).rejects.toMatchObject({
      code: "Unresolved",
      message: expect.stringContaining("no default VPC"),
    });
  });

  test("a cluster's capacity joins it, and its desired capacity is set only at creation", async () => {
    const change = { desiredCapacity: 2, launchTemplate: { instanceType: "t3.micro" } };
    const { args } = await group(change, { others: capacity });
    expect(await args("template")).toMatchObject({
      imageId: "ami-resolved",
      iamInstanceProfile: { arn: "instance-profile.arn" },
    });
    expect(atob((await args("template")).userData)).toContain("\nECS_CLUSTER=cluster-generated\n");
    expect(await args()).toMatchObject({ desiredCapacity: 2, tags: [{ key: "AmazonECSManaged" }] });
    expect((await (await group(change, { others: capacity, ...existing() })).args()).desiredCapacity).toBeUndefined();
  });

  test("a cluster's capacity keeps what the spec gives it", async () => {
    const own = { ...launchTemplate, userData: "héllo", iamInstanceProfile: "mine" };
    const { args, parts } = await group({ launchTemplate: own }, { others: capacity });
    expect(await args("template")).toMatchObject({
      imageId: "ami-1",
      userData: "aMOpbGxv",
      iamInstanceProfile: { name: "mine" },
    });
    expect(parts).not.toContain("instance-role");
  });

  test.each([
    [{ imageId: "ami-1" }, []],
    [{ imageId: "/images/web" }, ["/images/web"]],
    [{ imageId: "resolve:ssm:/images/web" }, ["/images/web"]],
    [{}, ["/aws/service/ecs/optimized-ami/amazon-linux-2023/recommended/image_id"]],
    [{ instanceType: "t4g.small" }, ["/aws/service/ecs/optimized-ami/amazon-linux-2023/arm64/recommended/image_id"]],
  ])("the parameters that %j needs", (change, ids) => {
    const { spec } = read({ it: { ...base, launchTemplate: { instanceType: "t3.micro", ...change } }, ...capacity });
    expect(groupSchema.externals(spec.resources.it.spec, siblingsOf(spec, "it"))).toMatchObject(
      ids.map((id) => ({ type: "parameter", id })),
    );
  });

  test("a parameter that holds something else is refused without showing it", async () => {
    const refused = group({ launchTemplate: { ...launchTemplate, imageId: "/oops" } }, { resolved: () => "hunter2" });
    await expect(refused).rejects.toThrow(
      "The parameter /oops, which gives it its image, does not hold an image id (ami-…).",
    );
  });

  test("earlier content is attached by its earlier version", async () => {
    const { description } = await (await group()).args("template");
    const LaunchTemplateVersions = [description, "other", description].map((VersionDescription, index) => ({
      VersionDescription,
      VersionNumber: 3 - index,
    }));
    const { built } = await group({}, { replies: { DescribeLaunchTemplateVersions: { LaunchTemplateVersions } } });
    expect((await settled(built.check)).templates).toEqual([{ id: "template.id", version: "1" }]);
  });

  test.each([
    [{ minElbCapacity: 1 }, true, { count: 1, exact: false }],
    [{ minElbCapacity: 1 }, false, undefined],
    [{ minElbCapacity: 1, waitForElbCapacity: 2 }, true, { count: 2, exact: true }],
    [{ waitForElbCapacity: 2 }, false, { count: 2, exact: true }],
  ])("%j where isNew is %s", async (change, isNew, wanted) => {
    const { built } = await group({ loadBalancers: ["old"], ...change }, { isNew, ...existing() });
    expect((await settled(built.check)).elbCapacity).toEqual(wanted);
  });

  test.each([
    ["0", 0, true],
    ["0s", 0, true],
    ["1h1m30s", 3690, false],
    [undefined, undefined, false],
  ])("waitForCapacityTimeout %s", async (waitForCapacityTimeout, seconds, unchecked) => {
    const { built } = await group({ waitForCapacityTimeout });
    expect([(await settled(built.check)).capacityTimeoutSeconds, built.unchecked]).toEqual([seconds, unchecked]);
  });

  test("what the spec no longer attaches is detached, and others' attachments are not", async () => {
    const { targetGroupArns, loadBalancers } = await (await group({}, existing({ targetGroupArns: ["arn:a"] }))).args();
    expect([targetGroupArns, loadBalancers]).toEqual([[], undefined]);
  });

  test("a mixed policy spells out what the provider would otherwise leave as it is", async () => {
    const mixedInstancesPolicy = { launchTemplate: { launchTemplateSpecification: launchTemplate } };
    expect(
      (await (await group({ launchTemplate: undefined, mixedInstancesPolicy })).args()).mixedInstancesPolicy,
    ).toMatchObject({
      launchTemplate: { overrides: [{ instanceType: "t3.micro" }] },
      instancesDistribution: {
        onDemandBaseCapacity: 0,
        onDemandPercentageAboveBaseCapacity: 100,
        spotInstancePools: 0,
      },
    });
  });

  test.each([
    [
      [{ instanceType: "m7i.large" }, { instanceType: "c7i.large" }],
      ["m7i.large", "c7i.large"],
    ],
    [[{ instanceRequirements: { vcpuCount: { min: 2 }, memoryMib: { min: 1024 } } }], []],
  ])("the overrides %j are checked as the types %j", async (overrides, types) => {
    const mixedInstancesPolicy = { launchTemplate: { launchTemplateSpecification: launchTemplate, overrides } };
    const { built } = await group({ launchTemplate: undefined, mixedInstancesPolicy });
    expect((await settled(built.check)).instanceTypes).toEqual(types);
  });

  test("a VPC Lattice group that the provider cannot detach is reported", async () => {
    const note = vi.fn();
    await group({}, { note, ...existing({ trafficSources: [{ identifier: "arn:a", type: "vpc-lattice" }] }) });
    expect(note).toHaveBeenCalledWith(expect.stringContaining("by hand"));
  });
});

describe("SecurityGroup", () => {
  const secured = (change, scope = {}) => declare(securityGroupResources, { kind: "SecurityGroup", ...change }, scope);

  test("a rule is known by its content, however it is written", async () => {
    const one = await secured({
      ingress: [{ protocol: 6, fromPort: 80, cidrBlocks: ["2001:DB8:0::/32"], self: true }],
    });
    const other = await secured({
      ingress: [
        { fromPort: 22, cidrBlocks: ["10.0.0.0/8"] },
        { fromPort: 80, toPort: 80, self: true },
        { protocol: "TCP", fromPort: 80, ipv6CidrBlocks: ["2001:db8::/32"], self: true },
      ],
    });
    expect(one.parts).toEqual(["", "ingress_tcp_80_80_2001~db8~~/32", "ingress_tcp_80_80_self", "egress_-1_0.0.0.0/0"]);
    expect(other.parts.toSorted()).toEqual([...one.parts, "ingress_tcp_22_22_10.0.0.0/8"].toSorted());
    expect(await one.args("ingress_tcp_80_80_self")).toMatchObject({ referencedSecurityGroupId: ".id" });
  });

  test("an empty egress list lets nothing out", async () => {
    expect((await secured({ egress: [] })).parts).toEqual([""]);
  });

  test.each([
    ["AWS's default rule is revoked", undefined, []],
    ["the spec's equal rule is not", "Managed by Landfall", undefined],
  ])("after an adoption, %s", async (_title, Description, egress) => {
    const SecurityGroupRules = [{ IsEgress: true, IpProtocol: "-1", CidrIpv4: "0.0.0.0/0", Description }];
    const { args } = await secured(
      {},
      { priors: { "": { id: "sg-1" } }, replies: { DescribeSecurityGroupRules: { SecurityGroupRules } } },
    );
    expect((await args()).egress).toEqual(egress);
  });
});

describe("Network", () => {
  const offered = (...letters) => ({
    DescribeAvailabilityZones: { AvailabilityZones: letters.map((letter) => ({ ZoneName: `eu-west-1${letter}` })) },
  });
  const network = (change, scope = {}) =>
    declare(networkResources, { kind: "Network", ...change }, { replies: offered("c", "b", "a"), ...scope });

  test("adding a zone leaves every part as it is, even where AWS has opened another zone", async () => {
    const before = await network({}, { replies: offered("c", "b") });
    const priors = {
      "public-0": { outputs: await before.args("public-0") },
      "private-1": { outputs: await before.args("private-1") },
    };
    const after = await network({ numberOfAvailabilityZones: 3 }, { priors });
    for (const part of before.parts) expect(await after.args(part)).toEqual(await before.args(part));
    expect(await after.args("public-2")).toMatchObject({ availabilityZone: "eu-west-1a", cidrBlock: "10.0.32.0/20" });
    expect(await after.args("private-2")).toMatchObject({ cidrBlock: "10.0.160.0/20", mapPublicIpOnLaunch: false });
  });

  test.each([
    ["None", []],
    ["Single", ["nat-0.id", "nat-0.id"]],
    ["OnePerAz", ["nat-0.id", "nat-1.id"]],
  ])("natGateways %s", async (natGateways, targets) => {
    const { parts, args } = await network({ natGateways });
    const routes = await Promise.all(parts.filter((part) => /^private.*route$/.test(part)).map((part) => args(part)));
    expect(routes.map((route) => route.natGatewayId)).toEqual(targets);
  });

  test("more zones than the region has", async () => {
    await expect(network({ numberOfAvailabilityZones: 4 })).rejects.toThrow("the region offers only 3");
  });
});

describe("LoadBalancer", () => {
  const spec = {
    kind: "LoadBalancer",
    subnets: ["subnet-1", "subnet-2"],
    targetGroups: { web: {} },
    listeners: {
      plain: { redirect: { protocol: "HTTPS" } },
      secure: { certificateArn: "arn:cert", targetGroup: "web" },
    },
  };

  test("defaults follow from the rest", async () => {
    const { args, options } = await declare(loadBalancerResources, spec);
    expect(await args()).toMatchObject({ securityGroups: ["security-group.id"] });
    expect(await args("targets-web")).toMatchObject({ protocol: "HTTP", port: 80, vpcId: "vpc-own" });
    expect(await args("listener-80")).toMatchObject({
      defaultActions: [{ redirect: { port: "443", statusCode: "HTTP_301" } }],
    });
    expect(await args("listener-443")).toMatchObject({
      protocol: "HTTPS",
      sslPolicy: expect.stringContaining("TLS13"),
    });
    expect(options("targets-web").replacedWith).toEqual({ balancerName: "it-generated" });
  });

  test("a target group's ARN is withheld until its listener exists", async () => {
    const listener = Promise.withResolvers();
    const { built } = await declare(loadBalancerResources, spec, { urns: { "listener-443": listener.promise } });
    const arn = settled(built.attributes.targetGroups.web.arn);
    expect(await Promise.race([arn, new Promise((resolve) => setImmediate(resolve, "withheld"))])).toBe("withheld");
    listener.resolve("urn");
    expect(await arn).toBe("targets-web.arn");
  });
});
