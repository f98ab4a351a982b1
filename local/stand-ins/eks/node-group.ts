import { Group } from "@pulumi/aws/autoscaling/group.js";
import { getAmiOutput } from "@pulumi/aws/ec2/getAmi.js";
import { KeyPair } from "@pulumi/aws/ec2/keyPair.js";
import { LaunchTemplate } from "@pulumi/aws/ec2/launchTemplate.js";
import type { Cluster } from "@pulumi/aws/eks/cluster.js";
import type { NodeGroupV2Args } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";
import { controlPlaneOf } from "./component.ts";
import { userDataFor } from "./user-data.ts";

type Args = Omit<NodeGroupV2Args, "cluster">;

function asText(value: pulumi.Input<boolean> | undefined): pulumi.Output<string> | undefined {
  return value === undefined ? undefined : pulumi.output(value).apply(String);
}

function launchTemplate(
  name: string,
  args: Args,
  cluster: pulumi.Output<Cluster>,
  parent?: pulumi.Resource,
): LaunchTemplate {
  const { nodePublicKey: publicKey, spotPrice: maxPrice, enableDetailedMonitoring: monitored } = args;
  const ebs = {
    volumeSize: args.nodeRootVolumeSize,
    volumeType: args.nodeRootVolumeType,
    iops: args.nodeRootVolumeIops,
    throughput: args.nodeRootVolumeThroughput,
    encrypted: asText(args.nodeRootVolumeEncrypted),
    deleteOnTermination: asText(args.nodeRootVolumeDeleteOnTermination),
  };
  const securityGroups = pulumi
    .all([args.nodeSecurityGroupId ?? "", pulumi.output(args.extraNodeSecurityGroups ?? []), args.clusterIngressRuleId])
    .apply(([own, extra]) => [own, ...extra.map(({ id }) => id)]);
  const filters = [{ name: "image-id", values: [args.amiId ?? ""] }];
  const image = getAmiOutput({ owners: ["self", "amazon"], includeDeprecated: true, filters }, { parent });
  const inputs = {
    imageId: image.imageId,
    instanceType: args.instanceType ?? "t3.medium",
    iamInstanceProfile: { name: args.instanceProfileName },
    keyName: publicKey ? new KeyPair(`${name}-keyPair`, { publicKey }, { parent }).keyName : args.keyName,
    instanceMarketOptions: maxPrice ? { marketType: "spot", spotOptions: { maxPrice } } : undefined,
    blockDeviceMappings: Object.values(ebs).some((value) => value !== undefined)
      ? [{ deviceName: "/dev/xvda", ebs }]
      : [],
    networkInterfaces: [
      { associatePublicIpAddress: asText(args.nodeAssociatePublicIpAddress ?? true), securityGroups },
    ],
    monitoring: monitored === undefined ? undefined : { enabled: monitored },
    tagSpecifications: args.launchTemplateTagSpecifications,
    userData: userDataFor(args, cluster),
  };
  return new LaunchTemplate(`${name}-launchTemplate`, inputs, { parent });
}

export function selfManagedNodes(
  name: string,
  args: Args,
  cluster: pulumi.Output<Cluster>,
  options: pulumi.ResourceOptions,
): Group {
  const template = launchTemplate(name, args, cluster, options.parent);
  const tags = pulumi.all([cluster.name, args.autoScalingGroupTags ?? {}]).apply(([clusterName, own]) => {
    const added = { [`kubernetes.io/cluster/${clusterName}`]: "owned", Name: `${clusterName}-worker` };
    return [...Object.entries(own), ...Object.entries(added)].map(([key, value]) => ({
      key,
      value,
      propagateAtLaunch: true,
    }));
  });
  const inputs = {
    minSize: args.minSize ?? 1,
    maxSize: args.maxSize ?? 2,
    desiredCapacity: args.desiredCapacity ?? 2,
    launchTemplate: { name: template.name, version: template.latestVersion.apply(String) },
    vpcZoneIdentifiers: args.nodeSubnetIds,
    instanceRefresh: { strategy: "Rolling", preferences: { minHealthyPercentage: args.minRefreshPercentage ?? 50 } },
    tags,
  };
  return new Group(name, inputs, { ...options, ignoreChanges: args.ignoreScalingChanges ? ["desiredCapacity"] : [] });
}

export function buildNodeGroup(name: string, args: NodeGroupV2Args, parent: pulumi.Resource): pulumi.Inputs {
  return {
    autoScalingGroup: selfManagedNodes(name, args, controlPlaneOf(args.cluster), { parent }),
    nodeSecurityGroupId: args.nodeSecurityGroupId,
  };
}
