import { describe, expect, test } from "vitest";
import { GROUP, LAUNCH_TEMPLATE } from "../../../shared/kinds/auto-scaling-group/look-ups.ts";
import { addon, vpcCni } from "../../../shared/kinds/eks-cluster/fields/addons.ts";
import { clusterFields } from "../../../shared/kinds/eks-cluster/fields/cluster.ts";
import { managedGroup, selfManagedGroup } from "../../../shared/kinds/eks-cluster/fields/node-groups.ts";
import { ADDON, FARGATE_PROFILE, NODE_GROUP } from "../../../shared/kinds/eks-cluster/look-ups.ts";
import { eksClusterSchema } from "../../../shared/kinds/eks-cluster/schema.ts";
import { role } from "./account.ts";
import { build } from "./build.ts";

const CLUSTER = "eks:index:Cluster";
const SELF_MANAGED = "eks:index:NodeGroupV2";
const MANAGED = "eks:index:ManagedNodeGroup";
const OVERWRITE = { resolveConflictsOnCreate: "OVERWRITE", resolveConflictsOnUpdate: "OVERWRITE" };
const ADDON_VERSION = "v1.33.0-eksbuild.1";
const PRIVATE = ["subnet-a2", "subnet-b2"];
const IMAGE = expect.stringMatching(/^ami-[0-9a-f]{17}$/);

const BASE = { version: "1.33", privateSubnetIds: PRIVATE, skipDefaultNodeGroup: true };
const BASE_SENT = {
  version: "1.33",
  vpcId: "vpc-1",
  privateSubnetIds: PRIVATE,
  ipFamily: "ipv4",
  authenticationMode: "API",
  accessEntries: {},
  providerCredentialOpts: { roleArn: role("deploy") },
  skipDefaultNodeGroup: true,
  skipDefaultSecurityGroups: false,
  createInstanceRole: false,
  useDefaultVpcCni: false,
  vpcCniOptions: { ...OVERWRITE, addonVersion: ADDON_VERSION },
  kubeProxyAddonOptions: { ...OVERWRITE, enabled: true, version: ADDON_VERSION },
  corednsAddonOptions: { ...OVERWRITE, enabled: false },
};
const NODES_ENTRY = { nodes: { principalArn: role("it.nodes"), type: "EC2_LINUX" } };
const GROUP_SENT = {
  amiId: IMAGE,
  operatingSystem: "AL2023",
  instanceProfileName: "it.nodes",
  nodeSubnetIds: PRIVATE,
  nodeAssociatePublicIpAddress: false,
  autoScalingGroupTags: {},
};

const cluster = (fields, options) => build("EksCluster", { ...BASE, ...fields }, options);

/** Each case is a title, the fields that arrive as they are, the other fields, and what is sent for those. */
function table(cases, schema, base, send, coveredElsewhere = []) {
  test.each(cases)("%s", async (_, same, written = {}, sent = {}) => {
    expect(await send({ ...same, ...written })).toEqual({ ...base, ...same, ...sent });
  });
  test("every field has a case", () => {
    const covered = cases.flatMap(([, same, written]) => Object.keys({ ...same, ...written }));
    expect(Object.keys(schema.shape).filter((field) => ![...covered, ...coveredElsewhere].includes(field))).toEqual([]);
  });
}

describe("eks.Cluster", () => {
  const short = {
    instanceType: "m7i.large",
    minSize: 2,
    maxSize: 5,
    desiredCapacity: 3,
    nodeSubnetIds: ["subnet-a2"],
    nodeAssociatePublicIpAddress: true,
    nodePublicKey: "ssh-ed25519 AAAA",
    nodeRootVolumeSize: 80,
    nodeRootVolumeEncrypted: true,
    nodeUserData: "echo ${HOME}",
  };
  const policy = {
    policyArn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy",
    accessScope: { type: "namespace", namespaces: ["shop"] },
  };
  const viewer = {
    principalArn: role("viewer"),
    type: "STANDARD",
    username: "v",
    kubernetesGroups: ["g"],
    tags: { a: "b" },
  };
  const profile = {
    podExecutionRoleArn: role("pods"),
    subnetIds: ["subnet-a2"],
    selectors: [{ namespace: "shop", labels: { a: "b" } }],
  };
  const kubeProxy = {
    enabled: true,
    version: "v1.33.1-eksbuild.2",
    configurationValues: { mode: "ipvs" },
    resolveConflictsOnCreate: "NONE",
    resolveConflictsOnUpdate: "PRESERVE",
  };
  const autoMode = {
    enabled: true,
    createNodeRole: false,
    computeConfig: { nodePools: ["system"], nodeRoleArn: role("auto") },
  };

  table(
    [
      [
        "plain settings",
        {
          ...BASE,
          name: "shop",
          vpcId: "vpc-1",
          publicSubnetIds: ["subnet-a1", "subnet-b1"],
          endpointPrivateAccess: true,
          publicAccessCidrs: ["203.0.113.0/24"],
          kubernetesServiceIpAddressRange: "10.100.0.0/16",
          bootstrapSelfManagedAddons: false,
          enabledClusterLogTypes: ["api", "audit"],
          encryptionConfigKeyArn: "arn:aws:kms:us-east-1:123456789012:key/1",
          deletionProtection: true,
          upgradePolicy: { supportType: "STANDARD" },
          kubeProxyAddonOptions: kubeProxy,
          tags: { team: "shop" },
          clusterTags: { a: "1" },
          clusterSecurityGroupTags: { b: "2" },
          nodeSecurityGroupTags: { c: "3" },
        },
      ],
      [
        "IPv6 behind a private endpoint",
        { ipFamily: "ipv6", endpointPublicAccess: false, endpointPrivateAccess: true, skipDefaultSecurityGroups: true },
      ],
      ["a public endpoint is left unsaid, so the plugin does not poll it", {}, { endpointPublicAccess: true }],
      [
        "subnets are sorted by their routes",
        {},
        { privateSubnetIds: undefined, subnetIds: ["subnet-a1", ...PRIVATE] },
        { publicSubnetIds: ["subnet-a1"] },
      ],
      [
        "existing resources arrive as objects",
        {},
        { serviceRole: role("path/plane"), clusterSecurityGroup: "sg-1" },
        { serviceRole: "resource it.service-role", clusterSecurityGroup: "resource it.control-plane" },
      ],
      [
        "entries are named after their principals",
        {},
        { accessEntries: { any: { ...viewer, accessPolicies: { key: policy } } } },
        { accessEntries: { "viewer-8a51feda": { ...viewer, accessPolicies: { AmazonEKSViewPolicy: policy } } } },
      ],
      [
        "the ConfigMap",
        {
          authenticationMode: "CONFIG_MAP",
          roleMappings: [{ roleArn: role("ops"), username: "ops", groups: ["system:masters"] }],
          userMappings: [{ userArn: "arn:aws:iam::123456789012:user/kim", username: "kim", groups: [] }],
        },
        { instanceRoles: [role("own-nodes")], createInstanceRole: true },
        {
          accessEntries: undefined,
          enableConfigMapMutable: true,
          instanceRoles: ["resource it.nodes", "resource it.own-nodes-6be5ba0b"],
        },
      ],
      [
        "the default group, in short",
        { skipDefaultNodeGroup: false },
        { ...short, gpu: true },
        { accessEntries: NODES_ENTRY, nodeGroupOptions: { ...GROUP_SENT, ...short } },
      ],
      [
        "the default group with an image and a profile of its own",
        { skipDefaultNodeGroup: false },
        { nodeAmiId: "ami-1", instanceProfileName: "own-profile" },
        {
          accessEntries: { "own-nodes-6be5ba0b": { principalArn: role("own-nodes"), type: "EC2_LINUX" } },
          nodeGroupOptions: { ...GROUP_SENT, amiId: "ami-1", instanceProfileName: "own-profile" },
        },
      ],
      [
        "the default group, in full, with an existing role",
        { skipDefaultNodeGroup: false },
        { nodeGroupOptions: { spotPrice: "0.05" }, instanceRole: role("own-nodes") },
        {
          accessEntries: { "own-nodes-6be5ba0b": { principalArn: role("own-nodes"), type: "EC2_LINUX" } },
          nodeGroupOptions: { ...GROUP_SENT, spotPrice: "0.05" },
        },
      ],
      [
        "in the default VPC, nodes are public and the zone without EKS is left out",
        { skipDefaultNodeGroup: false, privateSubnetIds: undefined },
        {},
        {
          vpcId: "vpc-default",
          publicSubnetIds: ["subnet-da", "subnet-db"],
          accessEntries: NODES_ENTRY,
          nodeGroupOptions: {
            ...GROUP_SENT,
            nodeSubnetIds: ["subnet-da", "subnet-db"],
            nodeAssociatePublicIpAddress: true,
          },
        },
      ],
      ["a Fargate profile", { fargate: profile }],
      ["Fargate in short", {}, { fargate: true }, { fargate: { subnetIds: PRIVATE } }],
      [
        "Auto Mode",
        { autoMode },
        { serviceRole: role("plane") },
        {
          serviceRole: "resource it.service-role",
          skipDefaultSecurityGroups: true,
          useDefaultVpcCni: true,
          vpcCniOptions: undefined,
          kubeProxyAddonOptions: { ...OVERWRITE, enabled: false },
        },
      ],
      ["the CNI as EKS installs it", { useDefaultVpcCni: true }, {}, { vpcCniOptions: undefined }],
      ["OIDC is not left to the plugin", {}, { createOidcProvider: true }],
    ],
    clusterFields,
    BASE_SENT,
    async (fields) => (await cluster(fields)).sent(CLUSTER, "it"),
    ["nodeGroups", "managedNodeGroups", "vpcCniOptions", "corednsAddonOptions", "addons"],
  );

  test.each([
    [{ accessEntries: { me: { principalArn: role("deploy") } } }, "has an entry already"],
    [{ nodeGroups: { web: { instanceProfileName: "gone" } } }, "instance profile gone does not exist"],
    [
      { privateSubnetIds: undefined, subnetIds: ["subnet-a1", "subnet-b1"], fargate: true },
      "every subnet of it is public",
    ],
    [{ addons: { "metric-server": {} } }, "no add-on metric-server for Kubernetes 1.33"],
    [
      { version: "1.31", nodeGroups: { web: { version: "1.28" } } },
      "no AL2023_x86_64_STANDARD image for Kubernetes 1.28",
    ],
  ])("refuses %j", async (fields, words) => {
    await expect(cluster(fields)).rejects.toThrow(words);
  });
});

describe("the VPC CNI", () => {
  table(
    [
      [
        "plain settings",
        {
          addonVersion: "v1.19.2-eksbuild.1",
          configurationValues: { env: { A: "b" } },
          resolveConflictsOnCreate: "NONE",
          resolveConflictsOnUpdate: "PRESERVE",
          serviceAccountRoleArn: role("cni"),
          warmEniTarget: 0,
          warmIpTarget: 5,
          warmPrefixTarget: 1,
          enablePrefixDelegation: true,
          enablePodEni: true,
          enableNetworkPolicy: true,
          eniMtu: 1500,
          eniConfigLabelDef: "topology.kubernetes.io/zone",
          cniCustomNetworkCfg: true,
          externalSnat: true,
          cniConfigureRpfilter: true,
          disableTcpEarlyDemux: true,
          nodePortSupport: true,
          vethPrefix: "veth",
          logLevel: "INFO",
          logFile: "stdout",
          securityContextPrivileged: true,
        },
      ],
      [
        "an option that the plugin would undo",
        { cniExternalSnat: true },
        { customNetworkConfig: true },
        { cniCustomNetworkCfg: true },
      ],
    ],
    vpcCni,
    BASE_SENT.vpcCniOptions,
    async (vpcCniOptions) => (await cluster({ vpcCniOptions })).sent(CLUSTER, "it").vpcCniOptions,
  );
});

describe("eks.NodeGroupV2", () => {
  table(
    [
      [
        "plain settings",
        {
          instanceType: "c7i.large",
          minSize: 0,
          maxSize: 9,
          desiredCapacity: 0,
          ignoreScalingChanges: true,
          minRefreshPercentage: 90,
          spotPrice: "0.1",
          labels: { "example.com/team": "shop" },
          taints: { dedicated: { value: "shop", effect: "NoSchedule" } },
          kubeletExtraArgs: "--max-pods=50",
          nodeadmExtraOptions: [{ content: "#!/bin/sh", contentType: "text/x-shellscript" }],
          nodeUserData: "echo hello",
          instanceProfileName: "own-profile",
          nodeSubnetIds: ["subnet-b2"],
          nodeAssociatePublicIpAddress: true,
          nodeSecurityGroupId: "sg-1",
          clusterIngressRuleId: "sgr-1",
          keyName: "ops",
          nodeRootVolumeSize: 50,
          nodeRootVolumeType: "gp3",
          nodeRootVolumeThroughput: 250,
          nodeRootVolumeEncrypted: true,
          nodeRootVolumeDeleteOnTermination: false,
          enableDetailedMonitoring: true,
          autoScalingGroupTags: { a: "b" },
          launchTemplateTagSpecifications: [{ resourceType: "volume", tags: { c: "d" } }],
        },
      ],
      [
        "AL2",
        {
          operatingSystem: "AL2",
          bootstrapExtraArgs: "--x",
          nodePublicKey: "ssh-ed25519 A",
          nodeRootVolumeType: "io1",
          nodeRootVolumeIops: 500,
        },
        { version: "1.32" },
      ],
      [
        "Bottlerocket",
        { bottlerocketSettings: { settings: { motd: "hi" } } },
        { amiType: "BOTTLEROCKET_x86_64_NVIDIA", gpu: true },
        { operatingSystem: "Bottlerocket" },
      ],
      [
        "an image of its own",
        { amiId: "ami-1", nodeUserDataOverride: "#!/bin/sh" },
        { extraNodeSecurityGroups: ["sg-2"] },
        { extraNodeSecurityGroups: ["resource it.web-extraSecurityGroup-0"] },
      ],
    ],
    selfManagedGroup,
    { ...GROUP_SENT, cluster: "resource it", nodeSecurityGroupId: "sg-nodes", clusterIngressRuleId: "sgr-nodes" },
    async (web) => (await cluster({ nodeGroups: { web } })).sent(SELF_MANAGED, "it.web"),
  );

  test.each([
    [{ nodeGroups: { web: { amiId: "ami-7e4d02" } } }, "it.web"],
    [{ skipDefaultNodeGroup: false, nodeAmiId: "ami-7e4d02" }, "it"],
  ])("refuses another owner's image, which the plugin would not find: %j", async (fields, group) => {
    await expect(cluster(fields)).rejects.toMatchObject({
      code: "Unresolved",
      message: expect.stringContaining(`nodes of ${group} need an image that this account or Amazon owns`),
    });
  });

  test.each([
    [{ instanceType: "m7g.large" }, "1.33/AL2023_ARM_64_STANDARD"],
    [{ instanceType: "g4dn.xlarge", gpu: true }, "1.33/AL2023_x86_64_NVIDIA"],
    [{ instanceType: "a1.large", operatingSystem: "Bottlerocket", version: "1.32" }, "1.32/BOTTLEROCKET_ARM_64"],
  ])("chooses the image for %j", async (web, question) => {
    const built = await cluster({ nodeGroups: { web } });
    const { tags } = await built.child([SELF_MANAGED, "it.web"], LAUNCH_TEMPLATE, "it.web-launchTemplate", {});
    expect(tags["landfall:chosen"]).toBe(`${question}=${built.sent(SELF_MANAGED, "it.web").amiId}`);
  });

  test.each([
    [CLUSTER, "it"],
    [SELF_MANAGED, "it.web"],
  ])("%s does not wait for capacity", async (type, name) => {
    const built = await cluster({ skipDefaultNodeGroup: false, nodeGroups: { web: {} } });
    const tags = [
      { key: "Name", value: "mine" },
      { key: "Name", value: "the plugin's" },
    ];
    const group = await built.child([type, name], GROUP, name, { tags });
    expect(group.waitForCapacityTimeout).toBe("0");
    expect(group.tags.filter(({ key }) => key === "Name")).toEqual([tags[0]]);
  });
});

describe("eks.ManagedNodeGroup", () => {
  const ownImage = { amiId: IMAGE, amiType: undefined, version: undefined };
  table(
    [
      [
        "plain settings",
        {
          nodeGroupName: "web",
          instanceTypes: ["m7i.large", "m6i.large"],
          capacityType: "SPOT",
          diskSize: 50,
          scalingConfig: { minSize: 0, maxSize: 9, desiredSize: 3 },
          ignoreScalingChanges: true,
          amiType: "BOTTLEROCKET_x86_64",
          version: "1.32",
          releaseVersion: "1.40.0-abc",
          forceUpdateVersion: true,
          labels: { team: "shop" },
          taints: [{ key: "dedicated", value: "shop", effect: "NO_SCHEDULE" }],
          nodeRoleArn: role("own-nodes"),
          subnetIds: ["subnet-a2"],
          remoteAccess: { ec2SshKey: "ops", sourceSecurityGroupIds: ["sg-1"] },
          tags: { a: "b" },
        },
      ],
      ["gpu alone takes effect", {}, { gpu: true, nodeGroupNamePrefix: "web-" }, { amiType: "AL2023_x86_64_NVIDIA" }],
      [
        "ARM types get an ARM image",
        { instanceTypes: ["m7g.large"] },
        { operatingSystem: "Bottlerocket" },
        { amiType: "BOTTLEROCKET_ARM_64" },
      ],
      [
        "a template of the user's decides the image",
        { launchTemplate: { name: "own", version: "3" } },
        {},
        { amiType: undefined, version: undefined },
      ],
      [
        "a made template without an image",
        { enableIMDSv2: true, enableEfaSupport: true, placementGroupAvailabilityZone: "us-east-1a" },
      ],
      [
        "custom boot settings fix the image",
        { kubeletExtraArgs: "--x", nodeadmExtraOptions: [{ content: "a", contentType: "text/x-shellscript" }] },
        {},
        { ...ownImage, operatingSystem: "AL2023" },
      ],
      ["the same on AL2", { bootstrapExtraArgs: "--x", operatingSystem: "AL2" }, { version: "1.32" }, ownImage],
      [
        "the same on Bottlerocket",
        { bottlerocketSettings: { a: 1 } },
        { amiType: "BOTTLEROCKET_x86_64" },
        { ...ownImage, operatingSystem: "Bottlerocket" },
      ],
      [
        "an image of its own",
        { userData: "#!/bin/sh" },
        { amiId: "ami-1" },
        { ...ownImage, amiId: "ami-1", operatingSystem: "AL2023" },
      ],
    ],
    managedGroup,
    {
      cluster: "resource it",
      amiType: "AL2023_x86_64_STANDARD",
      version: "1.33",
      nodeRoleArn: role("it.managed-nodes"),
      subnetIds: PRIVATE,
      scalingConfig: { minSize: 1, maxSize: 2, desiredSize: 2 },
      tags: {},
    },
    async (web) =>
      (await cluster({ publicSubnetIds: ["subnet-a1"], managedNodeGroups: { web } })).sent(MANAGED, "it.web"),
  );

  test("a prefixed name is the same in every pass, and new when the group is replaced", async () => {
    const built = await cluster({ managedNodeGroups: { web: { nodeGroupNamePrefix: "web-" } } });
    const nameFor = async (diskSize) =>
      (await built.child([MANAGED, "it.web"], NODE_GROUP, "it.web", { diskSize })).nodeGroupName;
    expect(await nameFor(20)).toMatch(/^web-\w{8}$/);
    expect(await nameFor(20)).toBe(await nameFor(20));
    expect(await nameFor(20)).not.toBe(await nameFor(30));
  });
});

describe("what Landfall declares beside the plugin", () => {
  const owned = (name) => ({ "landfall:install": "test", "landfall:stack": "eks", "landfall:resource": name });
  const podIdentityAssociations = [{ serviceAccount: "sa", roleArn: role("pods") }];
  table(
    [
      [
        "an add-on",
        {
          addonVersion: "v2.0.0-eksbuild.1",
          resolveConflictsOnCreate: "NONE",
          resolveConflictsOnUpdate: "PRESERVE",
          serviceAccountRoleArn: role("sa"),
          podIdentityAssociations,
          preserve: true,
        },
        { configurationValues: { b: 1, a: [true] }, tags: { a: "b" } },
        { configurationValues: '{"a":[true],"b":1}', tags: { a: "b", ...owned("it.addon.external-dns") } },
      ],
    ],
    addon,
    { addonName: "external-dns", clusterName: "the-cluster" },
    async (fields) => (await cluster({ addons: { "external-dns": fields } })).sent(ADDON, "it.addon.external-dns"),
  );

  test("CoreDNS comes after the nodes, and not without them", async () => {
    expect((await cluster({})).names(ADDON)).toEqual([]);
    const built = await cluster({ nodeGroups: { a: {} }, managedNodeGroups: { b: {} } });
    expect(built.options(ADDON, "it.addon.coredns").dependsOn.map(({ __name }) => __name)).toEqual([
      "it",
      "it.a",
      "it.b",
    ]);
  });

  test("CoreDNS on Fargate", async () => {
    const corednsAddonOptions = { version: "v1.11.4-eksbuild.2", configurationValues: { replicaCount: 3 } };
    expect((await cluster({ fargate: true, corednsAddonOptions })).sent(ADDON, "it.addon.coredns")).toEqual({
      ...OVERWRITE,
      clusterName: "the-cluster",
      addonName: "coredns",
      addonVersion: "v1.11.4-eksbuild.2",
      configurationValues: '{"computeType":"Fargate","replicaCount":3}',
      preserve: true,
      tags: owned("it.addon.coredns"),
    });
  });

  test("a Fargate profile's name does not begin with the reserved word, though the stack's does", async () => {
    const profile = await (await cluster({ fargate: true })).child(
      [CLUSTER, "it"],
      FARGATE_PROFILE,
      "it-fargateProfile",
      {},
    );
    expect(profile.fargateProfileName).toMatch(/^fp-eks-it-fargateProfile-\w{8}$/);
  });

  test("an identity provider with no thumbprint", async () => {
    const built = await cluster({ createOidcProvider: true });
    expect(built.sent("aws:iam/openIdConnectProvider:OpenIdConnectProvider", "it.oidc")).toEqual({
      url: "https://issuer",
      clientIdLists: ["sts.amazonaws.com"],
      tags: owned("it.oidc"),
    });
  });

  test("managed and self-managed nodes admit each other", async () => {
    const RULE = "aws:ec2/securityGroupRule:SecurityGroupRule";
    const groups = { nodeGroups: { a: {} }, managedNodeGroups: { b: {} } };
    const built = await cluster(groups);
    expect(built.names(RULE).map((name) => built.sent(RULE, name))).toMatchObject([
      { protocol: "-1", securityGroupId: "sg-nodes", sourceSecurityGroupId: "sg-eks" },
      { protocol: "-1", securityGroupId: "sg-eks", sourceSecurityGroupId: "sg-nodes" },
    ]);
    expect((await cluster({ ...groups, skipDefaultSecurityGroups: true })).names(RULE)).toEqual([]);
  });
});

test("gives every attribute, and an empty one where none applies", async () => {
  const { attributes } = await cluster({
    nodeGroups: { a: { instanceProfileName: "own-profile" } },
    managedNodeGroups: { b: {} },
  });
  expect(attributes).toEqual({
    name: "the-cluster",
    arn: "the-arn",
    version: "1.33",
    endpoint: "https://the-endpoint",
    kubeconfig: expect.stringContaining(
      '"args":["eks","get-token","--cluster-name","the-cluster","--region","us-east-1","--output","json"]',
    ),
    clusterSecurityGroupId: "sg-plane",
    nodeSecurityGroupId: "sg-nodes",
    clusterIngressRuleId: "sgr-nodes",
    defaultNodeGroupAsgName: "",
    instanceRoleArn: "",
    instanceProfileName: "",
    fargateProfileId: "",
    fargateProfileStatus: "",
    oidcIssuer: "issuer",
    oidcProviderUrl: "https://issuer",
    oidcProviderArn: "",
    nodeGroups: { a: { name: "the-group", nodeSecurityGroupId: "sg-nodes" } },
    managedNodeGroups: { b: { name: "it.b", nodeSecurityGroupId: "sg-eks" } },
  });
  expect(new Set(Object.keys(eksClusterSchema.attributes).map((name) => name.split(".")[0]))).toEqual(
    new Set(Object.keys(attributes)),
  );
});
