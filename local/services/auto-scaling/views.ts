// The player's state as AWS's replies show it.
import { percentComplete } from "./refresh.ts";
import { type Group, type Instance, isWarm, type Refresh, refuse } from "./state.ts";

export function identifiers({ sources }: Group, type: string): string[] {
  return sources.filter(({ Type }) => Type === type).flatMap(({ Identifier }) => Identifier ?? []);
}

export function viewTags({ tags, name }: Group): object[] {
  return [...tags.values()].map((tag) => ({
    Value: "",
    PropagateAtLaunch: "false",
    ...tag,
    ResourceId: name,
    ResourceType: "auto-scaling-group",
  }));
}

export function viewInstance(instance: Instance): object {
  return {
    ...instance.launch,
    InstanceId: instance.id,
    AvailabilityZone: instance.zone,
    LifecycleState: instance.state,
    HealthStatus: instance.healthy ? "Healthy" : "Unhealthy",
    ProtectedFromScaleIn: instance.protected,
  };
}

export function viewGroup(group: Group): object {
  return {
    ...group.settings,
    ...group.blueprint.settings,
    AutoScalingGroupName: group.name,
    AutoScalingGroupARN: group.arn,
    CreatedTime: new Date(group.createdAt),
    MinSize: group.min,
    MaxSize: group.max,
    DesiredCapacity: group.desired,
    Instances: group.instances.filter((instance) => !isWarm(instance)).map(viewInstance),
    Tags: viewTags(group),
    LoadBalancerNames: identifiers(group, "elb"),
    TargetGroupARNs: identifiers(group, "elbv2"),
    TrafficSources: group.sources,
    SuspendedProcesses: [...group.suspended].map(([ProcessName, SuspensionReason]) => ({
      ProcessName,
      SuspensionReason,
    })),
    EnabledMetrics: [...group.metrics].map((Metric) => ({ Metric, Granularity: "1Minute" })),
    WarmPoolConfiguration: group.warmPool,
    WarmPoolSize: group.warmPool && group.instances.filter(isWarm).length,
  };
}

export function viewRefresh(group: Group, refresh: Refresh): object {
  // AWS gives the start time and the progress only once the refresh has left Pending.
  const progress = refresh.status !== "Pending" && {
    StartTime: new Date(refresh.startedAt),
    PercentageComplete: percentComplete(refresh),
    InstancesToUpdate: refresh.rollback?.InstancesToUpdateOnRollback ?? refresh.remaining,
  };
  return {
    InstanceRefreshId: refresh.id,
    AutoScalingGroupName: group.name,
    Status: refresh.status,
    StatusReason: refresh.reason,
    ...progress,
    EndTime: refresh.endedAt && new Date(refresh.endedAt),
    Strategy: refresh.strategy,
    Preferences: refresh.preferences,
    DesiredConfiguration: refresh.desired?.settings,
    RollbackDetails: refresh.rollback,
  };
}

export function page(field: string, items: object[], request: { MaxRecords?: string; NextToken?: string }): object {
  const [start, size] = [Number(request.NextToken ?? 0), Number(request.MaxRecords ?? 50)];
  if (!(size >= 1 && size <= 100)) refuse("MaxRecords must be between 1 and 100.");
  if (Number.isNaN(start)) refuse("The token is invalid.", "InvalidNextToken");
  return {
    [field]: items.slice(start, start + size),
    NextToken: start + size < items.length ? start + size : undefined,
  };
}
