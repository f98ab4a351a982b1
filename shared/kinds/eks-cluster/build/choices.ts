import { DescribeImagesCommand, EC2Client } from "@aws-sdk/client-ec2";
import { EKSClient, paginateDescribeAddonVersions } from "@aws-sdk/client-eks";
import { GetParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { uniq } from "es-toolkit";
import { unlessMissing } from "../../../aws/errors.ts";
import { LandfallError } from "../../../errors.ts";
import { isUnknown, UNKNOWN } from "../../../spec/unknown.ts";
import type { Prior, Scope } from "../../scope.ts";
import { type AmiType, imageParameter } from "../images.ts";
import type { ControlPlane } from "./versions.ts";

/**
 * Left to itself the plugin looks up the newest image and add-ons on every run, and so replaces nodes for a spec that
 * has not changed. Landfall chooses once, and notes the choice in this tag as `question=answer`. The choice before it
 * follows, for a rollback. The tag, not the cluster's version, says what a choice was made for, because an upgrade can
 * be interrupted between the control plane and the nodes. A stored format.
 */
const CHOSEN_TAG = "landfall:chosen";

export interface Choice {
  value: string;
  /** To put on the resource. */
  tags: Record<string, string>;
}

function notesOn(prior: Prior | undefined): string[] {
  const tags = prior?.inputs.tags as Record<string, string> | undefined;
  return tags?.[CHOSEN_TAG]?.split(" ") ?? [];
}

function noted(value: string, notes: string[]): Choice {
  return { value, tags: notes.length > 0 ? { [CHOSEN_TAG]: uniq(notes).slice(0, 2).join(" ") } : {} };
}

async function chooseOnce(question: string, prior: Prior | undefined, lookUp: () => Promise<string>): Promise<Choice> {
  if (isUnknown(question)) return noted(UNKNOWN, []);
  const notes = notesOn(prior);
  const value = notes.find((note) => note.startsWith(`${question}=`))?.slice(question.length + 1) ?? (await lookUp());
  return noted(value, [`${question}=${value}`, ...notes]);
}

/** The Kubernetes version of the image that was last chosen for a launch template. */
export function chosenVersion(template: Prior | undefined): string | undefined {
  return notesOn(template)[0]?.match(/^[\d.]+/)?.[0];
}

export async function chooseImage(
  scope: Scope,
  template: Prior | undefined,
  wanted: { amiId?: string; amiType: AmiType; version: string },
): Promise<Choice> {
  const { amiId, amiType, version } = wanted;
  if (amiId) return noted(amiId, notesOn(template));
  return chooseOnce(`${version}/${amiType}`, template, async () => {
    const Name = imageParameter(amiType, version);
    const call = scope.aws.client(SSMClient).send(new GetParameterCommand({ Name }));
    const image = (await unlessMissing(call, "ParameterNotFound"))?.Parameter?.Value;
    if (image) return image;
    throw new LandfallError(
      "Unresolved",
      `AWS publishes no ${amiType} image for Kubernetes ${version} in ${scope.region}.`,
    );
  });
}

/** On every pass the plugin looks a self-managed group's image up in this way, and fails halfway if it finds none. */
export async function requireFindableImage(scope: Scope, group: string, amiId: string): Promise<void> {
  if (isUnknown(amiId)) return;
  const query = {
    Owners: ["self", "amazon"],
    IncludeDeprecated: true,
    Filters: [{ Name: "image-id", Values: [amiId] }],
  };
  const { Images = [] } = await scope.aws.client(EC2Client).send(new DescribeImagesCommand(query));
  if (Images.length > 0) return;
  throw new LandfallError(
    "Unresolved",
    `The self-managed nodes of ${group} need an image that this account or Amazon owns, and ${amiId} is not one in ${scope.region}. ` +
      "Copy the image into this account, or use it in a managed node group.",
  );
}

async function offers(
  scope: Scope,
  addonName: string,
  kubernetesVersion: string,
): Promise<{ version: string; isDefault: boolean }[]> {
  const paginator = paginateDescribeAddonVersions(
    { client: scope.aws.client(EKSClient) },
    { addonName, kubernetesVersion },
  );
  const addons = (await Array.fromAsync(paginator)).flatMap((page) => page.addons ?? []);
  return addons
    .flatMap((addon) => addon.addonVersions ?? [])
    .map(({ addonVersion = "", compatibilities = [] }) => ({
      version: addonVersion,
      isDefault: compatibilities.some((each) => each.clusterVersion === kubernetesVersion && each.defaultVersion),
    }));
}

async function defaultVersion(scope: Scope, addonName: string, kubernetesVersion: string): Promise<string> {
  const offered = await offers(scope, addonName, kubernetesVersion);
  const version = (offered.find(({ isDefault }) => isDefault) ?? offered[0])?.version;
  if (version) return version;
  throw new LandfallError("Unresolved", `EKS has no add-on ${addonName} for Kubernetes ${kubernetesVersion}.`);
}

export async function chooseAddonVersion(
  scope: Scope,
  plane: ControlPlane,
  addon: { name: string; version?: string; prior: Prior | undefined },
): Promise<Choice> {
  const { name, version, prior } = addon;
  const choice = version
    ? noted(version, notesOn(prior))
    : await chooseOnce(plane.nodeVersion, prior, () => defaultVersion(scope, name, plane.nodeVersion));
  const running = prior?.outputs.addonVersion;
  if (!plane.isAhead || typeof running !== "string" || running === choice.value) return choice;
  if ((await offers(scope, name, plane.version)).some((offer) => offer.version === choice.value)) return choice;
  scope.note(
    `Add-on ${name} stays at ${running}, because ${choice.value} does not run on Kubernetes ${plane.version}.`,
  );
  return noted(running, notesOn(prior));
}
