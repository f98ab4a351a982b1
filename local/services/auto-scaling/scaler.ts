// Keeps a group at its desired capacity. Nothing runs between calls: each call first plays what has come due since.
import { sortBy, sumBy } from "es-toolkit";
import { age, drawFromPool, failLaunch, launchInstance, terminate } from "./instance-life.ts";
import { blueprintInUse, matches, stepRefresh } from "./refresh.ts";
import {
  activeRefresh,
  type Group,
  type Instance,
  isTerminating,
  isWarm,
  later,
  members,
  refuse,
  type Scene,
  simulated,
  weightOf,
} from "./state.ts";

const RETRY_LAUNCH_MS = 5000;
const SHRINKING = "a difference between desired and actual capacity";

export function advance(group: Group, now: number): void {
  for (let due = Math.min(...group.alarms); due <= now; due = Math.min(...group.alarms)) {
    group.alarms.delete(due);
    step(group, due);
  }
}

/** The group as it is now. It reacts to what the caller changes, from the time of the call. */
export function findGroup({ groups, context }: Scene, name: string | undefined): Group {
  const group =
    groups.get(name ?? "") ?? refuse(`AutoScalingGroup name not found - AutoScalingGroup ${name} not found`);
  const now = context.now();
  advance(group, now);
  later(group, now, 0);
  return group;
}

function step(group: Group, now: number): void {
  for (const instance of group.instances) age(group, instance, now);
  replaceUnhealthy(group, now);
  stepRefresh(group, now);
  scaleIn(group, now);
  scaleOut(group, now);
}

function replaceUnhealthy(group: Group, now: number): void {
  if (group.suspended.has("ReplaceUnhealthy") || group.suspended.has("Terminate")) return;
  const check = group.settings.HealthCheckType?.includes("ELB") ? "an ELB system" : "an EC2 instance status";
  for (const instance of group.instances) {
    if (!instance.healthy) terminate(group, instance, `${check} health check failure`, now);
  }
}

function pool(group: Group): Instance[] {
  return group.instances.filter((instance) => isWarm(instance) && !isTerminating(instance));
}

function poolSize({ warmPool, max, desired }: Group): number {
  if (!warmPool) return 0;
  return Math.max(Number(warmPool.MinSize), Number(warmPool.MaxGroupPreparedCapacity ?? max) - desired);
}

/** As AWS's default termination policy does, it takes instances with an older configuration first. */
function scaleIn(group: Group, now: number): void {
  if (group.suspended.has("Terminate")) return;
  let excess = sumBy(members(group), weightOf) - group.desired;
  const blueprint = blueprintInUse(group);
  for (const instance of sortBy(members(group), [(each) => Number(matches(each, blueprint))])) {
    if (instance.protected || weightOf(instance) > excess) continue;
    excess -= weightOf(instance);
    terminate(group, instance, SHRINKING, now);
  }
  const wanted = poolSize(group) + Math.max(0, -excess);
  for (const instance of pool(group).slice(wanted)) terminate(group, instance, SHRINKING, now);
}

function scaleOut(group: Group, now: number): void {
  if (group.suspended.has("Launch") || now < group.launchAt) return;
  const [launch = {}] = blueprintInUse(group).launches;
  const isShort = (): boolean => sumBy(members(group), weightOf) < group.desired;
  group.launchFailed = false;
  while (isShort() || pool(group).length < poolSize(group)) {
    if (simulated(group) === "no-capacity") {
      failLaunch(group, now);
      group.launchFailed = true;
      group.launchAt = later(group, now, RETRY_LAUNCH_MS);
      return;
    }
    const ready = pool(group).find(({ state }) => state !== "Warmed:Pending");
    if (isShort() && ready && !activeRefresh(group)) drawFromPool(group, ready, now);
    else launchInstance(group, launch, now, !isShort());
  }
}
