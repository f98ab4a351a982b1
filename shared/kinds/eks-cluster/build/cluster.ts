import { SecurityGroup } from "@pulumi/aws/ec2/securityGroup.js";
import { Cluster, type ClusterArgs } from "@pulumi/eks";
import { pick } from "es-toolkit";
import { skipsSecurityGroups } from "../layout.ts";
import { CLUSTER, FARGATE_PROFILE } from "../look-ups.ts";
import type { Access } from "./access.ts";
import type { Addons } from "./addons.ts";
import { nameChildren, tagChildren, withoutRolePaths, withTransforms } from "./children.ts";
import type { Context } from "./context.ts";
import { existing } from "./existing.ts";
import type { PreparedGroup } from "./self-managed.ts";

const PASSED_ON = [
  "name",
  "authenticationMode",
  "roleMappings",
  "userMappings",
  "autoMode",
  "bootstrapSelfManagedAddons",
  "deletionProtection",
  "enabledClusterLogTypes",
  "endpointPrivateAccess",
  "publicAccessCidrs",
  "ipFamily",
  "kubernetesServiceIpAddressRange",
  "upgradePolicy",
  "tags",
  "clusterTags",
  "clusterSecurityGroupTags",
  "nodeSecurityGroupTags",
] as const;

/** Taking a key away replaces the cluster, which a rollback must not come to. */
function encryptionKey({ spec, scope, plane }: Context): string | undefined {
  const key = plane.live?.encryptionConfig?.[0]?.provider?.keyArn;
  if (!scope.rollingBack || !key || spec.encryptionConfigKeyArn) return spec.encryptionConfigKeyArn;
  scope.note(`The secrets of ${scope.name} stay encrypted with ${key}, because EKS cannot undo that.`);
  return key;
}

function nonEmpty(ids: string[]): string[] | undefined {
  return ids.length > 0 ? ids : undefined;
}

function fargateArgs({ spec: { fargate }, placement }: Context): ClusterArgs["fargate"] {
  if (!fargate) return undefined;
  const profile = fargate === true ? {} : fargate;
  return { ...profile, subnetIds: (profile.subnetIds ?? placement.privateSubnetIds).toSorted() };
}

export function addCluster(
  context: Context,
  access: Access,
  addons: Addons,
  defaultGroup: PreparedGroup | undefined,
): Cluster {
  const { spec, scope, plane, placement } = context;
  const groupId = spec.clusterSecurityGroup;
  const args: ClusterArgs = {
    ...pick(spec, PASSED_ON),
    ...access.clusterArgs,
    ...addons.clusterArgs,
    version: spec.version && plane.version,
    vpcId: placement.vpcId,
    publicSubnetIds: nonEmpty(placement.publicSubnetIds),
    privateSubnetIds: nonEmpty(placement.privateSubnetIds),
    // True is AWS's default. Saying so makes the plugin poll the endpoint, for up to five minutes in every pass.
    endpointPublicAccess: spec.endpointPublicAccess === false ? false : undefined,
    skipDefaultSecurityGroups: skipsSecurityGroups(spec),
    clusterSecurityGroup:
      groupId === undefined ? undefined : existing(scope, SecurityGroup, `${scope.name}.control-plane`, groupId),
    encryptionConfigKeyArn: encryptionKey(context),
    createInstanceRole: false,
    skipDefaultNodeGroup: !defaultGroup,
    nodeGroupOptions: defaultGroup && { instanceProfileName: access.instanceProfileName, ...defaultGroup.args },
    fargate: fargateArgs(context),
    // The plugin's token command would otherwise run as the apply function, which the cluster does not know.
    providerCredentialOpts: { roleArn: scope.roleArn },
    // Otherwise a change replaces aws-auth with one of the same name, and deleting the old one then deletes the new.
    enableConfigMapMutable: spec.authenticationMode === "API" ? undefined : true,
  };
  const transforms = [
    nameChildren(scope, CLUSTER, {}),
    withoutRolePaths,
    ...addons.transforms,
    ...(defaultGroup?.transforms ?? []),
    tagChildren(FARGATE_PROFILE, spec.tags ?? {}),
  ];
  return scope.component((options) => new Cluster(scope.name, args, withTransforms(options, transforms)));
}
