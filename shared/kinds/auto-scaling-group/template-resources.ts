import { EC2Client, paginateDescribeLaunchTemplateVersions } from "@aws-sdk/client-ec2";
import { LaunchTemplate, type LaunchTemplateArgs } from "@pulumi/aws/ec2/launchTemplate.js";
import { InstanceProfile } from "@pulumi/aws/iam/instanceProfile.js";
import * as pulumi from "@pulumi/pulumi";
import { minBy, once } from "es-toolkit";
import { get } from "es-toolkit/compat";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { templateVersionId, templateVersionNumber } from "../../aws/launch-templates.ts";
import { digest } from "../../digest.ts";
import { LandfallError } from "../../errors.ts";
import { isUnknown, UNKNOWN } from "../../spec/unknown.ts";
import { addRole, awsPolicy } from "../common/role.ts";
import type { Prior, Scope } from "../scope.ts";
import { addClosedGroup } from "../security-group/resources.ts";
import { carriedOverPaths } from "./defaults.ts";
import { LAUNCH_TEMPLATE } from "./look-ups.ts";
import { floatingVersion, imageParameter, isInline, type TemplateUse } from "./templates.ts";

/** A template as a group attaches it. */
export interface Attached {
  id?: pulumi.Input<string>;
  name?: string;
  version: pulumi.Input<string>;
}

export interface Surroundings {
  vpcId(): Promise<string>;
  /** The ECS cluster whose capacity the group is. */
  clusterName: string | undefined;
}

function imageOf(use: TemplateUse, scope: Scope): string | undefined {
  const parameter = imageParameter(use);
  if (!parameter) return use.inline.imageId;
  const image = scope.resolved("parameter", parameter)?.trim();
  if (image && /^ami-\w+$/.test(image)) return image;
  const fault =
    image === undefined
      ? "was not read before applying: write its path out in the spec"
      : "does not hold an image id (ami-…)";
  throw new LandfallError("Unresolved", `The parameter ${parameter}, which gives ${scope.name} its image, ${fault}.`);
}

function encoded(userData: string | undefined): string | undefined {
  // Encoding would hide the marker of a value that a preview cannot know.
  return !userData || isUnknown(userData) ? userData || undefined : Buffer.from(userData).toString("base64");
}

function joiningScript(clusterName: string): string {
  return `#!/bin/bash\ncat >> /etc/ecs/ecs.config <<'END'\nECS_CLUSTER=${clusterName}\nEND\n`;
}

function addAgentProfile(scope: Scope): InstanceProfile {
  const managedPolicyArns = [awsPolicy(scope, "service-role/AmazonEC2ContainerServiceforEC2Role")];
  const role = addRole(scope, { part: "instance-role", service: "ec2.amazonaws.com", managedPolicyArns });
  return scope.add(InstanceProfile, { role: role.name }, { part: "instance-profile" });
}

/**
 * The first version with this content. Going back to earlier content makes a new version, and attaching that would
 * have a rollback replace the instances that the failed release never reached.
 */
async function firstVersionWith(description: string, LaunchTemplateId: string, aws: Aws): Promise<number | undefined> {
  const paginator = paginateDescribeLaunchTemplateVersions({ client: aws.client(EC2Client) }, { LaunchTemplateId });
  const pages = (await unlessMissing(Array.fromAsync(paginator), "InvalidLaunchTemplateId.NotFound")) ?? [];
  const equal = pages
    .flatMap((page) => page.LaunchTemplateVersions ?? [])
    .filter((each) => each.VersionDescription === description);
  return minBy(equal, (each) => each.VersionNumber ?? 0)?.VersionNumber;
}

function wouldCarryOver(content: LaunchTemplateArgs, { outputs }: Prior): boolean {
  return carriedOverPaths(content).some((path) => get(outputs, path) && get(content, path) === undefined);
}

/**
 * Most fields that carry over have no value that means "unset", since the image or the account decides. So content that
 * drops one goes into a new template, unless the old one has a version with just this content.
 */
function templateName(
  scope: Scope,
  part: string,
  content: LaunchTemplateArgs,
  description: pulumi.Output<string>,
): pulumi.Output<string> | undefined {
  const prior = scope.prior(LAUNCH_TEMPLATE, { part });
  if (!prior) return undefined;
  const kept = String(prior.outputs.name);
  if (!wouldCarryOver(content, prior)) return pulumi.output(kept);
  return description.apply(async (text) =>
    (await firstVersionWith(text, prior.id, scope.aws))
      ? kept
      : scope.physicalName(LAUNCH_TEMPLATE, {}, { part, replacedWith: { text } }),
  );
}

function addTemplate(scope: Scope, part: string, content: LaunchTemplateArgs): Attached {
  // It names the content, so it is a stored format: another digest would replace every instance.
  const description = pulumi
    .output(content)
    .apply((plain) => (JSON.stringify(plain).includes(UNKNOWN) ? UNKNOWN : `Landfall ${digest(plain, 32)}`));
  const name = templateName(scope, part, content, description);
  const template = scope.add(LaunchTemplate, { ...content, description, name }, { part });
  const version = pulumi
    .all([description, template.id])
    .apply(([wanted, id]) => firstVersionWith(wanted, id, scope.aws))
    .apply((first) => pulumi.output(first ?? template.latestVersion).apply(String));
  return { id: template.id, version };
}

/**
 * A group never follows `$Latest` or `$Default`, since AWS would not check who may pass a later version's instance
 * profile. Validate has resolved them, unless a reference names the template or the release is from before it did.
 */
async function numberedVersion(use: TemplateUse, scope: Scope): Promise<string> {
  const floating = floatingVersion(use);
  if (!floating) return use.version ?? "";
  const id = templateVersionId(use, floating);
  if (isUnknown(id)) return UNKNOWN;
  return scope.resolved("launchTemplate", id) ?? templateVersionNumber(id, scope.aws);
}

/** Makes the inline templates, and says how to attach each of `uses`. What they lack is made once for all of them. */
export async function attachTemplates(
  uses: TemplateUse[],
  scope: Scope,
  { vpcId, clusterName }: Surroundings,
): Promise<Attached[]> {
  const closedGroup = once(async () => addClosedGroup(scope, await vpcId()));
  const agentProfile = once(() => addAgentProfile(scope));
  const profileOf = ({
    inline: { iamInstanceProfile: given },
  }: TemplateUse): LaunchTemplateArgs["iamInstanceProfile"] => {
    if (typeof given === "string") return given.startsWith("arn:") ? { arn: given } : { name: given };
    return given ?? (clusterName ? { arn: agentProfile().arn } : undefined);
  };

  return Promise.all(
    uses.map(async (use): Promise<Attached> => {
      const { id, name, inline } = use;
      if (!isInline(use)) return { id, name, version: await numberedVersion(use, scope) };
      return addTemplate(scope, use.part, {
        ...inline,
        imageId: imageOf(use, scope),
        userData: encoded(inline.userData ?? (clusterName && joiningScript(clusterName))),
        iamInstanceProfile: profileOf(use),
        vpcSecurityGroupIds: inline.vpcSecurityGroupIds ?? [(await closedGroup()).id],
        metadataOptions: { httpEndpoint: "enabled", httpTokens: "required", ...inline.metadataOptions },
        blockDeviceMappings: inline.blockDeviceMappings?.map(({ ebs, ...device }) => ({
          ...device,
          ebs: ebs && {
            ...ebs,
            encrypted: ebs.encrypted?.toString(),
            deleteOnTermination: ebs.deleteOnTermination?.toString(),
          },
        })),
      });
    }),
  );
}
