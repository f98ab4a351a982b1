import type { Failure } from "@aws-sdk/client-ecs";
import { AwsError } from "../../gateway/exchange.ts";
import { type Cluster, type Ecs, nameOf, type Service } from "./state.ts";

export function refuseIf(broken: unknown, message: string, code = "InvalidParameterException"): void {
  if (broken) throw new AwsError(code, message);
}

export function findCluster(ecs: Ecs, reference: string | undefined): Cluster {
  const cluster = ecs.clusters.get(nameOf(reference || undefined));
  if (!cluster) throw new AwsError("ClusterNotFoundException", "Cluster not found.");
  return cluster;
}

export function findService(ecs: Ecs, request: { cluster?: string | undefined; service: string | undefined }): Service {
  // A service's ARN names its cluster.
  const cluster = request.cluster ?? request.service?.split("/").at(-2);
  const service = findCluster(ecs, cluster).services.get(nameOf(request.service ?? ""));
  if (!service) throw new AwsError("ServiceNotFoundException", "Service not found.");
  return service;
}

interface Batch<Found> {
  field: string;
  limit: number;
  references: string[] | undefined;
  find(name: string, reference: string): Found | undefined;
  arn(name: string): string;
}

/** The reply of a Describe operation, which reports what it cannot find as failures. */
export function describeBatch<Found>(batch: Batch<Found>, view: (found: Found) => object): object {
  const { field, limit, references = [] } = batch;
  refuseIf(references.length === 0, `${field} cannot be empty.`);
  refuseIf(references.length > limit, `${field} can have at most ${limit} items.`);
  const views: object[] = [];
  const failures: Failure[] = [];
  for (const reference of new Set(references)) {
    const found = batch.find(nameOf(reference), reference);
    if (found) views.push(view(found));
    else failures.push({ arn: reference.startsWith("arn:") ? reference : batch.arn(reference), reason: "MISSING" });
  }
  return { [field]: views, failures };
}

interface Paging {
  nextToken?: string | undefined;
  maxResults?: number | undefined;
}

/** The reply of a List operation. */
export function page(field: string, items: unknown[], request: Paging, defaultSize = 100): object {
  const { nextToken = "0", maxResults = defaultSize } = request;
  refuseIf(maxResults < 1 || maxResults > 100, "maxResults must be between 1 and 100.");
  const start = Number(nextToken);
  refuseIf(!Number.isInteger(start), "Invalid nextToken.");
  const end = start + maxResults;
  return { [field]: items.slice(start, end), nextToken: end < items.length ? String(end) : undefined };
}
