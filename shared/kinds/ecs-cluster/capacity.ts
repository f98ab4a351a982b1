import type { Siblings } from "../../spec/kind-schema.ts";
import type { Scope } from "../scope.ts";
import type { CapacityStrategy } from "./fields.ts";
import type { ClusterSpec, GroupCapacity } from "./schema.ts";

export const CLUSTER = "aws:ecs/cluster:Cluster";

export type CapacityEntry = string | GroupCapacity;

export function providerText(entry: CapacityEntry): string {
  return typeof entry === "string" ? entry : entry.autoScalingGroupArn;
}

/** The group that a value names: its name in this spec for a reference, or its name in AWS for an ARN. */
export function groupKey(value: string | undefined, siblings: Siblings): string | undefined {
  const resource = siblings.referenced(value);
  if (resource) return resource.kind === "AutoScalingGroup" ? resource.name : undefined;
  return value?.match(/^arn:[^:]+:autoscaling:.*:autoScalingGroupName\/(.+)$/)?.[1];
}

/** The clusters of the spec that use the group in hand as capacity. */
export function clustersUsing(siblings: Siblings, group: string): { name: string; spec: ClusterSpec }[] {
  return Object.entries(siblings.resources)
    .filter(([, { kind }]) => kind === "EcsCluster")
    .map(([name, { spec }]) => ({ name, spec: spec as ClusterSpec }))
    .filter(({ spec }) => spec?.capacityProviders?.some((it) => siblings.referenced(providerText(it))?.name === group));
}

/** The cluster of the spec, if any, whose capacity the group in hand is. */
export function clusterUsing(siblings: Siblings): { name: string; spec: ClusterSpec } | undefined {
  return clustersUsing(siblings, siblings.self)[0];
}

/** The name in AWS of the cluster that the group in hand joins. The cluster refers to the group, so it is made later. */
export function joinedClusterName(scope: Scope): string | undefined {
  const cluster = clusterUsing(scope.siblings);
  return cluster && (cluster.spec.name ?? scope.physicalName(CLUSTER, {}, { of: cluster.name }));
}

/** A strategy with each group replaced by what `providerOf` gives for it. `written` is the same list, unresolved. */
export function withProviderNames<Name>(
  strategy: CapacityStrategy,
  written: CapacityStrategy | undefined,
  siblings: Siblings,
  providerOf: (group: string) => Name,
): { capacityProvider: string | Name; weight: number; base?: number }[] {
  return strategy.map((item, index) => {
    const group = groupKey(written?.[index]?.capacityProvider ?? item.capacityProvider, siblings);
    return group === undefined ? item : { ...item, capacityProvider: providerOf(group) };
  });
}
