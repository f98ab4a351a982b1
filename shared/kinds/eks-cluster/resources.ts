import { SecurityGroupRule } from "@pulumi/aws/ec2/securityGroupRule.js";
import { OpenIdConnectProvider } from "@pulumi/aws/iam/openIdConnectProvider.js";
import type { Cluster } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";
import pMap from "p-map";
import type { Built, Scope } from "../scope.ts";
import { addAccess } from "./build/access.ts";
import { prepareAddons } from "./build/addons.ts";
import { withReachableMode } from "./build/authentication.ts";
import { addCluster } from "./build/cluster.ts";
import type { Context } from "./build/context.ts";
import { kubeconfigFor } from "./build/kubeconfig.ts";
import { prepareManaged } from "./build/managed.ts";
import { placementOf } from "./build/placement.ts";
import { groupCheck, prepareGroup, prepareSelfManaged } from "./build/self-managed.ts";
import { withSizes } from "./build/sizes.ts";
import { planControlPlane } from "./build/versions.ts";
import type { ClusterCheck } from "./check.ts";
import { CONCURRENCY } from "./describe.ts";
import type { EksClusterSpec } from "./fields/cluster.ts";
import { defaultGroupOf, managedGroupsOf, runsSystemPods, selfManagedGroupsOf, skipsSecurityGroups } from "./layout.ts";

/** EKS puts managed nodes and Fargate pods in a security group of its own, which the plugin's nodes are not in. */
function connectNodeGroups({ spec, scope }: Context, cluster: Cluster): void {
  const hasOthers = managedGroupsOf(spec).length > 0 || spec.fargate || spec.autoMode?.enabled;
  if (skipsSecurityGroups(spec) || selfManagedGroupsOf(spec).length === 0 || !hasOthers) return;
  const sides = {
    "self-managed": cluster.nodeSecurityGroupId,
    managed: cluster.eksCluster.vpcConfig.clusterSecurityGroupId,
  };
  for (const [from, to] of [
    ["managed", "self-managed"],
    ["self-managed", "managed"],
  ] as const) {
    const ends = { securityGroupId: sides[to], sourceSecurityGroupId: sides[from] };
    const rule = {
      type: "ingress",
      protocol: "-1",
      fromPort: 0,
      toPort: 0,
      description: `From ${from} nodes`,
      ...ends,
    };
    scope.add(SecurityGroupRule, rule, { part: `from-${from}-nodes` });
  }
}

/** The plugin's own would first probe the issuer over TLS, even in a preview, for a thumbprint that IAM does not need. */
function addOidcProvider({ spec, scope }: Context, cluster: Cluster): pulumi.Output<string> {
  const args = { url: cluster.oidcProviderUrl, clientIdLists: ["sts.amazonaws.com"], tags: spec.tags };
  return scope.add(OpenIdConnectProvider, args, { part: "oidc" }).arn;
}

export async function eksClusterResources(written: EksClusterSpec, scope: Scope): Promise<Built<ClusterCheck>> {
  // Every look-up comes first, so that what is refused is refused before anything has changed.
  const plane = await planControlPlane(written, scope);
  const spec = withReachableMode(written, plane, scope);
  const context: Context = { spec, scope, plane, placement: await placementOf(spec, scope, plane) };
  const addons = await prepareAddons(context);
  const writtenDefault = defaultGroupOf(spec);
  const defaultGroup = writtenDefault && (await withSizes(scope, scope.name, writtenDefault));
  const preparedDefault = defaultGroup && (await prepareGroup(context, scope.name, defaultGroup));
  const [addSelfManaged, addManaged] = await Promise.all([
    pMap(
      Object.entries(spec.nodeGroups ?? {}),
      async ([key, group]) => prepareSelfManaged(context, key, await withSizes(scope, `${scope.name}.${key}`, group)),
      CONCURRENCY,
    ),
    pMap(
      Object.entries(spec.managedNodeGroups ?? {}),
      ([key, group]) => prepareManaged(context, key, group),
      CONCURRENCY,
    ),
  ]);

  const access = await addAccess(spec, scope);
  const cluster = addCluster(context, access, addons, preparedDefault);
  const selfManaged = addSelfManaged.map((add) => add(cluster, access));
  const managed = addManaged.map((add) => add(cluster, access));
  connectNodeGroups(context, cluster);
  addons.addAfter(
    cluster,
    [...selfManaged, ...managed].map(({ component }) => component),
  );

  const { name, arn, version, endpoint, certificateAuthority, vpcConfig } = cluster.eksCluster;
  const defaultAsg = cluster.defaultNodeGroup.apply(
    (group) => group?.autoScalingGroup as NonNullable<typeof group>["autoScalingGroup"],
  );
  const check = pulumi.output({
    name,
    version: spec.version && plane.version,
    startedAt: scope.startedAt,
    managedGroups: managed.map((group) => group.check),
    selfManagedGroups: [
      ...(defaultGroup ? [groupCheck(context, defaultGroup, defaultAsg)] : []),
      ...selfManaged.map((group) => group.check),
    ],
    // The id is `<cluster>:<profile>`.
    fargateProfiles: spec.fargate ? [cluster.fargateProfileId.apply((id) => id.replace(/.*:/, ""))] : [],
    addons: addons.checks,
    withoutNodes: !runsSystemPods(spec),
  });
  const attributes = {
    name,
    arn,
    version,
    endpoint,
    kubeconfig: pulumi
      .output({ name, arn, endpoint, certificate: certificateAuthority.data, region: scope.region })
      .apply(kubeconfigFor),
    clusterSecurityGroupId: cluster.clusterSecurityGroupId,
    nodeSecurityGroupId: cluster.nodeSecurityGroupId,
    clusterIngressRuleId: cluster.clusterIngressRuleId,
    defaultNodeGroupAsgName: cluster.defaultNodeGroupAsgName,
    instanceRoleArn: access.instanceRoleArn ?? "",
    instanceProfileName: access.instanceProfileName ?? "",
    fargateProfileId: cluster.fargateProfileId,
    fargateProfileStatus: cluster.fargateProfileStatus,
    oidcIssuer: cluster.oidcIssuer,
    oidcProviderUrl: cluster.oidcProviderUrl,
    oidcProviderArn: spec.createOidcProvider ? addOidcProvider(context, cluster) : "",
    nodeGroups: Object.fromEntries(
      selfManaged.map(({ key, component }) => [
        key,
        { name: component.autoScalingGroup.name, nodeSecurityGroupId: component.nodeSecurityGroupId },
      ]),
    ),
    managedNodeGroups: Object.fromEntries(
      managed.map(({ key, component }) => [
        key,
        { name: component.nodeGroup.nodeGroupName, nodeSecurityGroupId: vpcConfig.clusterSecurityGroupId },
      ]),
    ),
  };
  return { attributes, check };
}
