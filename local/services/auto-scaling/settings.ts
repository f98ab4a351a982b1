// The settings of a group that have calls of their own.
import type * as Api from "@aws-sdk/client-auto-scaling";
import { hasTags } from "./groups.ts";
import { findGroup } from "./scaler.ts";
import { type Group, isWarm, later, type Operations, refuse, type Scene, type Wire } from "./state.ts";
import { page, viewInstance, viewTags } from "./views.ts";

const PROCESSES = [
  "Launch",
  "Terminate",
  "AddToLoadBalancer",
  "AlarmNotification",
  "AZRebalance",
  "HealthCheck",
  "InstanceRefresh",
  "ReplaceUnhealthy",
  "ScheduledActions",
];

const METRICS = [
  "GroupMinSize",
  "GroupMaxSize",
  "GroupDesiredCapacity",
  "GroupInServiceInstances",
  "GroupPendingInstances",
  "GroupStandbyInstances",
  "GroupTerminatingInstances",
  "GroupTotalInstances",
];

/** A change of tags may change the simulated outcome, so a launch that failed is tried again at once. */
function tagged(scene: Scene, { ResourceId }: Wire<Api.Tag>): Group {
  const group = findGroup(scene, ResourceId);
  if (group.launchFailed) group.launchAt = later(group, scene.context.now(), 0);
  return group;
}

export const settingOperations: Operations = {
  CreateOrUpdateTags: ({ Tags = [] }: Wire<Api.CreateOrUpdateTagsType>, scene) => {
    for (const [tag, group] of Tags.map((each) => [each, tagged(scene, each)] as const))
      group.tags.set(tag.Key ?? "", tag);
  },

  DeleteTags: ({ Tags = [] }: Wire<Api.DeleteTagsType>, scene) => {
    for (const [tag, group] of Tags.map((each) => [each, tagged(scene, each)] as const))
      group.tags.delete(tag.Key ?? "");
  },

  DescribeTags: (request: Wire<Api.DescribeTagsType>, { groups }) => {
    const single = [...groups.values()].flatMap((group) =>
      [...group.tags].map((tag) => ({ ...group, tags: new Map([tag]) })),
    );
    const found = single.filter((group) =>
      (request.Filters || []).every((filter) =>
        filter.Name === "auto-scaling-group" ? filter.Values?.includes(group.name) : hasTags(group, filter),
      ),
    );
    return page("Tags", found.flatMap(viewTags), request);
  },

  SuspendProcesses: (request: Wire<Api.ScalingProcessQuery>, scene) => {
    const { suspended } = findGroup(scene, request.AutoScalingGroupName);
    const reason = `User suspended at ${new Date(scene.context.now()).toISOString().replace(/\.\d+/, "")}`;
    for (const process of request.ScalingProcesses || PROCESSES) suspended.set(process, reason);
  },

  ResumeProcesses: (request: Wire<Api.ScalingProcessQuery>, scene) => {
    const { suspended } = findGroup(scene, request.AutoScalingGroupName);
    for (const process of request.ScalingProcesses || [...suspended.keys()]) suspended.delete(process);
  },

  EnableMetricsCollection: (request: Wire<Api.EnableMetricsCollectionQuery>, scene) => {
    const { metrics } = findGroup(scene, request.AutoScalingGroupName);
    for (const metric of request.Metrics || METRICS) metrics.add(metric);
  },

  DisableMetricsCollection: (request: Wire<Api.DisableMetricsCollectionQuery>, scene) => {
    const { metrics } = findGroup(scene, request.AutoScalingGroupName);
    for (const metric of request.Metrics || [...metrics]) metrics.delete(metric);
  },

  PutWarmPool: (request: Wire<Api.PutWarmPoolType>, scene) => {
    const group = findGroup(scene, request.AutoScalingGroupName);
    if (group.blueprint.launches.some(({ WeightedCapacity }) => WeightedCapacity)) {
      refuse("You can't add a warm pool to an Auto Scaling group that uses instance weights.");
    }
    const {
      MinSize = "0",
      PoolState = "Stopped",
      MaxGroupPreparedCapacity,
      InstanceReusePolicy,
    } = { ...group.warmPool, ...request };
    const prepared = MaxGroupPreparedCapacity === "-1" ? undefined : MaxGroupPreparedCapacity;
    group.warmPool = { MinSize, PoolState, InstanceReusePolicy, MaxGroupPreparedCapacity: prepared };
  },

  DescribeWarmPool: (request: Wire<Api.DescribeWarmPoolType>, scene) => {
    const { warmPool, instances } = findGroup(scene, request.AutoScalingGroupName);
    return {
      WarmPoolConfiguration: warmPool,
      ...page("Instances", instances.filter(isWarm).map(viewInstance), request),
    };
  },

  DeleteWarmPool: ({ AutoScalingGroupName, ForceDelete }: Wire<Api.DeleteWarmPoolType>, scene) => {
    const group = findGroup(scene, AutoScalingGroupName);
    if (!group.warmPool) refuse(`No warm pool found for Auto Scaling group ${group.name}`);
    if (ForceDelete !== "true" && group.instances.some(isWarm)) {
      refuse("You cannot delete a warm pool while there are instances in it.", "ResourceInUse");
    }
    group.warmPool = undefined;
  },
};
