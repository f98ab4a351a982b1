import type { LoadBalancer } from "@aws-sdk/client-ecs";
import { isMatch } from "es-toolkit/compat";
import {
  byAction,
  type Call,
  type Next,
  type Reply,
  readXml,
  type Service,
  succeeded,
} from "../../gateway/exchange.ts";
import { HEALTH, type Members, members, showingTargets, type Target } from "../load-balancing/targets.ts";
import { advance } from "./scheduler.ts";
import { ecsAt, liveServices, type Task } from "./state.ts";
import { hostPort, missesCheckedPort, privateAddress } from "./task-life.ts";

/** Shows the tasks of ECS services in the load balancers that the services name. */
export const ecsTargets = showingTargets((context, place, asked) => {
  const now = context.now();
  return [...ecsAt(context, place).clusters.values()].flatMap(liveServices).flatMap((service) => {
    advance(service, now);
    return service.tasks
      .filter((task) => task.runningAt <= now && now < task.stoppedAt)
      .flatMap((task) =>
        (task.deployment.revision.loadBalancers ?? [])
          .filter((balancer) => isMatch(balancer, asked))
          .map((balancer) => ({
            Target: addressOf(task, balancer),
            TargetHealth: healthOf(task, missesCheckedPort(service, task.deployment, balancer), now),
          })),
      );
  });
});

/** Tells ECS which port each target group checks. */
export const healthCheckPorts: Service = {
  name: "elasticloadbalancing",
  start(context) {
    async function learn(call: Call<unknown>, next: Next): Promise<Reply> {
      const reply = await next(call);
      if (!succeeded(reply)) return reply;
      const { TargetGroups } = readXml<{ TargetGroups?: Members<Record<string, string>> }>(reply);
      const { clusters, checkedPorts } = ecsAt(context, call);
      // What was due before now met the earlier port.
      for (const service of [...clusters.values()].flatMap(liveServices)) advance(service, context.now());
      for (const { TargetGroupArn, HealthCheckPort } of members(TargetGroups))
        checkedPorts.set(TargetGroupArn, HealthCheckPort);
      return reply;
    }
    return byAction({ CreateTargetGroup: learn, ModifyTargetGroup: learn });
  },
};

function addressOf(task: Task, { containerName, containerPort }: LoadBalancer): Target["Target"] {
  const container = task.deployment.definition?.containerDefinitions.find(({ name }) => name === containerName);
  const mapping = container?.portMappings?.find((candidate) => candidate.containerPort === containerPort) ?? {};
  return { Id: privateAddress(task) ?? task.instance?.ec2InstanceId ?? "", Port: String(hostPort(task, mapping)) };
}

function healthOf(task: Task, isUnreachable: boolean, now: number): Target["TargetHealth"] {
  if (task.stoppingAt <= now) return HEALTH.draining;
  if (isUnreachable)
    return { State: "unhealthy", Reason: "Target.FailedHealthChecks", Description: "Health checks failed" };
  if (task.unhealthyAt <= now) return HEALTH.unhealthy;
  return task.readyAt <= now ? HEALTH.healthy : HEALTH.initial;
}
