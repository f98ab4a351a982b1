import { DescribeUpdateCommand, EKSClient, paginateListUpdates, type Update } from "@aws-sdk/client-eks";
import { compact, sortBy } from "es-toolkit";
import pMap from "p-map";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { CONCURRENCY, MISSING } from "./describe.ts";

/** What EKS updates: a cluster, or one of its node groups or add-ons. */
export interface Updatable {
  name: string;
  nodegroupName?: string;
  addonName?: string;
}

export async function describeUpdate(subject: Updatable, updateId: string, aws: Aws): Promise<Update | undefined> {
  const call = aws.client(EKSClient).send(new DescribeUpdateCommand({ ...subject, updateId }));
  return (await unlessMissing(call, MISSING))?.update;
}

/** Oldest first. EKS lists only ids, in no documented order, so each has to be read. */
export async function updatesOf(subject: Updatable, aws: Aws): Promise<Update[]> {
  // The paginator writes its token into the input.
  const paginator = paginateListUpdates({ client: aws.client(EKSClient) }, { ...subject });
  const pages = (await unlessMissing(Array.fromAsync(paginator), MISSING)) ?? [];
  const ids = pages.flatMap((page) => page.updateIds ?? []);
  const updates = await pMap(ids, (id) => describeUpdate(subject, id, aws), CONCURRENCY);
  return sortBy(compact(updates), [(update) => update.createdAt?.getTime()]);
}

export async function updatesSince(subject: Updatable, time: string, aws: Aws): Promise<Update[]> {
  const since = new Date(time);
  return (await updatesOf(subject, aws)).filter(({ createdAt }) => createdAt && createdAt >= since);
}

export function hasFailed({ status }: Update): boolean {
  return status === "Failed" || status === "Cancelled";
}

/** AWS's own words, as "Code: message (resources)". */
export function inAwsWords(causes: readonly { code?: string; message?: string; resourceIds?: string[] }[]): string {
  const sentences = causes.map(({ code, message, resourceIds = [] }) => {
    const text = compact([code, message?.replace(/\.$/, "")]).join(": ");
    return resourceIds.length > 0 ? `${text} (${resourceIds.join(", ")})` : text;
  });
  return sentences.join("; ") || "EKS gives no reason";
}

/** Such as "the update of node group web to 1.33 is in progress". */
export function updateStory({ name, nodegroupName, addonName }: Updatable, update: Update): string {
  const subject = nodegroupName ? `node group ${nodegroupName}` : addonName ? `add-on ${addonName}` : `cluster ${name}`;
  const version = update.params?.find(({ type }) => type === "Version" || type === "AddonVersion")?.value;
  const what = version ? `the update of ${subject} to ${version}` : `the ${update.type} of ${subject}`;
  if (!hasFailed(update)) return `${what} is in progress`;
  const errors = (update.errors ?? []).map(({ errorCode, errorMessage, resourceIds }) => ({
    code: errorCode,
    message: errorMessage,
    resourceIds,
  }));
  return `${what} ${update.status === "Failed" ? "failed" : "was cancelled"}: ${inAwsWords(errors)}`;
}
