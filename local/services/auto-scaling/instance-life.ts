// One instance, from its launch through its lifecycle hooks to its end.
import { randomBytes, randomUUID } from "node:crypto";
import type { Activity, LifecycleState, ScalingActivityStatusCode } from "@aws-sdk/client-auto-scaling";
import { minBy } from "es-toolkit";
import {
  activeRefresh,
  type Group,
  type Hook,
  hastened,
  type Instance,
  isTerminating,
  isWarm,
  type Launch,
  later,
  members,
  simulated,
} from "./state.ts";

const LAUNCH_MS = 400;
const TERMINATE_MS = 200;
const ACTIVITIES_KEPT = 500;
/** From entering service until the first health checks have an answer. */
export const WARM_UP_MS = 200;

function begin(group: Group, Description: string, cause: string, now: number): Activity {
  const StartTime = new Date(now);
  const activity: Activity = {
    ActivityId: randomUUID(),
    AutoScalingGroupName: group.name,
    AutoScalingGroupARN: group.arn,
    Description,
    Cause: `At ${StartTime.toISOString().replace(/\.\d+/, "")} ${cause}.`,
    StartTime,
    StatusCode: "InProgress",
    Progress: 30,
  };
  group.activities = [activity, ...group.activities.slice(0, ACTIVITIES_KEPT)];
  return activity;
}

function finish(activity: Activity, status: ScalingActivityStatusCode, now: number, message?: string): void {
  Object.assign(activity, { StatusCode: status, StatusMessage: message, EndTime: new Date(now), Progress: 100 });
}

function enter(group: Group, instance: Instance, state: LifecycleState, now: number, lasts?: number): void {
  const until = lasts === undefined ? Number.POSITIVE_INFINITY : later(group, now, lasts);
  Object.assign(instance, { state, since: now, until });
}

const SHORTFALL = "an instance was started in response to a difference between desired and actual capacity";

export function failLaunch(group: Group, now: number): void {
  const message = "Insufficient capacity. Launching EC2 instance failed.";
  finish(
    begin(group, `Launching a new EC2 instance.  Status Reason: ${message}`, SHORTFALL, now),
    "Failed",
    now,
    message,
  );
}

export function launchInstance(group: Group, launch: Launch, now: number, warm = false): Instance {
  const id = `i-${randomBytes(9).toString("hex").slice(1)}`;
  const crowd = (zone: string): number => members(group).filter((other) => other.zone === zone).length;
  const refresh = activeRefresh(group);
  const instance: Instance = {
    id,
    zone: minBy(group.settings.AvailabilityZones ?? [], crowd) ?? "",
    launch,
    state: "Pending",
    since: now,
    until: now,
    healthy: true,
    protected: !warm && group.settings.NewInstancesProtectedFromScaleIn === "true",
    doomed: !warm && refresh?.status === "InProgress" && simulated(group) === "bad-refresh",
    leaving: false,
    hooks: [],
    activity: begin(group, `Launching a new EC2 instance${warm ? " into warm pool" : ""}: ${id}`, SHORTFALL, now),
  };
  const slow = /^slow-(\d+)$/.exec(simulated(group))?.[1];
  enter(group, instance, warm ? "Warmed:Pending" : "Pending", now, slow ? Number(slow) * 1000 : LAUNCH_MS);
  group.instances.push(instance);
  refresh?.launched.push(instance);
  return instance;
}

export function drawFromPool(group: Group, instance: Instance, now: number): void {
  instance.activity = begin(group, `Launching a new EC2 instance from warm pool: ${instance.id}`, SHORTFALL, now);
  instance.protected = group.settings.NewInstancesProtectedFromScaleIn === "true";
  enter(group, instance, "Pending", now, LAUNCH_MS);
}

/** `why` completes "an instance was taken out of service in response to". */
export function terminate(group: Group, instance: Instance, why: string, now: number): void {
  if (isTerminating(instance)) return;
  if (!instance.activity.EndTime) finish(instance.activity, "Cancelled", now, "The instance was terminated.");
  const cause = `an instance was taken out of service in response to ${why}`;
  instance.activity = begin(group, `Terminating EC2 instance: ${instance.id}`, cause, now);
  instance.hooks = [];
  enter(group, instance, isWarm(instance) ? "Warmed:Terminating" : "Terminating", now, TERMINATE_MS);
}

/** Holds the instance for the hooks of a transition, if there are any. */
function holdForHooks(group: Group, instance: Instance, transition: string, now: number): boolean {
  instance.hooks = [...group.hooks.values()].filter((hook) => hook.LifecycleTransition?.endsWith(transition));
  if (instance.hooks.length === 0) return false;
  const launching = transition === "LAUNCHING";
  instance.activity.StatusCode = launching
    ? "MidLifecycleAction"
    : ("MidTerminatingLifecycleAction" as ScalingActivityStatusCode);
  enter(group, instance, launching ? "Pending:Wait" : "Terminating:Wait", now);
  heartbeat(group, instance, now);
  return true;
}

export function heartbeat(group: Group, instance: Instance, now: number): void {
  const seconds = Math.max(...instance.hooks.map((hook) => Number(hook.HeartbeatTimeout)));
  instance.until = later(group, now, hastened(seconds));
}

export function completeHook(group: Group, instance: Instance, hook: Hook, result: string, now: number): void {
  instance.hooks = instance.hooks.filter((other) => other !== hook);
  if (instance.state === "Terminating:Wait") {
    if (result === "ABANDON" || instance.hooks.length === 0) remove(group, instance, now);
  } else if (result === "ABANDON") {
    const how = now >= instance.until ? "Heartbeat Timeout" : "Lifecycle Action Completed with ABANDON Result";
    const message = `Instance failed to complete user's Lifecycle Action: Lifecycle Action with token ${randomUUID()} was abandoned: ${how}`;
    finish(instance.activity, "Cancelled", now, message);
    instance.healthy = false;
    terminate(group, instance, "a launch failure", now);
  } else if (instance.hooks.length === 0) {
    serve(group, instance, now);
  }
}

function serve(group: Group, instance: Instance, now: number): void {
  finish(instance.activity, "Successful", now);
  enter(group, instance, "InService", now, WARM_UP_MS);
}

function remove(group: Group, instance: Instance, now: number): void {
  finish(instance.activity, "Successful", now);
  instance.hooks = [];
  group.instances = group.instances.filter((other) => other !== instance);
}

/** Moves an instance on if its present state has run out. */
export function age(group: Group, instance: Instance, now: number): void {
  if (now < instance.until) return;
  switch (instance.state) {
    case "Pending":
      if (!holdForHooks(group, instance, "LAUNCHING", now)) serve(group, instance, now);
      break;
    case "Terminating":
      if (!holdForHooks(group, instance, "TERMINATING", now)) remove(group, instance, now);
      break;
    case "Pending:Wait":
    case "Terminating:Wait":
      while (instance.hooks[0]) {
        completeHook(group, instance, instance.hooks[0], instance.hooks[0].DefaultResult ?? "ABANDON", now);
      }
      break;
    case "InService":
      instance.until = Number.POSITIVE_INFINITY;
      if (instance.doomed) instance.healthy = false;
      break;
    case "Warmed:Pending":
      finish(instance.activity, "Successful", now);
      enter(group, instance, `Warmed:${group.warmPool?.PoolState ?? "Stopped"}` as LifecycleState, now);
      break;
    case "Warmed:Terminating":
      remove(group, instance, now);
  }
}
