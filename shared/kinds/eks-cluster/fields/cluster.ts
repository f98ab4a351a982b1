import type { eks } from "@pulumi/aws/types/input.js";
import type { ClusterArgs } from "@pulumi/eks";
import type { AutoModeOptionsArgs, ClusterComputeConfigArgs, FargateProfileArgs } from "@pulumi/eks/types/input.js";
import * as z from "zod";
import { objectFor } from "../../common/args.ts";
import { tags } from "../../common/tags.ts";
import { accessEntry, roleMapping, userMapping } from "./access.ts";
import { addon, coreAddon, vpcCni } from "./addons.ts";
import { managedGroup, selfManagedGroup } from "./node-groups.ts";
import * as value from "./values.ts";

const fargateProfile = objectFor<FargateProfileArgs>()({
  podExecutionRoleArn: value.roleArn.optional().describe("The role that pulls pods' images. Left out, one is made."),
  subnetIds: value.subnetIds.optional().describe("Private subnets for the pods. Left out, the cluster's."),
  selectors: z
    .array(
      objectFor<eks.FargateProfileSelector>()({
        namespace: z.string().min(1).describe("The pods' namespace. It may hold the wildcards * and ?."),
        labels: z.record(z.string(), z.string()).optional().describe("Up to five labels that the pods must have."),
      }),
    )
    .min(1)
    .max(5)
    .optional()
    .describe("Which pods run on Fargate. Left out, those in default and kube-system."),
});

const autoMode = objectFor<AutoModeOptionsArgs>()({
  enabled: z.boolean().describe("Whether Auto Mode is on."),
  createNodeRole: z.boolean().optional().describe("Make a role for its nodes. Left out, true."),
  computeConfig: objectFor<ClusterComputeConfigArgs>()({
    nodePools: z
      .array(z.enum(["general-purpose", "system"]))
      .optional()
      .describe("The built-in pools. Left out, both."),
    nodeRoleArn: value.roleArn.optional().describe("An existing role for their nodes."),
  })
    .optional()
    .describe("The nodes that Auto Mode launches."),
});

const group = selfManagedGroup.shape;

/** Short forms of `nodeGroupOptions`. */
export const DEFAULT_GROUP_FIELDS = {
  instanceType: group.instanceType.describe("The default node group's instance type. Left out, t3.medium."),
  minSize: group.minSize.describe("The fewest nodes of the default node group. Left out, 1."),
  maxSize: group.maxSize.describe("The most nodes of the default node group. Left out, 2."),
  desiredCapacity: group.desiredCapacity.describe("How many nodes the default node group runs. Left out, 2."),
  gpu: group.gpu.describe("Short for nodeGroupOptions.gpu."),
  instanceProfileName: group.instanceProfileName.describe("Short for nodeGroupOptions.instanceProfileName."),
  nodeAmiId: group.amiId.describe("Short for nodeGroupOptions.amiId."),
  nodeSubnetIds: group.nodeSubnetIds.describe("Short for nodeGroupOptions.nodeSubnetIds."),
  nodeAssociatePublicIpAddress: group.nodeAssociatePublicIpAddress.describe(
    "Short for nodeGroupOptions.nodeAssociatePublicIpAddress.",
  ),
  nodePublicKey: group.nodePublicKey.describe("Short for nodeGroupOptions.nodePublicKey."),
  nodeRootVolumeSize: group.nodeRootVolumeSize.describe("Short for nodeGroupOptions.nodeRootVolumeSize."),
  nodeRootVolumeEncrypted: group.nodeRootVolumeEncrypted.describe(
    "Short for nodeGroupOptions.nodeRootVolumeEncrypted.",
  ),
  nodeUserData: group.nodeUserData.describe("Short for nodeGroupOptions.nodeUserData."),
};

/** Credentials and proxies belong to the install, and Kubernetes objects to whatever deploys into the cluster. */
type LeftOut =
  "creationRoleProvider" | "providerCredentialOpts" | "proxy" | "storageClasses" | "enableConfigMapMutable";
type Own =
  | "serviceRole"
  | "instanceRole"
  | "instanceRoles"
  | "clusterSecurityGroup"
  | "nodeGroupOptions"
  | "nodeGroups"
  | "managedNodeGroups"
  | "addons";

export const clusterFields = objectFor<ClusterArgs, LeftOut, Own>()({
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w-]{0,99}$/, "Use up to 100 letters, digits, hyphens and underscores.")
    .optional()
    .describe("The cluster's name. Left out, Landfall derives one. A change replaces the cluster."),
  version: value.kubernetesVersion
    .optional()
    .describe("The Kubernetes version. It rises one minor version at a time. Left out, EKS's default at creation."),

  vpcId: z.string().optional().describe("The cluster's VPC. Left out, that of its subnets, or else the default VPC."),
  subnetIds: value.subnetIds.optional().describe("Subnets in two zones or more. Their routes tell which are private."),
  publicSubnetIds: value.subnetIds.optional().describe("Public subnets, in place of subnetIds."),
  privateSubnetIds: value.subnetIds.optional().describe("Private subnets, in place of subnetIds. Nodes run in these."),
  endpointPublicAccess: z.boolean().optional().describe("Serve the Kubernetes API on the internet. Left out, true."),
  endpointPrivateAccess: z.boolean().optional().describe("Serve the Kubernetes API inside the VPC. Left out, false."),
  publicAccessCidrs: z
    .array(z.string())
    .min(1)
    .max(40)
    .optional()
    .describe("Who may reach the public endpoint. Left out, everyone."),
  ipFamily: z
    .enum(["ipv4", "ipv6"])
    .default("ipv4")
    .describe("The addresses of pods and services. A change replaces the cluster."),
  kubernetesServiceIpAddressRange: z
    .string()
    .optional()
    .describe("A private IPv4 range for services, from /12 to /24. A change replaces the cluster."),
  skipDefaultSecurityGroups: z
    .boolean()
    .optional()
    .describe(
      "Use only the security group that EKS makes, for the control plane and for nodes. Left out, only in Auto Mode.",
    ),
  clusterSecurityGroup: value.securityGroupId
    .optional()
    .describe("The id of an existing security group for the control plane."),

  authenticationMode: z
    .enum(["API", "API_AND_CONFIG_MAP", "CONFIG_MAP"])
    .default("API")
    .describe(
      "How principals are admitted. With the ConfigMap, the apply function must be able to reach the endpoint.",
    ),
  accessEntries: z
    .record(z.string(), accessEntry)
    .optional()
    .describe("Who may use the cluster, under keys of your choice."),
  roleMappings: z.array(roleMapping).optional().describe("Roles to list in the aws-auth ConfigMap."),
  userMappings: z.array(userMapping).optional().describe("Users to list in the aws-auth ConfigMap."),
  serviceRole: value.roleArn
    .optional()
    .describe("The ARN of the control plane's role. Left out, one is made. A change replaces the cluster."),
  instanceRole: value.roleArn.optional().describe("The ARN of an existing role for every node group that names none."),
  instanceRoles: z
    .array(value.roleArn)
    .optional()
    .describe("ARNs of more node roles to list in the aws-auth ConfigMap."),
  createInstanceRole: z
    .boolean()
    .optional()
    .describe(
      "Whether Landfall makes a node role and an instance profile. Left out, it does where a node group needs them.",
    ),
  createOidcProvider: z
    .boolean()
    .optional()
    .describe("Register the cluster's issuer with IAM, so that service accounts can assume roles."),

  skipDefaultNodeGroup: z
    .boolean()
    .optional()
    .describe("Make no default node group. Fargate and Auto Mode imply this."),
  nodeGroupOptions: selfManagedGroup.optional().describe("The default node group, which is self-managed."),
  ...DEFAULT_GROUP_FIELDS,
  nodeGroups: z.record(value.groupKey, selfManagedGroup).optional().describe("Self-managed node groups, by name."),
  managedNodeGroups: z
    .record(value.groupKey, managedGroup)
    .optional()
    .describe("Node groups that EKS manages, by name."),
  fargate: z.union([z.boolean(), fargateProfile]).optional().describe("Run pods on Fargate: true, or a profile."),
  autoMode: autoMode.optional().describe("Let EKS provide nodes, storage and load balancing. It needs `serviceRole`."),

  useDefaultVpcCni: z
    .boolean()
    .optional()
    .describe("Leave the VPC CNI as EKS installs it, with no add-on. Left out, only in Auto Mode."),
  vpcCniOptions: vpcCni.optional().describe("The VPC CNI add-on."),
  kubeProxyAddonOptions: coreAddon.optional().describe("The kube-proxy add-on. It is on, except in Auto Mode."),
  corednsAddonOptions: coreAddon
    .optional()
    .describe("The CoreDNS add-on. It is on once a node group or Fargate can run it."),
  addons: z
    .record(z.string().regex(/^[A-Za-z0-9][\w-]*$/, "Give an add-on's name, such as aws-ebs-csi-driver."), addon)
    .optional()
    .describe("Other EKS add-ons, by their names. They are installed after the nodes."),
  bootstrapSelfManagedAddons: z
    .boolean()
    .optional()
    .describe("Whether EKS installs its own CNI, kube-proxy and CoreDNS at creation. Later changes are ignored."),

  enabledClusterLogTypes: z
    .array(z.enum(["api", "audit", "authenticator", "controllerManager", "scheduler"]))
    .optional()
    .describe("Control plane logs to send to CloudWatch."),
  encryptionConfigKeyArn: z
    .string()
    .optional()
    .describe("A KMS key for Kubernetes secrets. It can be added later, but not changed."),
  deletionProtection: z.boolean().optional().describe("Make EKS refuse to delete the cluster, also for Landfall."),
  upgradePolicy: objectFor<eks.ClusterUpgradePolicy>()({
    supportType: z
      .enum(["STANDARD", "EXTENDED"])
      .describe("STANDARD lets EKS upgrade the cluster; EXTENDED pays to stay."),
  })
    .optional()
    .describe("What happens when the version leaves standard support."),

  tags: tags.describe("Tags for the cluster and everything that belongs to it."),
  clusterTags: tags.describe("Tags for the cluster alone."),
  clusterSecurityGroupTags: tags.describe("Tags for the control plane's security group."),
  nodeSecurityGroupTags: tags.describe("Tags for the nodes' security group."),
});

export type EksClusterSpec = z.output<typeof clusterFields>;
