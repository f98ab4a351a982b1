import { AccessEntry } from "@pulumi/aws/eks/accessEntry.js";
import { AccessPolicyAssociation } from "@pulumi/aws/eks/accessPolicyAssociation.js";
import { Cluster, type ClusterArgs as ControlPlaneArgs } from "@pulumi/aws/eks/cluster.js";
import { FargateProfile } from "@pulumi/aws/eks/fargateProfile.js";
import type { ClusterArgs } from "@pulumi/eks";
import type { FargateProfileArgs } from "@pulumi/eks/types/input.js";
import * as pulumi from "@pulumi/pulumi";
import { kubeProxy, vpcCni } from "./addons.ts";
import { awsAuth } from "./aws-auth.ts";
import { selfManagedNodes } from "./node-group.ts";
import { controlPlaneGroup, mergedTags, nodeGroupSecurity } from "./security-groups.ts";
import { serviceRole } from "./service-role.ts";

const AUTO_MODE_POLICIES = ["Compute", "BlockStorage", "LoadBalancing", "Networking"].map(
  (part) => `AmazonEKS${part}Policy`,
);

function autoMode(name: string, { autoMode, tags }: ClusterArgs, parent: pulumi.Resource): Partial<ControlPlaneArgs> {
  if (!autoMode?.enabled) return {};
  const policies = ["AmazonEKSWorkerNodeMinimalPolicy", "AmazonEC2ContainerRegistryPullOnly"];
  const made = autoMode.createNodeRole
    ? serviceRole(`${name}-nodeRole`, { service: "ec2.amazonaws.com", policies, tags }, parent)
    : undefined;
  return {
    bootstrapSelfManagedAddons: false,
    storageConfig: { blockStorage: { enabled: true } },
    computeConfig: pulumi.all([made, autoMode.computeConfig]).apply(([nodeRoleArn, config]) => ({
      enabled: true,
      nodeRoleArn,
      nodePools: ["general-purpose", "system"],
      ...config,
    })),
  };
}

function controlPlane(
  name: string,
  args: ClusterArgs,
  securityGroupId: pulumi.Output<string> | undefined,
  parent: pulumi.Resource,
): Cluster {
  const { tags, encryptionConfigKeyArn: keyArn } = args;
  const isAuto = args.autoMode?.enabled;
  const policies = ["AmazonEKSClusterPolicy", ...(isAuto ? AUTO_MODE_POLICIES : [])];
  const inputs: ControlPlaneArgs = {
    name: args.name,
    version: args.version,
    roleArn: args.serviceRole
      ? pulumi.output(args.serviceRole).arn
      : serviceRole(`${name}-eksRole`, { service: "eks.amazonaws.com", policies, tags }, parent),
    vpcConfig: {
      subnetIds: pulumi.all([args.publicSubnetIds ?? [], args.privateSubnetIds ?? []]).apply((lists) => lists.flat()),
      securityGroupIds: securityGroupId && [securityGroupId],
      endpointPublicAccess: args.endpointPublicAccess,
      endpointPrivateAccess: args.endpointPrivateAccess,
      publicAccessCidrs: args.publicAccessCidrs,
    },
    kubernetesNetworkConfig: {
      ipFamily: args.ipFamily,
      serviceIpv4Cidr: args.kubernetesServiceIpAddressRange,
      elasticLoadBalancing: isAuto ? { enabled: true } : undefined,
    },
    accessConfig: { authenticationMode: args.authenticationMode, bootstrapClusterCreatorAdminPermissions: true },
    bootstrapSelfManagedAddons: args.bootstrapSelfManagedAddons ?? true,
    encryptionConfig: keyArn ? { provider: { keyArn }, resources: ["secrets"] } : undefined,
    enabledClusterLogTypes: args.enabledClusterLogTypes,
    deletionProtection: args.deletionProtection,
    upgradePolicy: args.upgradePolicy,
    tags: mergedTags(`${name}-eksCluster`, args.clusterTags, tags),
    ...autoMode(name, args, parent),
  };
  const ignoreChanges = ["accessConfig.bootstrapClusterCreatorAdminPermissions", "bootstrapSelfManagedAddons"];
  return new Cluster(`${name}-eksCluster`, inputs, { parent, ignoreChanges });
}

function accessEntries(
  name: string,
  args: ClusterArgs,
  clusterName: pulumi.Output<string>,
  parent: pulumi.Resource,
): AccessEntry[] {
  return Object.entries(args.accessEntries ?? {}).map(([key, { accessPolicies = {}, username, ...inputs }]) => {
    const entry = new AccessEntry(`${name}-${key}`, { ...inputs, clusterName, userName: username }, { parent });
    for (const [policy, association] of Object.entries(accessPolicies)) {
      const { policyArn, accessScope } = pulumi.output(association);
      const inputs = { clusterName, principalArn: entry.principalArn, policyArn, accessScope };
      new AccessPolicyAssociation(`${name}-${key}-${policy}`, inputs, { parent: entry });
    }
    return entry;
  });
}

function fargateProfile(
  name: string,
  args: ClusterArgs,
  clusterName: pulumi.Output<string>,
  parent: pulumi.Resource,
): FargateProfile {
  const { podExecutionRoleArn, subnetIds, selectors } = args.fargate as FargateProfileArgs;
  const role = {
    service: "eks-fargate-pods.amazonaws.com",
    policies: ["AmazonEKSFargatePodExecutionRolePolicy"],
    tags: args.tags,
  };
  const inputs = {
    clusterName,
    subnetIds,
    podExecutionRoleArn: podExecutionRoleArn ?? serviceRole(`${name}-podExecutionRole`, role, parent),
    selectors: selectors ?? [{ namespace: "default" }, { namespace: "kube-system" }],
  };
  const logicalName = /^eks(-|$)/i.test(name) ? `${name.replace("-", "_")}fargateProfile` : `${name}-fargateProfile`;
  return new FargateProfile(logicalName, inputs, { parent });
}

export function buildCluster(name: string, args: ClusterArgs, parent: pulumi.Resource): pulumi.Inputs {
  const skipGroups = args.skipDefaultSecurityGroups;
  const givenGroup = args.clusterSecurityGroup && pulumi.output(args.clusterSecurityGroup).id;
  const ownGroup = givenGroup ?? (skipGroups ? undefined : controlPlaneGroup(name, args, parent));
  const cluster = controlPlane(name, args, ownGroup, parent);
  const securityGroupId = ownGroup ?? cluster.vpcConfig.clusterSecurityGroupId;
  const security = skipGroups
    ? { nodeSecurityGroupId: cluster.vpcConfig.clusterSecurityGroupId, clusterIngressRuleId: "" }
    : nodeGroupSecurity(name, args, { name: cluster.name, securityGroupId }, parent);

  const entries = [
    ...accessEntries(name, args, cluster.name, parent),
    ...(args.authenticationMode === "API" ? [] : [awsAuth(name, args, cluster, parent)]),
  ];
  kubeProxy(name, args, cluster.name, parent);
  const cni = args.useDefaultVpcCni ? [] : [vpcCni(name, args, cluster.name, { parent, dependsOn: entries })];
  const profile = args.fargate ? fargateProfile(name, args, cluster.name, parent) : undefined;
  const autoScalingGroup = args.skipDefaultNodeGroup
    ? undefined
    : selfManagedNodes(name, { ...security, ...args.nodeGroupOptions }, pulumi.output(cluster), {
        parent,
        dependsOn: cni,
      });

  const issuer = cluster.identities.apply((identities) => identities[0]?.oidcs[0]?.issuer ?? "");
  return {
    ...security,
    core: { cluster },
    eksCluster: cluster,
    clusterSecurityGroupId: securityGroupId,
    defaultNodeGroup: autoScalingGroup && { autoScalingGroup },
    defaultNodeGroupAsgName: autoScalingGroup?.name ?? "",
    fargateProfileId: profile?.id ?? "",
    fargateProfileStatus: profile?.status ?? "",
    oidcProviderUrl: issuer,
    oidcIssuer: issuer.apply((url) => url.replace("https://", "")),
    oidcProviderArn: "",
  };
}
