import type { GroupSpec } from "./schema.ts";

/** ECS puts this on a cluster's capacity. Unless the spec's resources have it too, it would show as drift. */
export const ECS_MANAGED_TAG = "AmazonECSManaged";

export interface GroupTag {
  key: string;
  value: string;
  propagateAtLaunch: boolean;
}

/** The group's own tags as a list, whichever way they were written. */
export function tagList({ tags = [] }: GroupSpec): GroupTag[] {
  return Array.isArray(tags)
    ? tags
    : Object.entries(tags).map(([key, value]) => ({ key, value, propagateAtLaunch: true }));
}
