import { LaunchTemplate } from "@pulumi/aws/ec2/launchTemplate.js";
import { PlacementGroup } from "@pulumi/aws/ec2/placementGroup.js";
import type { Cluster } from "@pulumi/aws/eks/cluster.js";
import { NodeGroup, type NodeGroupArgs } from "@pulumi/aws/eks/nodeGroup.js";
import type { ManagedNodeGroupArgs } from "@pulumi/eks";
import type * as pulumi from "@pulumi/pulumi";
import { controlPlaneOf } from "./component.ts";
import { userDataFor } from "./user-data.ts";

function launchTemplate(
  name: string,
  args: ManagedNodeGroupArgs,
  cluster: pulumi.Output<Cluster>,
  parent: pulumi.Resource,
): LaunchTemplate {
  const { amiId, diskSize, enableIMDSv2, tags } = args;
  const placement = args.enableEfaSupport
    ? new PlacementGroup(name, { strategy: "cluster", tags }, { parent })
    : undefined;
  const inputs = {
    imageId: amiId,
    userData: amiId ? userDataFor(args, cluster) : undefined,
    blockDeviceMappings: diskSize ? [{ deviceName: "/dev/xvda", ebs: { volumeSize: diskSize } }] : undefined,
    metadataOptions:
      enableIMDSv2 === undefined
        ? undefined
        : { httpEndpoint: "enabled", httpPutResponseHopLimit: 2, httpTokens: enableIMDSv2 ? "required" : "optional" },
    placement: placement && { groupName: placement.name },
  };
  return new LaunchTemplate(`${name}-launchTemplate`, inputs, { parent });
}

export function buildManagedGroup(name: string, args: ManagedNodeGroupArgs, parent: pulumi.Resource): pulumi.Inputs {
  const cluster = controlPlaneOf(args.cluster);
  const needsTemplate = [args.amiId, args.enableIMDSv2, args.enableEfaSupport].some((value) => value !== undefined);
  const template = needsTemplate ? launchTemplate(name, args, cluster, parent) : undefined;
  const inputs = {
    ...args,
    clusterName: cluster.name,
    version: args.version ?? (args.amiId || args.launchTemplate ? undefined : cluster.version),
    ...(template && {
      diskSize: undefined,
      launchTemplate: { id: template.id, version: template.latestVersion.apply(String) },
    }),
  };
  // The class takes from these only the arguments that it has.
  const ignoreChanges = args.ignoreScalingChanges ? ["scalingConfig.desiredSize"] : [];
  return { nodeGroup: new NodeGroup(name, inputs as NodeGroupArgs, { parent, ignoreChanges }) };
}
