import type { LoadBalancer } from "@aws-sdk/client-ecs";
import { byAction, type Call, editXml, type Service } from "../../gateway/exchange.ts";
import { advance } from "./scheduler.ts";
import { type Ecs, ecsAt, liveServices, type Task } from "./state.ts";
import { hostPort, privateAddress } from "./task-life.ts";

interface Address {
  Id: string;
  Port?: string;
}

interface Target {
  Target: Address;
  TargetHealth: { State: string; Reason?: string; Description?: string };
}

type Members<Item> = { member?: Item[] } | "";

/** Shows the tasks of ECS services in the load balancers that the services name. */
export const ecsTargets: Service = {
  name: "elasticloadbalancing",
  start: (context) =>
    byAction({
      DescribeTargetHealth: async (call: Call<{ TargetGroupArn: string; Targets?: Address[] }>, next) => {
        const reply = await next(call);
        const { TargetGroupArn, Targets: asked } = call.params;
        const tasks = targets(ecsAt(context, call), (to) => to.targetGroupArn === TargetGroupArn, context.now());
        const shown = tasks.filter(({ Target }) => !asked?.length || asked.some((address) => covers(address, Target)));
        if (shown.length === 0) return reply;
        return editXml(call, reply, (result: { TargetHealthDescriptions?: Members<Target> }) => {
          const others = members(result.TargetHealthDescriptions).filter(
            (other) => !shown.some(({ Target }) => covers(other.Target, Target)),
          );
          result.TargetHealthDescriptions = { member: [...others, ...shown] };
        });
      },

      DescribeInstanceHealth: async (call: Call<{ LoadBalancerName: string }>, next) => {
        const reply = await next(call);
        const { LoadBalancerName } = call.params;
        const tasks = targets(ecsAt(context, call), (to) => to.loadBalancerName === LoadBalancerName, context.now());
        if (tasks.length === 0) return reply;
        return editXml(call, reply, (result: { InstanceStates?: Members<{ InstanceId: string; State: string }> }) => {
          const states = new Map(members(result.InstanceStates).map((state) => [state.InstanceId, state]));
          for (const { Target, TargetHealth } of tasks) {
            const State = TargetHealth.State === "healthy" ? "InService" : "OutOfService";
            states.set(Target.Id, { InstanceId: Target.Id, State });
          }
          result.InstanceStates = { member: [...states.values()] };
        });
      },
    }),
};

function members<Item>(list: Members<Item> | undefined): Item[] {
  return list ? (list.member ?? []) : [];
}

function covers(asked: Address, target: Address): boolean {
  return asked.Id === target.Id && (!asked.Port || asked.Port === target.Port);
}

function targets({ clusters }: Ecs, matches: (balancer: LoadBalancer) => boolean, now: number): Target[] {
  return [...clusters.values()].flatMap(liveServices).flatMap((service) => {
    advance(service, now);
    return service.tasks
      .filter((task) => task.runningAt <= now && now < task.stoppedAt)
      .flatMap((task) =>
        (task.deployment.revision.loadBalancers ?? [])
          .filter(matches)
          .map((balancer) => ({ Target: addressOf(task, balancer), TargetHealth: healthOf(task, now) })),
      );
  });
}

function addressOf(task: Task, { containerName, containerPort }: LoadBalancer): Address {
  const container = task.deployment.definition?.containerDefinitions.find(({ name }) => name === containerName);
  const mapping = container?.portMappings?.find((candidate) => candidate.containerPort === containerPort) ?? {};
  return { Id: privateAddress(task) ?? task.instance?.ec2InstanceId ?? "", Port: String(hostPort(task, mapping)) };
}

function healthOf(task: Task, now: number): Target["TargetHealth"] {
  if (task.stoppingAt <= now) {
    return {
      State: "draining",
      Reason: "Target.DeregistrationInProgress",
      Description: "Target deregistration is in progress",
    };
  }
  if (task.unhealthyAt <= now) {
    const Description = "Health checks failed with these codes: [503]";
    return { State: "unhealthy", Reason: "Target.ResponseCodeMismatch", Description };
  }
  if (task.readyAt <= now) return { State: "healthy" };
  return { State: "initial", Reason: "Elb.InitialHealthChecking", Description: "Initial health checks in progress" };
}
