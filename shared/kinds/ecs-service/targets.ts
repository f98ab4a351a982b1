import type { Task } from "@aws-sdk/client-ecs";
import { maxBy, uniq } from "es-toolkit";
import { clause } from "./causes.ts";
import type { Target, TargetSet } from "./check.ts";

/** Another service, or the one that this replaces, may share a target group. Without tasks to tell by, all count. */
function ownTargets({ targets }: TargetSet, tasks: Task[] = []): Target[] {
  const containers = tasks.flatMap((task) => task.containers ?? []);
  const addresses = containers
    .flatMap((container) => container.networkInterfaces ?? [])
    .flatMap((link) => [link.privateIpv4Address ?? [], link.ipv6Address ?? []].flat());
  const ports = containers.flatMap((container) => container.networkBindings ?? []).map(({ hostPort }) => hostPort);
  const isOwn = ({ id, port }: Target): boolean =>
    addresses.length > 0 ? addresses.includes(id) : ports.length === 0 || port === undefined || ports.includes(port);
  return targets.filter((target) => target.state !== "draining" && isOwn(target));
}

function shortfall(set: TargetSet, wanted: number, tasks?: Task[]): { healthy: number; message?: string } {
  const own = ownTargets(set, tasks);
  const ailing = own.filter(({ state }) => state !== "healthy");
  const healthy = own.length - ailing.length;
  if (healthy >= wanted && ailing.length === 0) return { healthy };
  const reasons = uniq(ailing.map(({ state, reason }) => (reason ? `${state}: ${clause(reason)}` : state)));
  const why = reasons.length > 0 ? ` (${reasons.slice(0, 2).join("; ")})` : "";
  return { healthy, message: `${healthy} of ${Math.max(wanted, own.length)} targets are healthy in ${set.name}${why}` };
}

/** What each load balancer still lacks. Where ECS shifts traffic between two groups, the tasks are in either. */
export function targetShortfalls(balancers: TargetSet[][], wanted: number, tasks?: Task[]): string[] {
  return balancers.flatMap((sets) => {
    const results = sets.map((set) => shortfall(set, wanted, tasks));
    if (results.some(({ message }) => !message)) return [];
    return maxBy(results, ({ healthy }) => healthy)?.message ?? [];
  });
}
