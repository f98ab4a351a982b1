import type { ec2, eks } from "@pulumi/aws/types/input.js";
import type { ManagedNodeGroupArgs, NodeGroupV2Args } from "@pulumi/eks";
import type { NodeadmOptionsArgs, TaintArgs } from "@pulumi/eks/types/input.js";
import * as z from "zod";
import { objectFor } from "../../common/args.ts";
import { tags } from "../../common/tags.ts";
import { AMI_TYPES, OPERATING_SYSTEMS } from "../images.ts";
import * as value from "./values.ts";

const count = z.int().min(0);

const nodeadmPart = objectFor<NodeadmOptionsArgs>()({
  content: z.string().describe("The text of this part."),
  contentType: z.string().describe("Its MIME type, such as application/node.eks.aws or text/x-shellscript."),
});

/** What self-managed and managed groups have in common. */
const shared = {
  amiId: value.amiId
    .optional()
    .describe("The nodes' image. Left out, the newest EKS image is chosen once for each version and AMI type."),
  amiType: z
    .enum(AMI_TYPES)
    .optional()
    .describe("The family of EKS images. Left out, it follows from operatingSystem, gpu and the instance type."),
  operatingSystem: z.enum(OPERATING_SYSTEMS).optional().describe("What the nodes run. Left out, AL2023."),
  gpu: z.boolean().optional().describe("Choose the image that has NVIDIA's drivers."),
  version: value.kubernetesVersion.optional().describe("The nodes' Kubernetes version. Left out, the cluster's."),
  labels: value.labels.optional().describe("Kubernetes labels of the nodes."),
  kubeletExtraArgs: z.string().optional().describe("More flags for the kubelet. Not for Bottlerocket."),
  bootstrapExtraArgs: z.string().optional().describe("More flags for the bootstrap script. Only for AL2."),
  bottlerocketSettings: value.freeForm.optional().describe("Settings to merge into Bottlerocket's own."),
  nodeadmExtraOptions: z.array(nodeadmPart).optional().describe("More parts for the user data. Only for AL2023."),
  ignoreScalingChanges: z
    .boolean()
    .optional()
    .describe("Set the desired size only on creation, and then leave it to an autoscaler."),
};

const selfManagedTaint = objectFor<TaintArgs>()({
  value: value.labelValue.default("").describe("The taint's value."),
  effect: z
    .enum(["NoSchedule", "NoExecute", "PreferNoSchedule"])
    .describe("What happens to pods that do not tolerate it."),
});

const tagSpecification = objectFor<ec2.LaunchTemplateTagSpecification>()({
  resourceType: z
    .enum(["instance", "volume", "network-interface", "spot-instances-request"])
    .describe("What is tagged."),
  tags: z.record(z.string(), z.string()).describe("The tags that it gets at launch."),
});

/** A spec holds ids, not objects. The plugin never reads the last two for this kind of group. */
type NotForSpecs =
  | "cluster"
  | "clusterIngressRule"
  | "instanceProfile"
  | "nodeSecurityGroup"
  | "cloudFormationTags"
  | "encryptRootBlockDevice";

export const selfManagedGroup = objectFor<NodeGroupV2Args, NotForSpecs, "extraNodeSecurityGroups">()({
  instanceType: value.instanceType.optional().describe("The nodes' instance type. Left out, t3.medium."),
  minSize: count.optional().describe("The fewest nodes. Left out, 1."),
  maxSize: count.optional().describe("The most nodes. Left out, 2."),
  desiredCapacity: count.optional().describe("How many nodes run. Left out, 2."),
  ...shared,
  taints: z.record(value.labelKey, selfManagedTaint).optional().describe("Kubernetes taints of the nodes, by key."),
  spotPrice: z
    .string()
    .regex(/^\d+(\.\d+)?$/, "Give US dollars for an hour, such as 0.05.")
    .optional()
    .describe("Use Spot instances, at no more than this hourly price."),
  minRefreshPercentage: count
    .max(100)
    .optional()
    .describe("The share of nodes that stays in service while they are replaced. Left out, 50."),
  instanceProfileName: z
    .string()
    .optional()
    .describe("An existing instance profile. Its role is admitted to the cluster. Left out, Landfall makes one."),
  nodeSubnetIds: value.subnetIds
    .optional()
    .describe("Where nodes run. Left out, in the cluster's private subnets, or its public ones if it has no others."),
  nodeAssociatePublicIpAddress: z
    .boolean()
    .optional()
    .describe(
      "Give nodes public addresses. Left out, only nodes in public subnets get them, as they have no other way out.",
    ),
  nodeSecurityGroupId: value.securityGroupId
    .optional()
    .describe("An existing security group for the nodes. Left out, the cluster's node security group."),
  clusterIngressRuleId: z
    .string()
    .optional()
    .describe("The rule that admits nodeSecurityGroupId to the control plane. Nodes start only once it exists."),
  extraNodeSecurityGroups: z
    .array(value.securityGroupId)
    .optional()
    .describe("Ids of more security groups for the nodes."),
  keyName: z.string().optional().describe("An existing key pair for SSH."),
  nodePublicKey: z.string().optional().describe("A public key for SSH, from which a key pair is made."),
  nodeUserData: z.string().optional().describe("A script that runs at the end of boot. Not for Bottlerocket."),
  nodeUserDataOverride: z.string().optional().describe("The whole user data, which must itself join the cluster."),
  nodeRootVolumeSize: z.int().min(1).optional().describe("The root volume's size in GiB."),
  nodeRootVolumeType: z
    .enum(["standard", "gp2", "gp3", "st1", "sc1", "io1"])
    .optional()
    .describe("The root volume's type."),
  nodeRootVolumeEncrypted: z.boolean().optional().describe("Encrypt the root volume."),
  nodeRootVolumeIops: z.int().min(100).optional().describe("Provisioned IOPS of an io1 root volume."),
  nodeRootVolumeThroughput: z.int().min(125).optional().describe("Throughput of a gp3 root volume, in MiB/s."),
  nodeRootVolumeDeleteOnTermination: z.boolean().optional().describe("Delete the root volume with its instance."),
  enableDetailedMonitoring: z.boolean().optional().describe("Report instance metrics every minute."),
  autoScalingGroupTags: tags.describe("Tags for the Auto Scaling group and its instances."),
  launchTemplateTagSpecifications: z
    .array(tagSpecification)
    .optional()
    .describe("Tags for what the launch template launches."),
});

const managedTaint = objectFor<eks.NodeGroupTaint>()({
  key: value.labelKey.describe("The taint's key."),
  value: value.labelValue.optional().describe("The taint's value."),
  effect: z
    .enum(["NO_SCHEDULE", "NO_EXECUTE", "PREFER_NO_SCHEDULE"])
    .describe("What happens to pods that do not tolerate it."),
});

const groupName = z.string().regex(/^[A-Za-z0-9][\w-]*$/, "Use letters, digits, hyphens and underscores.");

export const managedGroup = objectFor<ManagedNodeGroupArgs, "cluster" | "clusterName" | "nodeRole", "scalingConfig">()({
  nodeGroupName: groupName.max(63).optional().describe("The group's name. Left out, Landfall derives one."),
  nodeGroupNamePrefix: groupName.max(37).optional().describe("Text that the derived name begins with."),
  instanceTypes: z
    .array(value.instanceType)
    .min(1)
    .max(20)
    .optional()
    .describe("The nodes' instance types. Left out, t3.medium."),
  capacityType: z.enum(["ON_DEMAND", "SPOT"]).optional().describe("How instances are bought. Left out, ON_DEMAND."),
  diskSize: z.int().min(1).optional().describe("The root volume's size in GiB. Left out, 20."),
  scalingConfig: objectFor<eks.NodeGroupScalingConfig, never, keyof eks.NodeGroupScalingConfig>()({
    minSize: count.optional().describe("The fewest nodes. Left out, 1."),
    maxSize: z.int().min(1).optional().describe("The most nodes. Left out, 2."),
    desiredSize: count.optional().describe("How many nodes run. Left out, 2."),
  })
    .optional()
    .describe("The group's size."),
  ...shared,
  releaseVersion: z
    .string()
    .optional()
    .describe("A release of the EKS image. Left out, nodes keep theirs until the version changes."),
  forceUpdateVersion: z
    .boolean()
    .optional()
    .describe("Replace nodes even where a disruption budget forbids draining them."),
  taints: z.array(managedTaint).max(50).optional().describe("Kubernetes taints of the nodes."),
  nodeRoleArn: value.roleArn
    .optional()
    .describe("The nodes' role. Left out, the cluster's instanceRole, or one that Landfall makes."),
  subnetIds: value.subnetIds
    .optional()
    .describe("Where nodes run. Left out, in the cluster's private subnets, or its public ones if it has no others."),
  launchTemplate: objectFor<eks.NodeGroupLaunchTemplate>()({
    id: z.string().optional().describe("The template's id."),
    name: z.string().optional().describe("The template's name."),
    version: z
      .string()
      .regex(/^[1-9]\d*$/, "Give the version's number.")
      .describe("The number of the version to run."),
  })
    .optional()
    .describe("An existing launch template, by id or by name."),
  remoteAccess: objectFor<eks.NodeGroupRemoteAccess>()({
    ec2SshKey: z.string().describe("An existing key pair."),
    sourceSecurityGroupIds: z
      .array(value.securityGroupId)
      .optional()
      .describe("Who may connect. Left out, EKS opens port 22 to everyone."),
  })
    .optional()
    .describe("SSH access to the nodes."),
  userData: z.string().optional().describe("The whole user data, which must itself join the cluster."),
  enableIMDSv2: z.boolean().optional().describe("Require session tokens for instance metadata."),
  enableEfaSupport: z.boolean().optional().describe("Attach Elastic Fabric Adapters, in a placement group."),
  placementGroupAvailabilityZone: z.string().optional().describe("The zone of that placement group."),
  tags: tags.describe("Tags for the node group. EKS does not pass them on to instances."),
});

export type SelfManagedGroup = z.output<typeof selfManagedGroup>;
export type ManagedGroup = z.output<typeof managedGroup>;
