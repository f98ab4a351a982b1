// An instance refresh: replaces instances in batches, within the group's healthy percentages.
import type { InstanceRefreshStatus } from "@aws-sdk/client-auto-scaling";
import { isEqual, omit, sumBy } from "es-toolkit";
import { terminate } from "./instance-life.ts";
import {
  activeRefresh,
  type Blueprint,
  type Group,
  hastened,
  type Instance,
  isTerminating,
  isWarm,
  later,
  members,
  type Refresh,
  weightOf,
} from "./state.ts";

/** AWS retries for an hour before it fails a refresh. */
const PATIENCE_SECONDS = 3600;
const FAILURES_TOLERATED = 1;
const WHY = "an instance refresh";

/** A refresh launches its desired configuration, which becomes the group's only once it has succeeded. */
export function blueprintInUse(group: Group): Blueprint {
  const refresh = activeRefresh(group);
  return (refresh && !refresh.rollback && refresh.desired) || group.blueprint;
}

export function matches({ launch }: Instance, { launches }: Blueprint): boolean {
  return launches.some((each) => isEqual(omit(each, ["WeightedCapacity"]), omit(launch, ["WeightedCapacity"])));
}

export function percentComplete({ old, remaining, rollback, status }: Refresh): number {
  if (rollback)
    return old.length && Math.round(((rollback.PercentageCompleteOnRollback ?? 0) * remaining) / old.length);
  if (old.length === 0) return status === "Successful" ? 100 : 0;
  return Math.floor((100 * (old.length - remaining)) / old.length);
}

/** The instances that a refresh starting now has to replace. */
export function toReplace(
  group: Group,
  { preferences, desired }: Pick<Refresh, "preferences" | "desired">,
): Instance[] {
  return group.instances.filter(
    (instance) =>
      !isTerminating(instance) &&
      !(preferences.SkipMatching === "true" && matches(instance, desired ?? group.blueprint)) &&
      !(instance.protected && preferences.ScaleInProtectedInstances === "Ignore"),
  );
}

export function endRefresh(
  group: Group,
  refresh: Refresh,
  status: InstanceRefreshStatus,
  now: number,
  reason?: string,
): void {
  Object.assign(refresh, { status, reason, endedAt: now });
  for (const instance of group.instances) instance.leaving = false;
}

/** Replaces what the refresh launched with instances of the group's own configuration. */
export function rollBack(group: Group, refresh: Refresh, reason: string, now: number): void {
  const rollback = {
    RollbackReason: reason,
    RollbackStartTime: new Date(now),
    PercentageCompleteOnRollback: percentComplete(refresh),
    InstancesToUpdateOnRollback: refresh.remaining,
  };
  const old = refresh.launched.filter((instance) => !isTerminating(instance));
  const fresh = { old, remaining: old.length, launched: [], giveUpAt: undefined, resumeAt: later(group, now, 0) };
  Object.assign(refresh, fresh, { status: "RollbackInProgress", reason, rollback });
  for (const instance of group.instances) instance.leaving = false;
}

function fail(group: Group, refresh: Refresh, reason: string, now: number): void {
  if (refresh.rollback) endRefresh(group, refresh, "RollbackFailed", now, reason);
  else if (refresh.preferences.AutoRollback === "true") rollBack(group, refresh, reason, now);
  else endRefresh(group, refresh, "Failed", now, reason);
}

function blocked(group: Group, refresh: Refresh, reason: string, now: number): void {
  refresh.reason = reason;
  refresh.giveUpAt ??= later(group, now, hastened(PATIENCE_SECONDS));
  if (now >= refresh.giveUpAt) fail(group, refresh, reason, now);
}

const isMoving = (instance: Instance): boolean => instance.until !== Number.POSITIVE_INFINITY;

export function stepRefresh(group: Group, now: number): void {
  const refresh = activeRefresh(group);
  if (!refresh || now < refresh.resumeAt) return;
  if (refresh.status === "Cancelling") {
    if (!refresh.launched.some((instance) => isMoving(instance) && !isTerminating(instance))) {
      endRefresh(group, refresh, "Cancelled", now, "Cancelled due to user request.");
    }
    return;
  }
  if (refresh.status === "Pending") refresh.status = "InProgress";

  const paused = ["Launch", "Terminate", "InstanceRefresh"].find((process) => group.suspended.has(process));
  const failed = refresh.launched.filter(({ healthy }) => !healthy);
  const awaited = group.instances.find((instance) => !isTerminating(instance) && isMoving(instance));
  if (paused) {
    refresh.reason = `Paused due to the following suspended process: ${paused}.`;
  } else if (failed.length > FAILURES_TOLERATED) {
    const reason = `Instances failed to pass health checks. For example: ${failed[0]?.id} is unhealthy.`;
    fail(group, refresh, reason, now);
  } else if (awaited) {
    refresh.reason = `Waiting for instances to warm up before continuing. For example: ${awaited.id} is warming up.`;
  } else if (sumBy(members(group), weightOf) >= group.desired) {
    nextBatch(group, refresh, now);
  } else if (group.launchFailed) {
    blocked(group, refresh, "Waiting for remaining instances to be available. Launching an instance failed.", now);
  }
}

/** Runs when the group is at capacity and every instance is ready. */
function nextBatch(group: Group, refresh: Refresh, now: number): void {
  const { preferences, rollback } = refresh;
  for (const instance of group.instances) if (instance.leaving) terminate(group, instance, WHY, now);
  const left = refresh.old.filter((instance) => !isTerminating(instance));
  refresh.remaining = left.length;
  refresh.reason = undefined;

  const reached = (preferences.CheckpointPercentages ?? []).filter((at) => Number(at) <= percentComplete(refresh));
  // A last checkpoint below 100 ends the refresh there.
  const isPartial = !rollback && reached.length > 0 && reached.length === preferences.CheckpointPercentages?.length;
  const replaceable = left.filter((each) => !each.protected || preferences.ScaleInProtectedInstances === "Refresh");
  if (left.length === 0 || isPartial) {
    conclude(group, refresh, now);
  } else if (!rollback && reached.length > refresh.checkpoint) {
    refresh.checkpoint = reached.length;
    refresh.reason = "Waiting for the checkpoint delay to pass before continuing.";
    refresh.resumeAt = later(group, now, hastened(preferences.CheckpointDelay ?? 3600));
  } else if (replaceable.length === 0) {
    const reason = `Waiting for remaining instances to be available. For example: ${left[0]?.id} is protected from scale in.`;
    blocked(group, refresh, reason, now);
  } else {
    refresh.giveUpAt = undefined;
    replaceSome(group, refresh, replaceable, now);
  }
}

function replaceSome(group: Group, { preferences }: Refresh, old: Instance[], now: number): void {
  const live = old.filter((instance) => !isWarm(instance));
  // The warm pool comes last, and serves nobody.
  if (live.length === 0) for (const instance of old) terminate(group, instance, WHY, now);

  const share = (percentage: string | undefined): number => (group.desired * Number(percentage ?? 100)) / 100;
  const below = group.desired - Math.ceil(share(preferences.MinHealthyPercentage));
  const above = Math.floor(share(preferences.MaxHealthyPercentage)) - group.desired;
  let taken = 0;
  for (const [index, instance] of live.entries()) {
    taken += weightOf(instance);
    if (index > 0 && taken > below + above) break;
    // Where neither bound leaves room, AWS launches first only if a maximum was given.
    if (taken <= below || preferences.MaxHealthyPercentage === undefined) terminate(group, instance, WHY, now);
    else instance.leaving = true;
  }
}

function conclude(group: Group, refresh: Refresh, now: number): void {
  const bake = hastened(refresh.preferences.BakeTime ?? 0);
  if (refresh.rollback) {
    endRefresh(group, refresh, "RollbackSuccessful", now, refresh.rollback.RollbackReason);
  } else if (bake > 0 && refresh.status !== "Baking") {
    refresh.status = "Baking";
    refresh.resumeAt = later(group, now, bake);
  } else {
    group.blueprint = refresh.desired ?? group.blueprint;
    endRefresh(group, refresh, "Successful", now);
  }
}
