import type { LoadBalancer } from "@aws-sdk/client-ecs";
import { isMatch } from "es-toolkit/compat";
import { HEALTH, showingTargets, type Target } from "../load-balancing/targets.ts";
import { advance } from "./scheduler.ts";
import { ecsAt, liveServices, type Task } from "./state.ts";
import { hostPort, privateAddress } from "./task-life.ts";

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
          .map((balancer) => ({ Target: addressOf(task, balancer), TargetHealth: healthOf(task, now) })),
      );
  });
});

function addressOf(task: Task, { containerName, containerPort }: LoadBalancer): Target["Target"] {
  const container = task.deployment.definition?.containerDefinitions.find(({ name }) => name === containerName);
  const mapping = container?.portMappings?.find((candidate) => candidate.containerPort === containerPort) ?? {};
  return { Id: privateAddress(task) ?? task.instance?.ec2InstanceId ?? "", Port: String(hostPort(task, mapping)) };
}

function healthOf(task: Task, now: number): Target["TargetHealth"] {
  if (task.stoppingAt <= now) return HEALTH.draining;
  if (task.unhealthyAt <= now) return HEALTH.unhealthy;
  return task.readyAt <= now ? HEALTH.healthy : HEALTH.initial;
}
