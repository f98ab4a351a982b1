import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";
import { role } from "./account.ts";
import { complaints } from "./build.ts";

const errorsOf = (fields) => complaints("EksCluster", fields).errors;
const privately = { privateSubnetIds: ["subnet-a2", "subnet-b2"] };
const auto = { autoMode: { enabled: true }, serviceRole: role("plane") };
const policy = {
  policyArn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy",
  accessScope: { type: "cluster" },
};
const entry = (fields) => ({ accessEntries: { a: { principalArn: role("a"), ...fields } } });

function rejects(cases, wrap = (fields) => fields, prefix = "") {
  test.each(cases)("rejects %j", (fields, path, words) => {
    const errors = errorsOf(wrap(fields));
    expect(errors).toEqual([expect.stringContaining(words)]);
    expect(errors[0].split(": ")[0]).toBe([prefix, path].filter(Boolean).join("."));
  });
}

test("accepts the example, and a cluster with no fields", () => {
  expect(readSpec(readFileSync("examples/eks.yaml"))).toMatchObject({ valid: true, warnings: [] });
  expect(complaints("EksCluster", {})).toEqual({ errors: [], warnings: [] });
});

test("keeps the zero of an unquoted 1.30", () => {
  const { spec } = readSpec(Buffer.from("version: 1\nresources:\n  it: {kind: EksCluster, version: 1.30}"));
  expect(spec.resources.it.spec.version).toBe("1.30");
});

describe("a cluster", () => {
  rejects([
    [{ version: "1.33.2" }, "version", "major and minor"],
    [{ subnetIds: ["subnet-a1", "subnet-b1"], ...privately }, "privateSubnetIds", "together with subnetIds"],
    [{ vpcId: "vpc-1" }, "vpcId", "needs subnetIds"],
    [{ subnetIds: ["subnet-a1", "subnet-a1"] }, "subnetIds", "two zones"],
    [{ endpointPublicAccess: false }, "endpointPublicAccess", "needs an endpoint"],
    [
      { endpointPublicAccess: false, endpointPrivateAccess: true, publicAccessCidrs: ["0.0.0.0/0"] },
      "publicAccessCidrs",
      "is false",
    ],
    [{ publicAccessCidrs: ["203.0.113.7/24"] }, "publicAccessCidrs[0]", "first address"],
    [
      { ipFamily: "ipv6", kubernetesServiceIpAddressRange: "10.100.0.0/16" },
      "kubernetesServiceIpAddressRange",
      "only for ipv4",
    ],
    [{ kubernetesServiceIpAddressRange: "11.0.0.0/16" }, "kubernetesServiceIpAddressRange", "inside 10.0.0.0/8"],
    [{ kubernetesServiceIpAddressRange: "10.0.0.0/25" }, "kubernetesServiceIpAddressRange", "/12 to /24"],
    [{ skipDefaultSecurityGroups: true, nodeSecurityGroupTags: { a: "b" } }, "nodeSecurityGroupTags", "no effect"],
    [{ clusterSecurityGroup: "sg-1", clusterSecurityGroupTags: { a: "b" } }, "clusterSecurityGroupTags", "no effect"],
    [{ fargate: true }, "fargate", "private subnets"],
    [
      { nodeGroupOptions: {}, nodeRootVolumeEncrypted: true },
      "nodeRootVolumeEncrypted",
      "together with nodeGroupOptions",
    ],
    [{ skipDefaultNodeGroup: true, instanceType: "m7i.large" }, "instanceType", "switch off"],
    [{ fargate: true, ...privately, nodeGroupOptions: {} }, "nodeGroupOptions", "switch off"],
    [{ minSize: 3, maxSize: 5 }, "minSize", "desiredCapacity (2 by default) must be from minSize (3) to maxSize (5)"],
    [
      { nodeGroupOptions: { nodeSecurityGroupId: "sg-1", clusterIngressRuleId: "" } },
      "nodeGroupOptions.nodeSecurityGroupId",
      "skipDefaultSecurityGroups",
    ],
    [{ nodeGroups: { web: {} }, managedNodeGroups: { web: {} } }, "managedNodeGroups.web", "Rename"],
    [
      { managedNodeGroups: { a: { nodeGroupName: "x" }, b: { nodeGroupName: "x" } } },
      "managedNodeGroups.b.nodeGroupName",
      "name of a",
    ],
    [{ createInstanceRole: false }, "", "instanceProfileName"],
    [{ autoMode: { enabled: true } }, "autoMode", "needs serviceRole"],
    [{ ...auto, autoMode: { enabled: true, createNodeRole: false } }, "autoMode.createNodeRole", "need a role"],
    [{ autoMode: { enabled: false, computeConfig: {} } }, "autoMode.computeConfig", "no effect"],
    [{ ...auto, bootstrapSelfManagedAddons: true }, "bootstrapSelfManagedAddons", "Auto Mode"],
    [{ clusterTags: { "aws:x": "y" } }, 'clusterTags["aws:x"]', "reserved"],
    [{ tags: Object.fromEntries(Array.from({ length: 46 }, (_, index) => [`t${index}`, ""])) }, "tags", "at most 50"],
  ]);
});

describe("access", () => {
  rejects([
    [
      { authenticationMode: "CONFIG_MAP", instanceRole: role("a"), instanceRoles: [role("b")] },
      "instanceRoles",
      "together",
    ],
    [{ instanceRole: role("a"), createInstanceRole: true }, "createInstanceRole", "together"],
    [{ roleMappings: [{ roleArn: role("a"), username: "a", groups: [] }] }, "roleMappings", "use accessEntries"],
    [{ instanceRoles: [role("a")] }, "instanceRoles", "CONFIG_MAP"],
    [{ authenticationMode: "CONFIG_MAP", ...entry({}) }, "accessEntries", "with API"],
    [{ authenticationMode: "CONFIG_MAP", ...auto }, "autoMode", "with API"],
    [
      { authenticationMode: "CONFIG_MAP", endpointPublicAccess: false, endpointPrivateAccess: true },
      "authenticationMode",
      "which is off",
    ],
    [
      entry({ principalArn: "arn:aws:sts::123456789012:assumed-role/a/b" }),
      "accessEntries.a.principalArn",
      "not of a session",
    ],
    [entry({ type: "EC2_LINUX", username: "x" }), "accessEntries.a.username", "STANDARD"],
    [entry({ type: "EC2_LINUX", accessPolicies: { p: policy } }), "accessEntries.a.accessPolicies", "STANDARD"],
    [entry({ accessPolicies: { p: policy, q: policy } }), "accessEntries.a.accessPolicies.q.policyArn", "only once"],
    [
      entry({ accessPolicies: { p: { ...policy, accessScope: { type: "namespace" } } } }),
      "accessEntries.a.accessPolicies.p.accessScope",
      "needs namespaces",
    ],
    [
      { accessEntries: { a: { principalArn: role("a") }, b: { principalArn: role("a") } } },
      "accessEntries.b.principalArn",
      "only once",
    ],
  ]);
});

describe("add-ons", () => {
  const withoutSystem = { ...privately, fargate: { selectors: [{ namespace: "apps" }] } };
  rejects([
    [{ useDefaultVpcCni: true, vpcCniOptions: {} }, "vpcCniOptions", "no effect"],
    [{ vpcCniOptions: { externalSnat: true, cniExternalSnat: true } }, "vpcCniOptions.cniExternalSnat", "together"],
    [{ skipDefaultNodeGroup: true, corednsAddonOptions: {} }, "corednsAddonOptions", "nowhere to run"],
    [{ ...withoutSystem, corednsAddonOptions: { enabled: true } }, "corednsAddonOptions", "nowhere to run"],
    [
      { kubeProxyAddonOptions: { enabled: false, version: "v1.33.0-eksbuild.1" } },
      "kubeProxyAddonOptions.version",
      "no effect",
    ],
    [{ addons: { "vpc-cni": {} } }, "addons.vpc-cni", "vpcCniOptions"],
  ]);

  test("lets CoreDNS run on a Fargate selector with a wildcard", () => {
    expect(
      errorsOf({ ...privately, fargate: { selectors: [{ namespace: "kube-*" }] }, corednsAddonOptions: {} }),
    ).toEqual([]);
  });
});

const BOTH_KINDS = [
  [{ amiId: "ami-1", gpu: true }, "gpu", "amiId"],
  [{ amiId: "ami-1", version: "1.33" }, "version", "no effect"],
  [{ amiType: "BOTTLEROCKET_x86_64", operatingSystem: "AL2023" }, "operatingSystem", "image of Bottlerocket"],
  [{ amiType: "AL2023_x86_64_STANDARD", gpu: true }, "gpu", "no GPU drivers"],
  [{ amiType: "AL2023_ARM_64_STANDARD" }, "amiType", "processor of t3.medium"],
  [{ bootstrapExtraArgs: "--x" }, "bootstrapExtraArgs", "only for AL2"],
  [{ bottlerocketSettings: {} }, "bottlerocketSettings", "only for Bottlerocket"],
  [{ operatingSystem: "Bottlerocket", kubeletExtraArgs: "--x" }, "kubeletExtraArgs", "not for Bottlerocket"],
  [{ operatingSystem: "Bottlerocket", nodeadmExtraOptions: [] }, "nodeadmExtraOptions", "only for AL2023"],
  [{ operatingSystem: "AL2" }, "operatingSystem", "no AL2 images"],
  [{ version: "1.34" }, "version", "newer version"],
  [{ version: "1.29" }, "version", "at most 3"],
  [{ labels: { team: "a'; reboot" } }, "labels.team", "letters, digits"],
];

describe("a self-managed group", () => {
  rejects(
    [
      ...BOTH_KINDS,
      [{ minSize: 3 }, "minSize", "minSize (3) is above maxSize (2 by default)"],
      [{ desiredCapacity: 3 }, "desiredCapacity", "must be from"],
      [{ instanceType: "g5g.xlarge", gpu: true }, "gpu", "for ARM"],
      [{ nodePublicKey: "ssh-ed25519 A", keyName: "k" }, "keyName", "together"],
      [{ nodeUserDataOverride: "x", labels: {} }, "labels", "together"],
      [{ operatingSystem: "Bottlerocket", nodeUserData: "x" }, "nodeUserData", "not for Bottlerocket"],
      [{ nodeRootVolumeType: "gp3", nodeRootVolumeIops: 3000 }, "nodeRootVolumeIops", "io1"],
      [{ nodeRootVolumeType: "io1" }, "nodeRootVolumeType", "needs nodeRootVolumeIops"],
      [{ nodeRootVolumeThroughput: 200 }, "nodeRootVolumeThroughput", "gp3"],
      [{ nodeSecurityGroupId: "sg-1" }, "nodeSecurityGroupId", "needs clusterIngressRuleId"],
      [{ clusterIngressRuleId: "sgr-1" }, "clusterIngressRuleId", "no effect"],
      [{ encryptRootBlockDevice: true }, "encryptRootBlockDevice", "encryptRootBlockDevice"],
    ],
    (web) => ({ version: "1.33", nodeGroups: { web } }),
    "nodeGroups.web",
  );
});

describe("a managed group", () => {
  const launchTemplate = { id: "lt-1", version: "2" };
  rejects(
    [
      ...BOTH_KINDS,
      [{ scalingConfig: { maxSize: 1 } }, "scalingConfig.maxSize", "desiredSize (2 by default)"],
      [{ instanceTypes: ["m7g.large", "m7i.large"] }, "instanceTypes", "cannot mix"],
      [{ amiId: "ami-1", amiType: "AL2023_x86_64_STANDARD" }, "amiType", "together"],
      [{ launchTemplate, enableIMDSv2: false }, "enableIMDSv2", "together"],
      [{ launchTemplate, diskSize: 50 }, "diskSize", "together"],
      [{ launchTemplate, remoteAccess: { ec2SshKey: "k" } }, "remoteAccess", "together"],
      [{ launchTemplate, gpu: true }, "gpu", "Give amiType"],
      [{ launchTemplate: { version: "2" } }, "launchTemplate", "exactly one"],
      [{ launchTemplate: { id: "lt-1", version: "$Latest" } }, "launchTemplate.version", "number"],
      [{ enableIMDSv2: true, remoteAccess: { ec2SshKey: "k" } }, "remoteAccess", "needs a launch template"],
      [{ userData: "x", kubeletExtraArgs: "--x" }, "kubeletExtraArgs", "together"],
      [{ kubeletExtraArgs: "--x", releaseVersion: "1.33.0-1" }, "releaseVersion", "no effect"],
      [{ enableEfaSupport: true }, "enableEfaSupport", "placementGroupAvailabilityZone"],
      [{ placementGroupAvailabilityZone: "us-east-1a" }, "placementGroupAvailabilityZone", "no effect"],
      [{ nodeGroupName: "a", nodeGroupNamePrefix: "b" }, "nodeGroupNamePrefix", "together"],
    ],
    (web) => ({ version: "1.33", managedNodeGroups: { web } }),
    "managedNodeGroups.web",
  );
});

test.each([
  [{ publicAccessCidrs: ["203.0.113.0/24"] }, "Nodes use the public endpoint"],
  [{ managedNodeGroups: { web: { remoteAccess: { ec2SshKey: "k" } } } }, "port 22"],
])("warns of %j", (fields, words) => {
  expect(complaints("EksCluster", fields)).toEqual({ errors: [], warnings: [expect.stringContaining(words)] });
});
