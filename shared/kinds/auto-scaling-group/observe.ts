import {
  type Activity,
  AutoScalingClient,
  type AutoScalingGroup,
  type InstanceRefresh,
  paginateDescribeAutoScalingGroups,
  paginateDescribeInstanceRefreshes,
  paginateDescribeScalingActivities,
} from "@aws-sdk/client-auto-scaling";
import { DescribeInstanceHealthCommand, ElasticLoadBalancingClient } from "@aws-sdk/client-elastic-load-balancing";
import { DescribeTargetHealthCommand, ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import { chunk, uniq } from "es-toolkit";
import pMap from "p-map";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import type { GroupCheck } from "./check.ts";

/** A load balancer or target group, and what it says of each instance that it lists. */
export interface Balancer {
  name: string;
  instances: { id: string; healthy: boolean; reason?: string }[];
}

export interface GroupObservation {
  /** Left out while the group is not visible. */
  group?: AutoScalingGroup;
  /** Newest first. */
  refreshes: InstanceRefresh[];
  activities: Activity[];
  /** Read only where the check asks for an ELB capacity. */
  balancers: Balancer[];
}

const NAMES_PER_CALL = 50;
const CALLS_AT_ONCE = 4;

export async function describeGroups(names: string[], aws: Aws): Promise<AutoScalingGroup[]> {
  const client = aws.client(AutoScalingClient);
  const groups: AutoScalingGroup[] = [];
  for (const AutoScalingGroupNames of chunk(uniq(names), NAMES_PER_CALL)) {
    for await (const page of paginateDescribeAutoScalingGroups({ client }, { AutoScalingGroupNames })) {
      groups.push(...(page.AutoScalingGroups ?? []));
    }
  }
  return groups;
}

/** Both lists come newest first and reach back six weeks, so paging ends at the first finished entry that is older. */
function endsBefore(page: { StartTime?: Date; EndTime?: Date }[], time: Date): boolean {
  const last = page.at(-1);
  return last?.EndTime !== undefined && (last.StartTime ?? last.EndTime) < time;
}

export async function describeRefreshes(name: string, since: Date, aws: Aws): Promise<InstanceRefresh[]> {
  const client = aws.client(AutoScalingClient);
  const refreshes: InstanceRefresh[] = [];
  for await (const page of paginateDescribeInstanceRefreshes({ client }, { AutoScalingGroupName: name })) {
    refreshes.push(...(page.InstanceRefreshes ?? []));
    if (endsBefore(refreshes, since)) break;
  }
  return refreshes;
}

async function describeActivities(check: GroupCheck, aws: Aws): Promise<Activity[]> {
  const client = aws.client(AutoScalingClient);
  const activities: Activity[] = [];
  for await (const page of paginateDescribeScalingActivities({ client }, { AutoScalingGroupName: check.name })) {
    activities.push(...(page.Activities ?? []));
    // Once the rollout is over, weeks may have passed, and only the latest activities matter.
    if (check.healthyAt || endsBefore(activities, new Date(check.startedAt))) break;
  }
  return activities;
}

async function describeClassic(name: string, aws: Aws): Promise<Balancer> {
  const call = aws
    .client(ElasticLoadBalancingClient)
    .send(new DescribeInstanceHealthCommand({ LoadBalancerName: name }));
  const states = (await unlessMissing(call, "AccessPointNotFoundException"))?.InstanceStates ?? [];
  return {
    name,
    instances: states.map((state) => ({
      id: state.InstanceId ?? "",
      healthy: state.State === "InService",
      reason: state.Description ?? state.State,
    })),
  };
}

async function describeTargetGroup(arn: string, aws: Aws): Promise<Balancer> {
  const call = aws.client(ElasticLoadBalancingV2Client).send(new DescribeTargetHealthCommand({ TargetGroupArn: arn }));
  const targets = (await unlessMissing(call, "TargetGroupNotFoundException"))?.TargetHealthDescriptions ?? [];
  return {
    name: arn.split("/")[1] ?? arn,
    instances: targets.map(({ Target, TargetHealth }) => ({
      id: Target?.Id ?? "",
      healthy: TargetHealth?.State === "healthy",
      reason: TargetHealth?.Description ?? TargetHealth?.State,
    })),
  };
}

async function describeBalancers(group: AutoScalingGroup, aws: Aws): Promise<Balancer[]> {
  const attached = (listed: string[] = [], type: string): string[] =>
    uniq([
      ...listed,
      ...(group.TrafficSources ?? []).flatMap((source) => (source.Type === type && source.Identifier) || []),
    ]);
  const options = { concurrency: CALLS_AT_ONCE };
  return [
    ...(await pMap(attached(group.LoadBalancerNames, "elb"), (name) => describeClassic(name, aws), options)),
    ...(await pMap(attached(group.TargetGroupARNs, "elbv2"), (arn) => describeTargetGroup(arn, aws), options)),
  ];
}

export async function observeGroups(checks: GroupCheck[], aws: Aws): Promise<GroupObservation[]> {
  const groups = await describeGroups(
    checks.map((check) => check.name),
    aws,
  );
  return pMap(
    checks,
    async (check): Promise<GroupObservation> => {
      const group = groups.find((candidate) => candidate.AutoScalingGroupName === check.name);
      if (!group) return { refreshes: [], activities: [], balancers: [] };
      const [refreshes, activities, balancers] = await Promise.all([
        describeRefreshes(check.name, new Date(check.startedAt), aws),
        describeActivities(check, aws),
        check.elbCapacity ? describeBalancers(group, aws) : [],
      ]);
      return { group, refreshes, activities, balancers };
    },
    { concurrency: CALLS_AT_ONCE },
  );
}
