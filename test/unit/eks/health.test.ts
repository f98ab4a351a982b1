import {
  AssociateAccessPolicyCommand,
  CreateAccessEntryCommand,
  CreateAddonCommand,
  CreateFargateProfileCommand,
  DeleteNodegroupCommand,
  DescribeClusterCommand,
  UpdateAddonCommand,
  UpdateClusterVersionCommand,
} from "@aws-sdk/client-eks";
import { describe, expect, test } from "vitest";
import { eksClusterHealth } from "../../../shared/kinds/eks-cluster/health.ts";
import { judgeCluster } from "../../../shared/kinds/eks-cluster/judge.ts";
import { ADDON, CLUSTER, EKS_TYPES, FARGATE_PROFILE, NODE_GROUP } from "../../../shared/kinds/eks-cluster/look-ups.ts";
import { account, role } from "./account.ts";

const START = new Date("2030-01-01T00:00:00Z");
const CLOCK = { now: new Date("2030-01-01T00:05:00Z"), since: START };
const NOTHING = { managedGroups: [], selfManagedGroups: [], fargateProfiles: [], addons: [] };
const CHECK = { ...NOTHING, name: "live", version: "1.33", startedAt: START.toISOString(), withoutNodes: false };
const ACTIVE = { status: "ACTIVE", version: "1.33", health: { issues: [] } };
const issue = (code) => ({ health: { issues: [{ code, message: "AWS's words.", resourceIds: ["r-1"] }] } });

describe("the verdict", () => {
  const cluster = (live) => [{}, { cluster: live && { ...ACTIVE, ...live } }];
  const group = (live, check = {}) => [
    { managedGroups: [{ name: "web", version: "1.33", ...check }] },
    { managedGroups: [live && { ...ACTIVE, scalingConfig: { desiredSize: 2 }, ...live }] },
  ];
  const addon = (live, check = {}) => [
    { addons: [{ name: "coredns", version: "v2" }], ...check },
    { addons: [{ ...ACTIVE, addonVersion: "v2", ...live }] },
  ];
  const profile = (live) => [{ fargateProfiles: ["pods"] }, { fargateProfiles: [{ ...ACTIVE, ...live }] }];
  const update = (live) => [
    { updates: [{ subject: { name: "live" }, id: "u" }] },
    { updates: [{ type: "LoggingUpdate", ...live }] },
  ];
  const noReplicas = { status: "DEGRADED", ...issue("InsufficientNumberOfReplicas") };

  test.each([
    ["healthy", "cluster live runs Kubernetes 1.33", ...cluster({})],
    ["pending", "cluster live is not visible yet", ...cluster(undefined)],
    ["pending", "cluster live is CREATING", ...cluster({ status: "CREATING" })],
    ["pending", "runs Kubernetes 1.32, not 1.33", ...cluster({ version: "1.32" })],
    ["failed", "runs Kubernetes 1.34, not 1.33", ...cluster({ version: "1.34" })],
    ["healthy", "runs Kubernetes 1.34", { version: undefined }, { cluster: { ...ACTIVE, version: "1.34" } }],
    ["failed", "cluster live is FAILED: EKS gives no reason", ...cluster({ status: "FAILED" })],
    ["failed", "cluster live is DELETING", ...cluster({ status: "DELETING" })],
    ["failed", "is ACTIVE with 1 health issue: KmsKeyDisabled: AWS's words (r-1)", ...cluster(issue("KmsKeyDisabled"))],
    ["healthy", "node group web is ACTIVE with a desired size of 2", ...group({})],
    ["healthy", "no node was verified", ...group({ scalingConfig: { desiredSize: 0 } }, { minSize: 0 })],
    ["failed", "below the spec's minimum of 1", ...group({ scalingConfig: { desiredSize: 0 } }, { minSize: 1 })],
    ["pending", "node group web is not visible yet", ...group(undefined)],
    ["pending", "node group web is UPDATING", ...group({ status: "UPDATING" })],
    ["pending", "node group web runs Kubernetes 1.32, not 1.33", ...group({ version: "1.32" })],
    ["pending", "runs release a, not b", ...group({ releaseVersion: "a" }, { releaseVersion: "b" })],
    [
      "pending",
      "launch template version 1, not 2",
      ...group({ launchTemplate: { version: "1" } }, { templateVersion: "2" }),
    ],
    [
      "failed",
      "web is DEGRADED: AsgInstanceLaunchFailures: AWS's words",
      ...group({ status: "DEGRADED", ...issue("AsgInstanceLaunchFailures") }),
    ],
    [
      "failed",
      "web is CREATE_FAILED: NodeCreationFailure",
      ...group({ status: "CREATE_FAILED", ...issue("NodeCreationFailure") }),
    ],
    ["healthy", "add-on coredns runs v2", ...addon({})],
    ["pending", "runs version v1, not v2", ...addon({ addonVersion: "v1" })],
    ["pending", "coredns is DEGRADED: InsufficientNumberOfReplicas", ...addon(noReplicas)],
    ["healthy", "coredns was not verified", ...addon(noReplicas, { withoutNodes: true })],
    [
      "failed",
      "coredns is DEGRADED: AccessDenied",
      ...addon({ status: "DEGRADED", ...issue("AccessDenied") }, { withoutNodes: true }),
    ],
    ["failed", "coredns is UPDATE_FAILED", ...addon({ ...noReplicas, status: "UPDATE_FAILED" })],
    ["healthy", "Fargate profile pods is ACTIVE", ...profile({})],
    ["failed", "PodExecutionRoleAlreadyInUse", ...profile(issue("PodExecutionRoleAlreadyInUse"))],
    ["healthy", "cluster live", ...update({ status: "Successful" })],
    ["pending", "the LoggingUpdate of cluster live is in progress", ...update({ status: "InProgress" })],
    ["failed", "was cancelled", ...update({ status: "Cancelled" })],
    [
      "pending",
      "node group own: ",
      { selfManagedGroups: [{ name: "own", startedAt: CHECK.startedAt, templates: [] }] },
      { selfManagedGroups: [{ refreshes: [], activities: [], balancers: [] }] },
    ],
  ])("is %s: %s", (status, words, check, seen) => {
    const verdict = judgeCluster({ ...CHECK, ...check }, { ...NOTHING, updates: [], cluster: ACTIVE, ...seen }, CLOCK);
    expect(verdict).toMatchObject({ status, message: expect.stringContaining(words) });
  });
});

describe("on the played EKS", () => {
  async function verdictOn({ aws }, check) {
    const [seen] = await eksClusterHealth.observe([check], aws);
    return eksClusterHealth.judge(check, seen, CLOCK);
  }
  const upgrade = () => new UpdateClusterVersionCommand({ name: "live", version: "1.34" });
  const statusOf = async (cloud) => (await cloud.send(new DescribeClusterCommand({ name: "live" }), 0)).cluster.status;

  test("a failed update fails its own deployment, though the cluster is ACTIVE before and after it", async () => {
    const cloud = account();
    await cloud.addCluster({ tags: { "landfall:simulate": "bad-update" } });
    await cloud.send(upgrade(), 0);
    const check = await eksClusterHealth.afterApply({ ...CHECK, version: "1.34" }, cloud.aws);
    expect([await statusOf(cloud), (await verdictOn(cloud, check)).status]).toEqual(["ACTIVE", "pending"]);

    cloud.pass(1000);
    expect(await statusOf(cloud)).toBe("ACTIVE");
    expect(await verdictOn(cloud, check)).toMatchObject({
      status: "failed",
      message: expect.stringMatching(
        /^the update of cluster live to 1.34 failed: InsufficientFreeAddresses: .* \(subnet-a2\)$/,
      ),
    });
    const later = await eksClusterHealth.afterApply({ ...CHECK, startedAt: cloud.now().toISOString() }, cloud.aws);
    expect((await verdictOn(cloud, later)).status).toBe("healthy");
  });

  test("a successful update is not asked about again", async () => {
    const cloud = account();
    await cloud.addCluster();
    await cloud.send(upgrade());
    const check = await eksClusterHealth.afterApply({ ...CHECK, version: "1.34" }, cloud.aws);
    expect(check.updates).toHaveLength(1);
    expect(await verdictOn(cloud, check)).toMatchObject({ status: "healthy", check: { updates: [] } });
  });

  test("an add-on waits for nodes, and its failed update is found", async () => {
    const cloud = account();
    const coredns = { clusterName: "live", addonName: "coredns" };
    const check = { ...CHECK, addons: [{ name: "coredns", version: "v1.33.0-eksbuild.1" }] };
    await cloud.addCluster();
    await cloud.send(new CreateAddonCommand({ ...coredns, tags: { "landfall:simulate": "bad-update" } }));
    expect((await verdictOn(cloud, check)).status).toBe("pending");
    await cloud.addGroup();
    expect((await verdictOn(cloud, check)).status).toBe("healthy");
    await cloud.send(new UpdateAddonCommand({ ...coredns, addonVersion: "v2" }));
    const { message } = await verdictOn(cloud, await eksClusterHealth.afterApply(check, cloud.aws));
    expect(message).toContain("the update of add-on coredns to v2 failed: ConfigurationConflict");
  });

  test("a look-up is busy while AWS creates or updates, whatever the status reads", async () => {
    const cloud = account();
    const find = () => EKS_TYPES[CLUSTER].find({ name: "live" }, cloud.aws);
    const tags = { "landfall:simulate": "slow-60" };
    expect(await find()).toBeUndefined();
    await cloud.addCluster({ tags });
    expect(await find()).toEqual({ id: "live", tags, busy: true, deleting: false });
    cloud.pass(60_000);
    expect((await find()).busy).toBe(false);
    await cloud.send(upgrade());
    expect([await statusOf(cloud), (await find()).busy]).toEqual(["ACTIVE", true]);
  });

  test("look-ups give the ids that the provider imports", async () => {
    const cloud = account();
    const clusterName = "live";
    const entry = { clusterName, principalArn: role("a") };
    const policy = { ...entry, policyArn: "arn:aws:eks::aws:cluster-access-policy/View" };
    const wanted = [
      [NODE_GROUP, { clusterName, nodeGroupName: "live-web" }, "live:live-web"],
      [ADDON, { clusterName, addonName: "vpc-cni" }, "live:vpc-cni"],
      [FARGATE_PROFILE, { clusterName, fargateProfileName: "pods" }, "live:pods"],
      ["aws:eks/accessEntry:AccessEntry", entry, `live:${role("a")}`],
      ["aws:eks/accessPolicyAssociation:AccessPolicyAssociation", policy, `live#${role("a")}#${policy.policyArn}`],
    ];
    const findAll = () => Promise.all(wanted.map(([type, inputs]) => EKS_TYPES[type].find(inputs, cloud.aws)));
    await cloud.addCluster();
    expect(await findAll()).toEqual(wanted.map(() => undefined));

    await cloud.addGroup();
    await cloud.send(new CreateAddonCommand({ clusterName, addonName: "vpc-cni" }));
    await cloud.send(new CreateFargateProfileCommand({ clusterName, fargateProfileName: "pods" }));
    await cloud.send(new CreateAccessEntryCommand(entry));
    await cloud.send(new AssociateAccessPolicyCommand({ ...policy, accessScope: { type: "cluster" } }));
    expect((await findAll()).map(({ id }) => id)).toEqual(wanted.map(([, , id]) => id));

    await cloud.send(new DeleteNodegroupCommand({ clusterName, nodegroupName: "live-web" }), 0);
    expect((await findAll())[0].deleting).toBe(true);
  });
});
