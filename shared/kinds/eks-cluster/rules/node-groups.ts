import type { Problem, Siblings } from "../../../spec/kind-schema.ts";
import { tagProblems } from "../../../spec/tags.ts";
import { exclusive, forbid, given, under } from "../../common/field-rules.ts";
import { isLiteral, reject, warn } from "../../common/problems.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import type { ManagedGroup, SelfManagedGroup } from "../fields/node-groups.ts";
import { amiTypeOf, familyOf, isArm, operatingSystemOf } from "../images.ts";
import {
  DEFAULT_INSTANCE_TYPE,
  DEFAULT_SIZE,
  hasOwnImage,
  LAUNCH_TEMPLATE_FIELDS,
  minorOf,
  USER_DATA_FIELDS,
} from "../layout.ts";

type Group = SelfManagedGroup | ManagedGroup;

const LAST_MINOR_WITH_AL2 = 32;
/** How many minor versions a kubelet may be behind the API server. */
const SKEW = 3;

function sizeProblems(sizes: { minSize?: number; maxSize?: number }, field: string, desired?: number): Problem[] {
  const [min, max, wanted] = [
    sizes.minSize ?? DEFAULT_SIZE.min,
    sizes.maxSize ?? DEFAULT_SIZE.max,
    desired ?? DEFAULT_SIZE.desired,
  ];
  const show = (name: string, size: number, written?: number): string =>
    `${name} (${size}${written === undefined ? " by default" : ""})`;
  const [lowest, highest] = [show("minSize", min, sizes.minSize), show("maxSize", max, sizes.maxSize)];
  if (min > max)
    return [{ path: [sizes.minSize === undefined ? "maxSize" : "minSize"], message: `${lowest} is above ${highest}.` }];
  const blamed = desired === undefined ? (wanted < min ? "minSize" : "maxSize") : field;
  return reject(
    wanted < min || wanted > max,
    [blamed],
    `${show(field, wanted, desired)} must be from ${lowest} to ${highest}.`,
  );
}

function versionProblems(group: Group, cluster: EksClusterSpec): Problem[] {
  const behind = minorOf(cluster.version) - minorOf(group.version);
  return [
    ...reject(behind < 0, ["version"], `Nodes cannot run a newer version than the cluster's ${cluster.version}.`),
    ...reject(
      behind > SKEW,
      ["version"],
      `Nodes can be at most ${SKEW} minor versions behind the cluster's ${cluster.version}.`,
    ),
    ...reject(
      !group.amiId &&
        operatingSystemOf(group) === "AL2" &&
        minorOf(group.version ?? cluster.version) > LAST_MINOR_WITH_AL2,
      [group.amiType ? "amiType" : "operatingSystem"],
      `AWS publishes no AL2 images after Kubernetes 1.${LAST_MINOR_WITH_AL2}. Use AL2023 or Bottlerocket.`,
    ),
  ];
}

function imageProblems(group: Group, instanceTypes: string[], field: string): Problem[] {
  const os = operatingSystemOf(group);
  const family = familyOf(group.amiType);
  const known = instanceTypes.filter(isLiteral);
  const processors = new Set(known.map(isArm));
  const misfit = family && known.find((type) => isArm(type) !== family.arm);
  return [
    ...reject(group.amiId && group.gpu, ["gpu"], "gpu chooses an image, so it cannot be set together with amiId."),
    ...forbid(group.amiId, group, ["version"], "has no effect with amiId, since the image decides the nodes' version."),
    ...reject(
      family && family.os !== os,
      ["operatingSystem"],
      `${group.amiType} is an image of ${family?.os}, not of ${os}.`,
    ),
    ...reject(group.gpu && family?.gpu === false, ["gpu"], `${group.amiType} has no GPU drivers.`),
    ...reject(processors.size > 1, [field], "One group cannot mix ARM and x86 instance types."),
    ...reject(
      processors.size === 1 && misfit,
      ["amiType"],
      `${group.amiType} does not run on the processor of ${misfit}.`,
    ),
    ...reject(
      group.gpu && !amiTypeOf(group, known),
      ["gpu"],
      `${os} has no image with GPU drivers for ARM. Use Bottlerocket, or give amiId.`,
    ),
    ...forbid(os !== "AL2", group, ["bootstrapExtraArgs"], `is only for AL2, and these nodes run ${os}.`),
    ...forbid(os !== "AL2023", group, ["nodeadmExtraOptions"], `is only for AL2023, and these nodes run ${os}.`),
    ...forbid(
      os !== "Bottlerocket",
      group,
      ["bottlerocketSettings"],
      `is only for Bottlerocket, and these nodes run ${os}.`,
    ),
    ...forbid(os === "Bottlerocket", group, ["kubeletExtraArgs"], "is not for Bottlerocket. Use bottlerocketSettings."),
  ];
}

function lacksRole(cluster: EksClusterSpec): boolean {
  return cluster.createInstanceRole === false && !cluster.instanceRole;
}

export function selfManagedProblems(group: SelfManagedGroup, cluster: EksClusterSpec, siblings: Siblings): Problem[] {
  const volume = group.nodeRootVolumeType;
  return [
    ...sizeProblems(group, "desiredCapacity", group.desiredCapacity),
    ...imageProblems(group, [group.instanceType ?? DEFAULT_INSTANCE_TYPE], "instanceType"),
    ...versionProblems(group, cluster),
    ...exclusive(group, "nodePublicKey", ["keyName"]),
    ...exclusive(group, "nodeUserDataOverride", ["nodeUserData", "labels", "taints", ...USER_DATA_FIELDS]),
    ...forbid(
      operatingSystemOf(group) === "Bottlerocket",
      group,
      ["nodeUserData"],
      "is not for Bottlerocket. Use bottlerocketSettings.",
    ),
    ...forbid(
      volume !== "io1",
      group,
      ["nodeRootVolumeIops"],
      "needs nodeRootVolumeType io1: the EKS plugin refuses it for gp3 too.",
    ),
    ...forbid(volume !== "gp3", group, ["nodeRootVolumeThroughput"], "needs nodeRootVolumeType gp3."),
    ...reject(
      volume === "io1" && group.nodeRootVolumeIops === undefined,
      ["nodeRootVolumeType"],
      "An io1 volume needs nodeRootVolumeIops.",
    ),
    ...forbid(
      group.clusterIngressRuleId === undefined,
      group,
      ["nodeSecurityGroupId"],
      "needs clusterIngressRuleId, the rule that admits it to the control plane.",
    ),
    ...forbid(
      !group.nodeSecurityGroupId,
      group,
      ["clusterIngressRuleId"],
      "has no effect without nodeSecurityGroupId.",
    ),
    ...forbid(
      cluster.nodeSecurityGroupTags,
      group,
      ["nodeSecurityGroupId"],
      "cannot be set where the cluster has nodeSecurityGroupTags.",
    ),
    ...reject(
      lacksRole(cluster) && !group.instanceProfileName,
      [],
      "With createInstanceRole false, nodes need instanceProfileName, or instanceRole on the cluster.",
    ),
    ...tagProblems(group.autoScalingGroupTags, siblings, ["autoScalingGroupTags"]),
    ...(group.launchTemplateTagSpecifications ?? []).flatMap(({ tags }, index) =>
      tagProblems(tags, siblings, ["launchTemplateTagSpecifications", index, "tags"]),
    ),
  ];
}

function launchTemplateProblems(group: ManagedGroup): Problem[] {
  const { launchTemplate } = group;
  const [cause] = given(group, LAUNCH_TEMPLATE_FIELDS);
  return [
    ...exclusive(group, "launchTemplate", [...LAUNCH_TEMPLATE_FIELDS, "remoteAccess", "diskSize"]),
    ...reject(
      launchTemplate && given(launchTemplate, ["id", "name"]).length !== 1,
      ["launchTemplate"],
      "Give exactly one of id and name.",
    ),
    ...forbid(cause, group, ["remoteAccess"], `cannot be set together with ${cause}, which needs a launch template.`),
    ...exclusive(group, "userData", USER_DATA_FIELDS),
    ...exclusive(group, "amiId", ["amiType"]),
    ...forbid(
      hasOwnImage(group),
      group,
      ["releaseVersion"],
      "has no effect with amiId or custom user data. Use amiId to fix the image.",
    ),
    ...reject(
      group.enableEfaSupport && !group.placementGroupAvailabilityZone,
      ["enableEfaSupport"],
      "enableEfaSupport needs placementGroupAvailabilityZone.",
    ),
    ...forbid(
      !group.enableEfaSupport,
      group,
      ["placementGroupAvailabilityZone"],
      "has no effect without enableEfaSupport.",
    ),
  ];
}

export function managedProblems(group: ManagedGroup, cluster: EksClusterSpec, siblings: Siblings): Problem[] {
  const { scalingConfig = {}, remoteAccess } = group;
  const instanceTypes = group.instanceTypes ?? (group.launchTemplate ? [] : [DEFAULT_INSTANCE_TYPE]);
  return [
    ...under(["scalingConfig"], sizeProblems(scalingConfig, "desiredSize", scalingConfig.desiredSize)),
    ...imageProblems(group, instanceTypes, "instanceTypes"),
    ...versionProblems(group, cluster),
    ...launchTemplateProblems(group),
    ...forbid(
      group.launchTemplate && !group.instanceTypes && !group.amiType,
      group,
      ["operatingSystem", "gpu"],
      "cannot select an image where the instance type is in a launch template. Give amiType.",
    ),
    ...exclusive(group, "nodeGroupName", ["nodeGroupNamePrefix"]),
    ...reject(
      lacksRole(cluster) && !group.nodeRoleArn,
      [],
      "With createInstanceRole false, nodes need nodeRoleArn, or instanceRole on the cluster.",
    ),
    ...warn(
      remoteAccess && !remoteAccess.sourceSecurityGroupIds?.length,
      ["remoteAccess"],
      "Without sourceSecurityGroupIds, EKS opens port 22 of these nodes to everyone.",
    ),
    ...tagProblems(group.tags, siblings),
  ];
}
