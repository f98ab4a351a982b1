import { GetInstanceProfileCommand, IAMClient } from "@aws-sdk/client-iam";
import { InstanceProfile } from "@pulumi/aws/iam/instanceProfile.js";
import { Role } from "@pulumi/aws/iam/role.js";
import type { ClusterArgs } from "@pulumi/eks";
import type { AccessEntryArgs } from "@pulumi/eks/types/input.js";
import type * as pulumi from "@pulumi/pulumi";
import { compact, findKey, keyBy, uniq } from "es-toolkit";
import { unlessMissing } from "../../../aws/errors.ts";
import { digest } from "../../../digest.ts";
import { LandfallError } from "../../../errors.ts";
import { isUnknown, UNKNOWN } from "../../../spec/unknown.ts";
import { addRole, awsPolicy, type MadeRole } from "../../common/role.ts";
import type { Scope } from "../../scope.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import { managedGroupsOf, selfManagedGroupsOf } from "../layout.ts";
import { existing } from "./existing.ts";

/** Who nodes are, unless their group says otherwise, and the arguments that let everyone into the cluster. */
export interface Access {
  instanceRoleArn?: pulumi.Input<string>;
  instanceProfileName?: pulumi.Input<string>;
  managedRoleArn?: pulumi.Input<string>;
  clusterArgs: Pick<ClusterArgs, "accessEntries" | "instanceRoles" | "serviceRole">;
}

const NODE_POLICIES = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"];

function lastSegment(arn: string): string {
  return arn.replace(/.*[/:]/, "");
}

/**
 * EKS takes each principal once, and what a spec removes is deleted last. So an entry is named after its principal:
 * under the spec's key, renaming it would create it a second time. A stored format.
 */
function keyOf(arn: string): string {
  return `${lastSegment(arn)}-${digest(arn, 8)}`;
}

function addNodeRole(spec: EksClusterSpec, scope: Scope, part: string): MadeRole {
  // AWS's policy for the CNI covers only IPv4.
  const ipv6 = { Effect: "Allow", Action: "ec2:AssignIpv6Addresses", Resource: "*" };
  return addRole(scope, {
    part,
    service: "ec2.amazonaws.com",
    managedPolicyArns: NODE_POLICIES.map((name) => awsPolicy(scope, name)),
    statements: spec.ipFamily === "ipv6" ? [ipv6] : [],
    tags: spec.tags,
  });
}

async function roleOfProfile(scope: Scope, InstanceProfileName: string): Promise<string> {
  if (isUnknown(InstanceProfileName)) return UNKNOWN;
  const call = scope.aws.client(IAMClient).send(new GetInstanceProfileCommand({ InstanceProfileName }));
  const arn = (await unlessMissing(call, "NoSuchEntityException"))?.InstanceProfile?.Roles?.[0]?.Arn;
  if (arn) return arn;
  throw new LandfallError("Unresolved", `The instance profile ${InstanceProfileName} does not exist, or has no role.`);
}

function existingRole(scope: Scope, part: string, arn: string): Role {
  return existing(scope, Role, `${scope.name}.${part}`, lastSegment(arn));
}

async function namedNodeRoles(spec: EksClusterSpec, scope: Scope): Promise<string[]> {
  const profiles = uniq(compact(selfManagedGroupsOf(spec).map((group) => group.instanceProfileName)));
  const ofProfiles = await Promise.all(profiles.map((name) => roleOfProfile(scope, name)));
  const ofManaged = managedGroupsOf(spec).map((group) => group.nodeRoleArn);
  return uniq(compact([spec.instanceRole, ...(spec.instanceRoles ?? []), ...ofProfiles, ...ofManaged]));
}

function entriesOf(
  spec: EksClusterSpec,
  nodeRoles: Record<string, pulumi.Input<string>>,
): Record<string, AccessEntryArgs> {
  const entries: Record<string, AccessEntryArgs> = {};
  for (const [key, principalArn] of Object.entries(nodeRoles)) entries[key] = { principalArn, type: "EC2_LINUX" };
  for (const { accessPolicies, ...entry } of Object.values(spec.accessEntries ?? {})) {
    const policies = accessPolicies && keyBy(Object.values(accessPolicies), ({ policyArn }) => lastSegment(policyArn));
    entries[keyOf(entry.principalArn)] = { ...entry, accessPolicies: policies };
  }
  return entries;
}

/**
 * The plugin's own node role is not used: once the cluster has made a profile, it refuses every group that names one.
 * Managed groups get a role of their own, because EKS withdraws a role's access when it deletes its last managed group.
 */
export async function addAccess(spec: EksClusterSpec, scope: Scope): Promise<Access> {
  const { instanceRole, serviceRole, authenticationMode: mode } = spec;
  const own = findKey(spec.accessEntries ?? {}, ({ principalArn }) => principalArn === scope.roleArn);
  if (own) {
    const message = `Remove accessEntries.${own} from ${scope.name}: Landfall's own role creates the cluster, and so has an entry already.`;
    throw new LandfallError("InvalidSpec", message);
  }
  const named = await namedNodeRoles(spec, scope);

  const needsProfile = spec.createInstanceRole || selfManagedGroupsOf(spec).some((group) => !group.instanceProfileName);
  const needsManagedRole = managedGroupsOf(spec).some((group) => !group.nodeRoleArn);
  const nodes = needsProfile && !instanceRole ? addNodeRole(spec, scope, "nodes") : undefined;
  const managed = needsManagedRole && !instanceRole ? addNodeRole(spec, scope, "managed-nodes") : undefined;
  const role = nodes?.name ?? lastSegment(instanceRole ?? "");
  const profile = needsProfile ? scope.add(InstanceProfile, { role, tags: spec.tags }, { part: "nodes" }) : undefined;

  const nodeRoles = {
    ...(nodes && { nodes: nodes.arn }),
    ...(managed && { "managed-nodes": managed.arn }),
    ...keyBy(named, keyOf),
  };
  const roleObjects = (): Role[] => [
    ...compact([nodes?.resource, managed?.resource]),
    ...named.map((arn) => existingRole(scope, keyOf(arn), arn)),
  ];
  return {
    instanceRoleArn: nodes?.arn ?? instanceRole,
    instanceProfileName: profile?.name,
    managedRoleArn: managed?.arn ?? instanceRole,
    clusterArgs: {
      serviceRole: serviceRole === undefined ? undefined : existingRole(scope, "service-role", serviceRole),
      accessEntries: mode === "CONFIG_MAP" ? undefined : entriesOf(spec, nodeRoles),
      instanceRoles: mode === "API" ? undefined : roleObjects(),
    },
  };
}
