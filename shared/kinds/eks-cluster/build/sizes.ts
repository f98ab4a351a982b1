import type { Nodegroup } from "@aws-sdk/client-eks";
import { isEqual } from "es-toolkit";
import { GROUP } from "../../auto-scaling-group/look-ups.ts";
import { settleSizes } from "../../auto-scaling-group/sizes.ts";
import type { Scope } from "../../scope.ts";
import type { ManagedGroup, SelfManagedGroup } from "../fields/node-groups.ts";
import { DEFAULT_SIZE } from "../layout.ts";
import { NODE_GROUP } from "../look-ups.ts";

// The sizes of node groups follow the rule for counts. The state stands for the live sizes, as a rollback refreshes it.

export async function managedSizes(
  scope: Scope,
  of: string,
  { scalingConfig = {}, ignoreScalingChanges }: ManagedGroup,
): Promise<{ minSize: number; maxSize: number; desiredSize: number }> {
  const { minSize = DEFAULT_SIZE.min, maxSize = DEFAULT_SIZE.max, desiredSize = DEFAULT_SIZE.desired } = scalingConfig;
  const wanted = { min: minSize, max: maxSize, desired: ignoreScalingChanges ? undefined : desiredSize };
  const { scalingConfig: stored = {} }: Nodegroup = scope.prior(NODE_GROUP, { logicalName: of })?.outputs ?? {};
  const live = { min: stored.minSize, max: stored.maxSize, desired: stored.desiredSize };
  const { min, max, desired } = await settleSizes({ of, wanted, live, desiredField: "desiredSize" }, scope);
  return { minSize: min, maxSize: max, desiredSize: desired ?? desiredSize };
}

/** The group as it is written, unless a rollback keeps other sizes. */
export async function withSizes(scope: Scope, of: string, group: SelfManagedGroup): Promise<SelfManagedGroup> {
  const { minSize = DEFAULT_SIZE.min, maxSize = DEFAULT_SIZE.max, desiredCapacity = DEFAULT_SIZE.desired } = group;
  const wanted = { min: minSize, max: maxSize, ...(!group.ignoreScalingChanges && { desired: desiredCapacity }) };
  const stored: SelfManagedGroup = scope.prior(GROUP, { logicalName: of })?.outputs ?? {};
  const live = { min: stored.minSize, max: stored.maxSize, desired: stored.desiredCapacity };
  const sizes = await settleSizes({ of, wanted, live, desiredField: "desiredCapacity" }, scope);
  if (isEqual(sizes, wanted)) return group;
  return { ...group, minSize: sizes.min, maxSize: sizes.max, desiredCapacity: sizes.desired ?? desiredCapacity };
}
