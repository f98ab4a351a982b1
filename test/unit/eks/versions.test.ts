import { UpdateClusterVersionCommand, UpdateNodegroupVersionCommand } from "@aws-sdk/client-eks";
import { describe, expect, test } from "vitest";
import { LAUNCH_TEMPLATE } from "../../../shared/kinds/auto-scaling-group/look-ups.ts";
import { ADDON, CLUSTER, NODE_GROUP } from "../../../shared/kinds/eks-cluster/look-ups.ts";
import { account } from "./account.ts";
import { build } from "./build.ts";

const chosen = (text, outputs = {}) => ({ inputs: { tags: { "landfall:chosen": text } }, outputs });
const STORED = [
  [CLUSTER, "it-eksCluster", { id: "live" }],
  [NODE_GROUP, "it.web", { inputs: { nodeGroupName: "live-web" } }],
];
const SPEC = {
  privateSubnetIds: ["subnet-a2", "subnet-b2"],
  skipDefaultNodeGroup: true,
  managedNodeGroups: { web: {} },
  nodeGroups: { own: {} },
};

/** A cluster and its group `web` run 1.33. */
async function running(tags = {}) {
  const cloud = account();
  await cloud.addCluster({ tags });
  await cloud.addGroup({ tags });
  return cloud;
}

async function deploy(fields, { stored = [], ...options } = {}) {
  const built = await build(
    "EksCluster",
    { ...SPEC, ...fields },
    { cloud: await running(), stored: [...STORED, ...stored], ...options },
  );
  const template = await built.child(["eks:index:NodeGroupV2", "it.own"], LAUNCH_TEMPLATE, "it.own-launchTemplate", {});
  return {
    ...built,
    cluster: built.sent("eks:index:Cluster", "it"),
    managed: built.sent("eks:index:ManagedNodeGroup", "it.web"),
    image: built.sent("eks:index:NodeGroupV2", "it.own").amiId,
    imageNotes: template.tags["landfall:chosen"],
  };
}

describe("images and add-ons", () => {
  const OLD_IMAGE = "1.33/AL2023_x86_64_STANDARD=ami-01d";
  const stored = [
    [LAUNCH_TEMPLATE, "it.own-launchTemplate", chosen(OLD_IMAGE)],
    [ADDON, "it-vpc-cni", chosen("1.33=v1.0.0-old")],
    [ADDON, "it-kube-proxy", chosen("1.33=v2.0.0-old")],
    [ADDON, "it.addon.coredns", chosen("1.33=v3.0.0-old")],
  ];

  test.each([["1.33"], [undefined]])("stay as chosen when AWS has newer ones, with version %s", async (version) => {
    const { image, check, cluster } = await deploy({ version }, { stored });
    expect(image).toBe("ami-01d");
    expect(check.addons.map((addon) => addon.version)).toEqual(["v1.0.0-old", "v2.0.0-old", "v3.0.0-old"]);
    expect(cluster.version).toBe(version);
  });

  test("are chosen anew for another version, and the earlier choice is remembered", async () => {
    const { image, imageNotes, check } = await deploy({ version: "1.34" }, { stored });
    expect(imageNotes).toBe(`1.34/AL2023_x86_64_STANDARD=${image} ${OLD_IMAGE}`);
    expect(image).not.toBe("ami-01d");
    expect(new Set(check.addons.map((addon) => addon.version))).toEqual(new Set(["v1.34.0-eksbuild.1"]));
  });

  test("are chosen anew for another processor, but not for another size", async () => {
    expect((await deploy({ nodeGroups: { own: { instanceType: "m7i.4xlarge" } } }, { stored })).image).toBe("ami-01d");
    expect((await deploy({ nodeGroups: { own: { instanceType: "m7g.large" } } }, { stored })).image).not.toBe(
      "ami-01d",
    );
  });

  test("follow a control plane that an earlier slice has upgraded", async () => {
    const behind = [[LAUNCH_TEMPLATE, "it.own-launchTemplate", chosen("1.32/AL2023_x86_64_STANDARD=ami-01d")]];
    expect((await deploy({ version: "1.33" }, { stored: behind })).imageNotes).toMatch(/^1\.33\//);
  });

  test("CoreDNS stays when every group is scaled to zero", async () => {
    const empty = { managedNodeGroups: {}, nodeGroups: { own: { minSize: 0, desiredCapacity: 0 } } };
    expect((await deploy(empty, { stored })).check).toMatchObject({
      withoutNodes: true,
      addons: [{}, {}, { name: "coredns" }],
    });
  });
});

describe("an upload", () => {
  test.each([
    [
      { version: "1.32" },
      'The control plane of it runs Kubernetes 1.33 and cannot be downgraded to 1.32: set its version to "1.33".',
    ],
    [{ version: "1.35" }, 'one minor version at a time: deploy "1.34" before 1.35'],
    [
      { managedNodeGroups: { web: { version: "1.32" } } },
      "Node group it.web runs Kubernetes 1.33 and cannot be downgraded",
    ],
    [{ privateSubnetIds: undefined }, "cannot move it from vpc-1 to vpc-default"],
  ])("is refused for %j", async (fields, words) => {
    await expect(deploy(fields)).rejects.toMatchObject({
      code: "InvalidSpec",
      message: expect.stringContaining(words),
    });
  });

  test("may give a cluster that replaces this one any version", async () => {
    const { cluster, managed } = await deploy({ name: "another", version: "1.31" });
    expect([cluster.version, managed.version]).toEqual(["1.31", "1.31"]);
  });
});

describe("a rollback", () => {
  const stored = [
    [
      LAUNCH_TEMPLATE,
      "it.own-launchTemplate",
      chosen("1.33/AL2023_x86_64_STANDARD=ami-bad 1.32/AL2023_x86_64_STANDARD=ami-01d"),
    ],
    [
      ADDON,
      "it-vpc-cni",
      chosen("1.33=v1.33.0-eksbuild.1 1.32=v1.32.0-eksbuild.1", { addonVersion: "v1.33.0-eksbuild.1" }),
    ],
    [ADDON, "it-kube-proxy", chosen("1.33=v1.33.0-eksbuild.1 1.32=v0.9.0-old", { addonVersion: "v1.33.0-eksbuild.1" })],
  ];

  test("lowers what can be lowered, checks what really runs, and says what stays", async () => {
    const { cluster, managed, image, check, notes } = await deploy({ version: "1.32" }, { stored, rollingBack: true });
    expect([cluster.version, managed.version, check.version, check.managedGroups[0].version]).toEqual(
      Array(4).fill("1.33"),
    );
    expect(check.managedGroups[0].minSize).toBe(1);
    expect(image).toBe("ami-01d");
    expect([cluster.vpcCniOptions.addonVersion, cluster.kubeProxyAddonOptions.version]).toEqual([
      "v1.32.0-eksbuild.1",
      "v1.33.0-eksbuild.1",
    ]);
    expect(notes).toEqual([
      "The control plane of it stays at Kubernetes 1.33, because it cannot be downgraded to 1.32.",
      "Add-on kube-proxy stays at v1.33.0-eksbuild.1, because v0.9.0-old does not run on Kubernetes 1.33.",
      "Node group it.web stays at Kubernetes 1.33, because it cannot be downgraded to 1.32.",
    ]);
  });

  test("keeps a managed group's release", async () => {
    const { managed, notes } = await deploy(
      { managedNodeGroups: { web: { releaseVersion: "1.33.0-20250101" } } },
      { rollingBack: true },
    );
    expect(managed.releaseVersion).toBe("1.33.0-20260101");
    expect(notes).toEqual([expect.stringContaining("stays at release 1.33.0-20260101")]);
  });

  test("keeps an authentication mode, where an upload is refused", async () => {
    const cloud = account();
    await cloud.addCluster({ accessConfig: { authenticationMode: "API" } });
    const roleMappings = [{ roleArn: "arn:aws:iam::123456789012:role/ops", username: "ops", groups: [] }];
    const earlier = { authenticationMode: "API_AND_CONFIG_MAP", roleMappings };
    const { cluster, notes } = await deploy(earlier, { cloud, rollingBack: true });
    expect([cluster.authenticationMode, cluster.roleMappings]).toEqual(["API", undefined]);
    expect(notes).toEqual(["it keeps the authenticationMode API, because EKS cannot go back to API_AND_CONFIG_MAP."]);
    await expect(deploy(earlier, { cloud })).rejects.toThrow("set it to API.");
  });

  test("keeps the sizes that someone raised", async () => {
    const stored = [
      [NODE_GROUP, "it.web", { outputs: { scalingConfig: { minSize: 1, maxSize: 9, desiredSize: 7 } } }],
      ["aws:autoscaling/group:Group", "it.own", { outputs: { minSize: 1, maxSize: 6, desiredCapacity: 5 } }],
    ];
    const { sent, managed } = await deploy({}, { stored, rollingBack: true });
    expect(managed.scalingConfig).toEqual({ minSize: 1, maxSize: 9, desiredSize: 7 });
    expect(sent("eks:index:NodeGroupV2", "it.own")).toMatchObject({ minSize: 1, maxSize: 6, desiredCapacity: 5 });
  });

  test("keeps an encryption key", async () => {
    const cloud = account();
    await cloud.addCluster({ encryptionConfig: [{ provider: { keyArn: "the-key" } }] });
    const { cluster, notes } = await deploy({}, { cloud, rollingBack: true });
    expect(cluster.encryptionConfigKeyArn).toBe("the-key");
    expect(notes).toEqual([expect.stringContaining("stay encrypted")]);
  });
});

describe("an update that failed between two slices", () => {
  const updates = [
    [
      new UpdateClusterVersionCommand({ name: "live", version: "1.34" }),
      /^The update of cluster live to 1.34 failed: InsufficientFreeAddresses: /,
    ],
    [
      new UpdateNodegroupVersionCommand({ clusterName: "live", nodegroupName: "live-web" }),
      /^The update of node group live-web .* PodEvictionFailure: /,
    ],
  ];

  test.each(updates)("ends this deployment with AWS's reason, and not the next one (%#)", async (update, reason) => {
    const cloud = await running({ "landfall:simulate": "bad-update" });
    const startedAt = cloud.now().toISOString();
    await cloud.send(update);
    await expect(deploy({ version: "1.34" }, { cloud, startedAt })).rejects.toThrow(reason);
    expect((await deploy({ version: "1.34" }, { cloud })).cluster.version).toBe("1.34");
  });
});
