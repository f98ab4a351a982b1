import { DescribeTargetGroupsCommand, ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Service } from "../../gateway/exchange.ts";
import { HEALTH, showingTargets, type Target } from "../load-balancing/targets.ts";
import { WARM_UP_MS } from "./instance-life.ts";
import { advance } from "./scaler.ts";
import { groupsAt, type Instance } from "./state.ts";

function healthOf({ state, since, healthy }: Instance, now: number): Target["TargetHealth"] {
  if (state === "Terminating") return HEALTH.draining;
  if (!healthy) return HEALTH.unhealthy;
  return now < since + WARM_UP_MS ? HEALTH.initial : HEALTH.healthy;
}

/** Shows the instances of groups in the load balancers that the groups are attached to. */
export const groupTargets: Service = showingTargets(async (context, place, { targetGroupArn, loadBalancerName }) => {
  const attached = [...groupsAt(context, place).values()].filter(
    ({ sources, suspended }) =>
      !suspended.has("AddToLoadBalancer") &&
      sources.some(({ Identifier }) => Identifier === (targetGroupArn ?? loadBalancerName)),
  );
  if (attached.length === 0) return [];
  const client = context.cloud(place).client(ElasticLoadBalancingV2Client);
  const described = targetGroupArn
    ? await client.send(new DescribeTargetGroupsCommand({ TargetGroupArns: [targetGroupArn] }))
    : undefined;
  const targetGroup = described?.TargetGroups?.[0];
  const unused = targetGroup && !targetGroup.LoadBalancerArns?.length;

  const now = context.now();
  for (const group of attached) advance(group, now);
  return attached
    .flatMap(({ instances }) => instances)
    .filter(({ state }) => state === "InService" || state === "Terminating")
    .map((instance) => ({
      Target: { Id: instance.id, Port: targetGroup?.Port?.toString() },
      TargetHealth: unused ? HEALTH.unused : healthOf(instance, now),
    }));
});
