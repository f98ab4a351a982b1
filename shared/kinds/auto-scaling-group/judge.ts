import type { Activity, AutoScalingGroup, Instance, InstanceRefresh } from "@aws-sdk/client-auto-scaling";
import { compact, sumBy } from "es-toolkit";
import type { Clock, Verdict } from "../health.ts";
import { causeOf, lastingFailure } from "./activities.ts";
import {
  type GroupCheck,
  hasOtherSizes,
  isPinned,
  launchesAsRequested,
  members,
  outdated,
  startedSince,
  wasEmptied,
} from "./check.ts";
import type { Balancer, GroupObservation } from "./observe.ts";

/** For this long, other sizes than those asked for are taken for a stale reading. Then they are a scaling policy's. */
const STALE_MS = 15_000;

const REFRESH_FAILURES: Record<string, string> = {
  Failed: "failed",
  Cancelling: "was cancelled",
  Cancelled: "was cancelled",
  RollbackInProgress: "is being rolled back",
  RollbackSuccessful: "was rolled back",
  RollbackFailed: "failed, and so did its rollback",
};

function weightOf(instances: Instance[]): number {
  return sumBy(instances, (instance) => Number(instance.WeightedCapacity || 1));
}

function count(instances: Instance[], singular: string, plural: string): string {
  return instances.length === 1 ? `1 instance ${singular}` : `${instances.length} instances ${plural}`;
}

function requestedLaunch({ launchConfiguration, templates }: GroupCheck): string {
  if (launchConfiguration) return `launch configuration ${launchConfiguration}`;
  const [only] = templates;
  if (!only || templates.length > 1) return "the requested launch templates";
  return isPinned(only) ? `launch template version ${only.version}` : `launch template ${only.name ?? only.id}`;
}

function refreshReason(refresh: InstanceRefresh): string {
  const reason = refresh.RollbackDetails?.RollbackReason ?? refresh.StatusReason;
  return reason ? `: ${reason.replace(/\.$/, "")}` : "";
}

function refreshWait(check: GroupCheck, refresh: InstanceRefresh | undefined): string | undefined {
  if (!refresh) return check.refreshId && "the instance refresh is not visible yet";
  if (refresh.Status === "Successful") return undefined;
  const stage = refresh.Status === "Baking" ? "baking" : `${refresh.PercentageComplete ?? 0}% done`;
  return `the instance refresh is ${stage}${refreshReason(refresh)}`;
}

function outdatedWait(check: GroupCheck, group: AutoScalingGroup): string | undefined {
  const old = outdated(check, group);
  const instances =
    old.length > 0 ? old : members(group).filter(({ InstanceId = "" }) => check.mustLeave?.includes(InstanceId));
  if (instances.length === 0) return undefined;
  const ignored = check.refresh?.preferences?.ScaleInProtectedInstances !== "Refresh";
  const kept = ignored ? instances.filter((instance) => instance.ProtectedFromScaleIn).length : 0;
  const why = kept > 0 ? ` (${kept} protected from scale-in: see scaleInProtectedInstances)` : "";
  const onTemplate = old.every((instance) => launchesAsRequested(check, instance));
  const wanted = onTemplate ? "of a type that the overrides list" : `on ${requestedLaunch(check)}`;
  return `${count(instances, "is", "are")} not ${old.length > 0 ? wanted : "replaced yet"}${why}`;
}

function elbWait({ elbCapacity }: GroupCheck, serving: Instance[], balancers: Balancer[]): string | undefined {
  if (!elbCapacity) return undefined;
  if (balancers.length === 0) return "no load balancer is attached yet";
  const faultOf = ({ InstanceId }: Instance): string | undefined =>
    balancers.flatMap(({ name, instances }) => {
      const listed = instances.filter(({ id }) => id === InstanceId);
      if (listed.length === 0) return `${InstanceId} is not registered with ${name}`;
      return listed.filter(({ healthy }) => !healthy).map(({ reason }) => `${InstanceId} in ${name}: ${reason}`);
    })[0];
  const healthy = weightOf(serving.filter((instance) => !faultOf(instance)));
  if (elbCapacity.exact ? healthy === elbCapacity.count : healthy >= elbCapacity.count) return undefined;
  const [fault] = compact(serving.map(faultOf));
  const needed = `${elbCapacity.exact ? "exactly" : "at least"} ${elbCapacity.count}`;
  return `${healthy} healthy in every load balancer, where ${needed} must be${fault ? ` (${fault})` : ""}`;
}

/** The suspended processes and lifecycle hooks that stand in the way of what is awaited. */
function obstacles(group: AutoScalingGroup, awaited: { capacity: boolean; refresh: boolean; elb: boolean }): string[] {
  const sick = members(group).some((instance) => instance.HealthStatus !== "Healthy");
  const matters: Record<string, boolean> = {
    Launch: awaited.capacity || awaited.refresh,
    Terminate: awaited.refresh || sick,
    ReplaceUnhealthy: sick,
    InstanceRefresh: awaited.refresh,
    AddToLoadBalancer: awaited.elb,
  };
  const suspended = (group.SuspendedProcesses ?? []).filter(({ ProcessName = "" }) => matters[ProcessName]);
  const held = (group.Instances ?? []).filter(({ LifecycleState }) =>
    /^(Pending|Terminating):Wait$/.test(LifecycleState ?? ""),
  );
  return [
    ...suspended.map(({ ProcessName }) => `the ${ProcessName} process is suspended`),
    ...(held.length > 0 ? [`${count(held, "waits", "wait")} for a lifecycle hook`] : []),
  ];
}

function capacityText(group: AutoScalingGroup, capacity: number): string {
  const weighted = (group.Instances ?? []).some((instance) => Number(instance.WeightedCapacity || 1) !== 1);
  return `${capacity} of ${group.DesiredCapacity ?? 0} ${weighted ? "capacity units" : "instances"} are healthy and in service`;
}

function healthyText(check: GroupCheck, group: AutoScalingGroup, capacity: number): string {
  const live = `${group.MinSize} to ${group.MaxSize}, with ${group.DesiredCapacity} desired`;
  const resized = hasOtherSizes(check, group) ? `; its sizes are not the spec's but ${live}` : "";
  if (capacity === 0) return `the desired capacity is 0, so no instance was verified${resized}`;
  const floating = check.templates.find((template) => !isPinned(template));
  const caveat = floating ? `; with ${floating.version}, their version is not verified` : "";
  const isAttached = [group.LoadBalancerNames, group.TargetGroupARNs, group.TrafficSources].some(
    (list) => list?.length,
  );
  const unread = isAttached && !check.elbCapacity ? "; their health as load balancer targets is not verified" : "";
  return `${capacityText(group, capacity)} on ${requestedLaunch(check)}${caveat}${unread}${resized}`;
}

/** What still applies when a finished rollout is judged again, as it is for an unchanged spec. */
function afterRollout(check: GroupCheck, since: Date): GroupCheck {
  const { refreshId: _refreshId, elbCapacity, ...rest } = check;
  return { ...rest, startedAt: since.toISOString(), ...(elbCapacity?.exact && { elbCapacity }) };
}

/** Launches that began before this deployment's refresh used the settings that it replaces, so they do not count. */
function ownActivities(check: GroupCheck, activities: Activity[], refresh: InstanceRefresh | undefined): Activity[] {
  const from = Math.max(Date.parse(check.startedAt), refresh?.StartTime?.getTime() ?? 0);
  return activities.filter((activity) => (activity.StartTime?.getTime() ?? 0) >= from);
}

function judgeRollout(check: GroupCheck, observation: GroupObservation, clock: Clock): Verdict {
  const { group, refreshes, balancers } = observation;
  if (!group) return { status: "pending", message: `the group ${check.name} is not visible yet` };
  if (group.Status) return { status: "failed", message: `the group ${check.name} is being deleted` };

  const refresh = refreshes.find((candidate) =>
    check.refreshId ? candidate.InstanceRefreshId === check.refreshId : startedSince(candidate, check.startedAt),
  );
  const failure = REFRESH_FAILURES[refresh?.Status ?? ""];
  if (refresh && failure)
    return { status: "failed", message: `the instance refresh ${failure}${refreshReason(refresh)}` };

  const serving = members(group).filter((one) => one.LifecycleState === "InService" && one.HealthStatus === "Healthy");
  const capacity = weightOf(serving);
  const atCapacity = capacity >= (group.DesiredCapacity ?? 0);
  const counts = capacityText(group, capacity);
  const activities = ownActivities(check, observation.activities, refresh);
  const failed = activities.filter((activity) => activity.StatusCode === "Failed");
  const triesOtherZones = group.AvailabilityZoneDistribution?.CapacityDistributionStrategy !== "balanced-only";
  const filled = weightOf(members(group)) >= (group.DesiredCapacity ?? 0);
  const lasting = lastingFailure(failed, (triesOtherZones && group.AvailabilityZones) || [], filled);
  if (lasting && !check.ignoreFailedActivities) {
    return { status: "failed", message: `${counts}; a scaling activity failed: ${causeOf(lasting)}` };
  }

  if (!launchesAsRequested(check, group)) {
    return { status: "pending", message: `the group is not set to ${requestedLaunch(check)}` };
  }
  if (wasEmptied(check, group)) {
    return { status: "pending", message: `the desired capacity is 0, below the spec's minimum of ${check.sizes?.min}` };
  }
  if (!check.healthyAt && hasOtherSizes(check, group) && clock.now.getTime() - clock.since.getTime() < STALE_MS) {
    return { status: "pending", message: "the group does not show the requested sizes yet" };
  }

  const refreshing = refreshWait(check, refresh);
  const behind = outdatedWait(check, group);
  const elb = elbWait(check, serving, balancers);
  const sizes = { serving: capacity, wanted: group.DesiredCapacity ?? 0 };
  if (atCapacity && !refreshing && !behind && !elb) {
    return { status: "healthy", message: healthyText(check, group, capacity), capacity: sizes };
  }

  const setback = activities.find(({ StatusCode }) => StatusCode === "Failed" || StatusCode === "Cancelled");
  const message = compact([
    counts,
    behind,
    refreshing,
    elb,
    ...obstacles(group, { capacity: !atCapacity, refresh: Boolean(refreshing || behind), elb: Boolean(elb) }),
    setback && `a scaling activity did not succeed: ${causeOf(setback)}`,
  ]).join("; ");

  // A refresh takes as long as it takes: the limit on waiting for capacity starts when it ends.
  const waitedMs = clock.now.getTime() - Math.max(clock.since.getTime(), refresh?.EndTime?.getTime() ?? 0);
  const limit = check.capacityTimeoutSeconds;
  if (limit && !refreshing && (!atCapacity || elb) && waitedMs > limit * 1000) {
    return { status: "failed", message: `waitForCapacityTimeout passed after ${limit} s: ${message}` };
  }
  const isSick = members(group).some(({ HealthStatus }) => HealthStatus !== "Healthy");
  return { status: "pending", message, ...(!refreshing && !behind && !elb && !isSick && { capacity: sizes }) };
}

export function judgeGroup(
  check: GroupCheck,
  observation: GroupObservation,
  clock: Clock,
): Verdict & { check?: GroupCheck } {
  if (check.healthyAt) {
    const over = new Date(check.healthyAt) < clock.since;
    return judgeRollout(over ? afterRollout(check, clock.since) : check, observation, clock);
  }
  const verdict = judgeRollout(check, observation, clock);
  return verdict.status === "healthy"
    ? { ...verdict, check: { ...check, healthyAt: clock.now.toISOString() } }
    : verdict;
}
