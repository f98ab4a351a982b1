import type { Group } from "@pulumi/aws/autoscaling/group.js";
import { SecurityGroup } from "@pulumi/aws/ec2/securityGroup.js";
import { type Cluster, NodeGroupV2, type NodeGroupV2Args } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";
import { omit } from "es-toolkit";
import type { GroupCheck } from "../../auto-scaling-group/check.ts";
import { LAUNCH_TEMPLATE } from "../../auto-scaling-group/look-ups.ts";
import type { SelfManagedGroup } from "../fields/node-groups.ts";
import { type AmiType, amiTypeOf, operatingSystemOf } from "../images.ts";
import { DEFAULT_INSTANCE_TYPE, DEFAULT_SIZE } from "../layout.ts";
import type { Access } from "./access.ts";
import { tagChildren, withoutCapacityWait, withTransforms } from "./children.ts";
import { chooseImage, requireFindableImage } from "./choices.ts";
import type { Context } from "./context.ts";
import { existing } from "./existing.ts";
import { nodeSubnets } from "./placement.ts";

/** What the default node group and `NodeGroupV2` both take. */
export interface PreparedGroup {
  args: Omit<NodeGroupV2Args, "cluster">;
  transforms: pulumi.ResourceTransform[];
}

export async function prepareGroup(context: Context, name: string, group: SelfManagedGroup): Promise<PreparedGroup> {
  const { spec, scope, plane, placement } = context;
  if (group.amiId) await requireFindableImage(scope, name, group.amiId);
  const image = await chooseImage(scope, scope.prior(LAUNCH_TEMPLATE, { logicalName: `${name}-launchTemplate` }), {
    amiId: group.amiId,
    // The rules have seen to it that there is one.
    amiType: amiTypeOf(group, [group.instanceType ?? DEFAULT_INSTANCE_TYPE]) as AmiType,
    version: group.version ?? plane.nodeVersion,
  });
  const subnets = group.nodeSubnetIds ?? nodeSubnets(placement);
  const inPublicSubnets = subnets.every((id) => placement.publicSubnetIds.includes(id));
  return {
    args: {
      // With a fixed image the plugin ignores these, or refuses them.
      ...omit(group, ["amiType", "gpu", "version"]),
      amiId: image.value,
      operatingSystem: operatingSystemOf(group),
      nodeSubnetIds: subnets,
      nodeAssociatePublicIpAddress: group.nodeAssociatePublicIpAddress ?? inPublicSubnets,
      extraNodeSecurityGroups: group.extraNodeSecurityGroups?.map((id, index) =>
        existing(scope, SecurityGroup, `${name}-extraSecurityGroup-${index}`, id),
      ),
      autoScalingGroupTags: { ...spec.tags, ...group.autoScalingGroupTags },
    },
    transforms: [withoutCapacityWait, tagChildren(LAUNCH_TEMPLATE, { ...spec.tags, ...image.tags })],
  };
}

export function groupCheck(
  { scope }: Context,
  group: SelfManagedGroup,
  made: pulumi.Output<Group>,
): pulumi.Output<GroupCheck> {
  const { minSize = DEFAULT_SIZE.min, maxSize = DEFAULT_SIZE.max, desiredCapacity = DEFAULT_SIZE.desired } = group;
  return pulumi.all([made.name, made.launchTemplate]).apply(([name, template]) => ({
    name,
    startedAt: scope.startedAt,
    templates: [{ name: template.name, version: template.version }],
    sizes: { min: minSize, max: maxSize, desired: group.ignoreScalingChanges ? undefined : desiredCapacity },
    force: Boolean(scope.force),
    rollingBack: scope.rollingBack,
    refresh: { preferences: { MinHealthyPercentage: group.minRefreshPercentage ?? 50, SkipMatching: true } },
  }));
}

export async function prepareSelfManaged(
  context: Context,
  key: string,
  group: SelfManagedGroup,
): Promise<
  (cluster: Cluster, access: Access) => { key: string; component: NodeGroupV2; check: pulumi.Output<GroupCheck> }
> {
  const name = `${context.scope.name}.${key}`;
  const { args, transforms } = await prepareGroup(context, name, group);
  return (cluster, { instanceProfileName }) => {
    // Left alone, the plugin gives each group a security group of its own, and pods cannot reach other groups' pods.
    const { nodeSecurityGroupId = cluster.nodeSecurityGroupId, clusterIngressRuleId = cluster.clusterIngressRuleId } =
      group;
    const component = context.scope.component(
      (options) =>
        new NodeGroupV2(
          name,
          { instanceProfileName, ...args, cluster, nodeSecurityGroupId, clusterIngressRuleId },
          withTransforms(options, transforms),
        ),
    );
    return { key, component, check: groupCheck(context, group, component.autoScalingGroup) };
  };
}
