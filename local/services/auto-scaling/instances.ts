// Calls about single instances, and the lifecycle hooks that hold them.
import type * as Api from "@aws-sdk/client-auto-scaling";
import { completeHook, heartbeat, terminate } from "./instance-life.ts";
import { findGroup } from "./scaler.ts";
import {
  type Group,
  type Hook,
  type Instance,
  type Operations,
  refuse,
  type Scene,
  type Wire,
  weightOf,
} from "./state.ts";
import { page, viewInstance } from "./views.ts";

export function putHook(group: Group, hook: Hook): void {
  const name = hook.LifecycleHookName ?? "";
  const defaults = { HeartbeatTimeout: "3600", DefaultResult: "ABANDON" };
  group.hooks.set(name, { ...defaults, ...group.hooks.get(name), ...hook, AutoScalingGroupName: group.name });
}

function everyInstance(scene: Scene): [Group, Instance][] {
  const groups = [...scene.groups.keys()].map((name) => findGroup(scene, name));
  return groups.flatMap((group) => group.instances.map((instance): [Group, Instance] => [group, instance]));
}

function findInstance(scene: Scene, id: string | undefined): [Group, Instance] {
  const found = everyInstance(scene).find(([, instance]) => instance.id === id);
  return found ?? refuse(`Instance Id not found - No managed instance found for instance ID: ${id}`);
}

function heldInstance(request: Wire<Api.RecordLifecycleActionHeartbeatType>, scene: Scene): [Group, Instance, Hook] {
  const group = findGroup(scene, request.AutoScalingGroupName);
  const instance = group.instances.find(({ id }) => id === request.InstanceId);
  const hook = instance?.hooks.find(({ LifecycleHookName }) => LifecycleHookName === request.LifecycleHookName);
  if (!instance || !hook) refuse(`No active Lifecycle Action found with instance ID ${request.InstanceId}`);
  return [group, instance, hook];
}

export const instanceOperations: Operations = {
  DescribeAutoScalingInstances: (request: Wire<Api.DescribeAutoScalingInstancesType>, scene) => {
    const found = everyInstance(scene)
      .filter(([, { id }]) => request.InstanceIds?.includes(id) ?? true)
      .map(([group, instance]) => ({
        ...viewInstance(instance),
        AutoScalingGroupName: group.name,
        HealthStatus: instance.healthy ? "HEALTHY" : "UNHEALTHY",
      }));
    return page("AutoScalingInstances", found, request);
  },

  SetInstanceHealth: ({ InstanceId, HealthStatus }: Wire<Api.SetInstanceHealthQuery>, scene) => {
    findInstance(scene, InstanceId)[1].healthy = HealthStatus === "Healthy";
  },

  SetInstanceProtection: (request: Wire<Api.SetInstanceProtectionQuery>, scene) => {
    const { instances, name } = findGroup(scene, request.AutoScalingGroupName);
    const named = (request.InstanceIds ?? []).map(
      (id) =>
        instances.find((each) => each.id === id) ??
        refuse(`The instance ${id} is not part of Auto Scaling group ${name}.`),
    );
    for (const instance of named) instance.protected = request.ProtectedFromScaleIn === "true";
  },

  TerminateInstanceInAutoScalingGroup: (request: Wire<Api.TerminateInstanceInAutoScalingGroupType>, scene) => {
    const [group, instance] = findInstance(scene, request.InstanceId);
    const desired = group.desired - (request.ShouldDecrementDesiredCapacity === "true" ? weightOf(instance) : 0);
    if (desired < group.min)
      refuse("Terminating instance without replacement will violate group's min size constraint.");
    group.desired = desired;
    terminate(group, instance, "a user request", scene.context.now());
    return { Activity: instance.activity };
  },

  PutLifecycleHook: (request: Wire<Api.PutLifecycleHookType>, scene) => {
    putHook(findGroup(scene, request.AutoScalingGroupName), request);
  },

  DescribeLifecycleHooks: (request: Wire<Api.DescribeLifecycleHooksType>, scene) => {
    const hooks = [...findGroup(scene, request.AutoScalingGroupName).hooks];
    return {
      LifecycleHooks: hooks
        .filter(([name]) => request.LifecycleHookNames?.includes(name) ?? true)
        .map(([, hook]) => hook),
    };
  },

  // Instances that wait for the hook are let go: a launch is abandoned, a termination continues.
  DeleteLifecycleHook: ({ AutoScalingGroupName, LifecycleHookName = "" }: Wire<Api.DeleteLifecycleHookType>, scene) => {
    const group = findGroup(scene, AutoScalingGroupName);
    if (!group.hooks.delete(LifecycleHookName)) refuse(`No Lifecycle Hook found with name '${LifecycleHookName}'`);
    for (const instance of group.instances) {
      const hook = instance.hooks.find((each) => each.LifecycleHookName === LifecycleHookName);
      const result = instance.state === "Pending:Wait" ? "ABANDON" : "CONTINUE";
      if (hook) completeHook(group, instance, hook, result, scene.context.now());
    }
  },

  CompleteLifecycleAction: (request: Wire<Api.CompleteLifecycleActionType>, scene) => {
    completeHook(...heldInstance(request, scene), request.LifecycleActionResult ?? "", scene.context.now());
  },

  RecordLifecycleActionHeartbeat: (request: Wire<Api.RecordLifecycleActionHeartbeatType>, scene) => {
    const [group, instance] = heldInstance(request, scene);
    heartbeat(group, instance, scene.context.now());
  },
};
