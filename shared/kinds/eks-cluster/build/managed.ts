import type { Nodegroup } from "@aws-sdk/client-eks";
import { type Cluster, ManagedNodeGroup, type ManagedNodeGroupArgs } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";
import { omit } from "es-toolkit";
import { LAUNCH_TEMPLATE } from "../../auto-scaling-group/look-ups.ts";
import { given } from "../../common/field-rules.ts";
import type { ManagedGroupCheck } from "../check.ts";
import { describeNodegroup } from "../describe.ts";
import type { ManagedGroup } from "../fields/node-groups.ts";
import { type AmiType, amiTypeOf, operatingSystemOf } from "../images.ts";
import { DEFAULT_INSTANCE_TYPE, hasOwnImage } from "../layout.ts";
import { NODE_GROUP } from "../look-ups.ts";
import type { Access } from "./access.ts";
import { nameChildren, tagChildren, withTransforms } from "./children.ts";
import { chooseImage, chosenVersion } from "./choices.ts";
import type { Context } from "./context.ts";
import { nodeSubnets } from "./placement.ts";
import { managedSizes } from "./sizes.ts";
import { neverLower, refuseToRepeatFailure } from "./versions.ts";

interface Image {
  args: Pick<ManagedNodeGroupArgs, "amiId" | "operatingSystem" | "amiType"> & {
    version?: string;
    releaseVersion?: string;
  };
  templateTags?: Record<string, string>;
}

async function liveGroup({ scope, plane }: Context, name: string): Promise<Nodegroup | undefined> {
  const nodegroupName = scope.prior(NODE_GROUP, { logicalName: name })?.inputs.nodeGroupName;
  if (!plane.live?.name || typeof nodegroupName !== "string") return undefined;
  await refuseToRepeatFailure(scope, { name: plane.live.name, nodegroupName });
  return describeNodegroup(plane.live.name, nodegroupName, scope.aws);
}

/** EKS goes back to an earlier release no more than to an earlier version. */
function releaseFor(
  { scope }: Context,
  name: string,
  wanted: string | undefined,
  running: string | undefined,
): string | undefined {
  if (!scope.rollingBack || !wanted || !running || wanted === running) return wanted;
  scope.note(`Node group ${name} stays at release ${running}, because it cannot be downgraded to ${wanted}.`);
  return running;
}

async function imageFor(context: Context, name: string, group: ManagedGroup): Promise<Image> {
  const { scope, plane } = context;
  const live = await liveGroup(context, name);
  const subject = `Node group ${name}`;
  // The plugin drops gpu unless operatingSystem is set too, and EKS assumes x86, so the type is always spelled out.
  const amiType = amiTypeOf(group, group.instanceTypes ?? [DEFAULT_INSTANCE_TYPE]) as AmiType;

  if (hasOwnImage(group)) {
    const template = scope.prior(LAUNCH_TEMPLATE, { logicalName: `${name}-launchTemplate` });
    // A failed update leaves the template ahead of the nodes, and then there is nothing to stay at.
    const inUse = live?.launchTemplate?.version === String(template?.outputs.latestVersion) && !group.amiId;
    const version = neverLower(
      scope,
      subject,
      group.version ?? plane.nodeVersion,
      inUse ? chosenVersion(template) : undefined,
    );
    const { value, tags } = await chooseImage(scope, template, { amiId: group.amiId, amiType, version });
    return { args: { amiId: value, operatingSystem: operatingSystemOf(group) }, templateTags: tags };
  }

  // A template of the user's may hold an image, beside which EKS refuses a type or a version.
  const leftToTemplate = group.launchTemplate && given(group, ["amiType", "operatingSystem", "gpu"]).length === 0;
  const wanted = group.version ?? (leftToTemplate ? undefined : plane.nodeVersion);
  return {
    args: {
      amiType: leftToTemplate ? undefined : amiType,
      version: wanted && neverLower(scope, subject, wanted, live?.version),
      releaseVersion: releaseFor(context, name, group.releaseVersion, live?.releaseVersion),
    },
  };
}

export async function prepareManaged(
  context: Context,
  key: string,
  group: ManagedGroup,
): Promise<
  (
    cluster: Cluster,
    access: Access,
  ) => { key: string; component: ManagedNodeGroup; check: pulumi.Output<ManagedGroupCheck> }
> {
  const { spec, scope, placement } = context;
  const name = `${scope.name}.${key}`;
  const image = await imageFor(context, name, group);
  const scalingConfig = await managedSizes(scope, name, group);
  const args = {
    ...omit(group, ["amiType", "operatingSystem", "gpu", "version", "nodeGroupNamePrefix"]),
    ...image.args,
    // The name is derived from these, and their order must not replace the group.
    subnetIds: (group.subnetIds ?? nodeSubnets(placement)).toSorted(),
    scalingConfig,
    tags: { ...spec.tags, ...group.tags },
  };
  const transforms = [
    tagChildren(LAUNCH_TEMPLATE, { ...spec.tags, ...image.templateTags }),
    // The provider would end a prefixed name at random, and an interrupted create could then not be found.
    nameChildren(scope, NODE_GROUP, { part: key, namePrefix: group.nodeGroupNamePrefix }),
  ];
  return (cluster, { managedRoleArn }) => {
    const component = scope.component(
      (options) =>
        new ManagedNodeGroup(
          name,
          { nodeRoleArn: managedRoleArn, ...args, cluster },
          withTransforms(options, transforms),
        ),
    );
    const { nodeGroupName, launchTemplate } = component.nodeGroup;
    const check = pulumi.all([nodeGroupName, launchTemplate]).apply(([groupName, template]) => ({
      name: groupName,
      version: image.args.version,
      releaseVersion: image.args.releaseVersion,
      templateVersion: group.launchTemplate?.version ?? template?.version,
      minSize: scalingConfig.minSize,
    }));
    return { key, component, check };
  };
}
