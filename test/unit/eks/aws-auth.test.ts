import { expect, test } from "vitest";
import { CLUSTER } from "../../../shared/kinds/eks-cluster/look-ups.ts";
import { kubernetesVariables } from "../../../shared/kinds/eks-cluster/unreachable.ts";
import { account, role } from "./account.ts";
import { build } from "./build.ts";

const CONFIG_MAP = "kubernetes:core/v1:ConfigMap";

test("roles lose their paths, and users keep theirs", async () => {
  const built = await build("EksCluster", { authenticationMode: "CONFIG_MAP" });
  const mapRoles = (nodes: string, ops: string) =>
    `- rolearn: >-\n    ${role(nodes)}\n  username: a/b\n- rolearn: '${role(ops)}'\n- rolearn: ${role("plain")}\n`;
  const mapUsers = "- userarn: arn:aws:iam::123456789012:user/team/ci\n";
  const given = { data: { mapRoles: mapRoles("landfall/workloads/nodes", "team/ops"), mapUsers } };
  const { data } = await built.child(["eks:index:Cluster", "it"], CONFIG_MAP, "it-nodeAccess", given);
  expect(data).toEqual({ mapRoles: mapRoles("nodes", "ops"), mapUsers });
});

const component = { urn: "urn:pulumi:s::p::eks:index:Cluster::it", type: "eks:index:Cluster" };
const child = (type: string, fields = {}) => ({
  urn: `urn:pulumi:s::p::eks:index:Cluster$${type}::it-child`,
  type,
  parent: component.urn,
  ...fields,
});
const [live, awsAuth] = [child(CLUSTER, { id: "live" }), child(CONFIG_MAP)];

test.each([
  ["stays", [live, awsAuth], { it: {} }, false],
  ["is taken out of the spec", [live, awsAuth], {}, true],
  ["was replaced", [live, child(CLUSTER, { id: "old", delete: true }), awsAuth], { it: {} }, true],
  ["was deleted by hand", [child(CLUSTER, { id: "gone" }), awsAuth], { it: {} }, true],
  ["has left the state before its objects", [awsAuth], { it: {} }, true],
  ["holds no object", [live], {}, false],
])(
  "whether the objects of an unreachable cluster are forgotten, when it %s",
  async (_, entries, resources, forgets) => {
    const cloud = account();
    await cloud.addCluster();
    expect(await kubernetesVariables([component, ...entries], { resources }, cloud.aws)).toEqual(
      forgets ? { PULUMI_K8S_DELETE_UNREACHABLE: "true" } : {},
    );
  },
);
