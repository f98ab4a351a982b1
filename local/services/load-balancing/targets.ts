import { byAction, type Call, type Context, editXml, type Place, type Service } from "../../gateway/exchange.ts";

interface Address {
  Id: string;
  Port?: string;
}

export interface Target {
  Target: Address;
  TargetHealth: { State: string; Reason?: string; Description?: string };
}

/** A target group or a Classic Load Balancer. */
export interface Balancer {
  targetGroupArn?: string;
  loadBalancerName?: string;
}

export const HEALTH = {
  healthy: { State: "healthy" },
  initial: { State: "initial", Reason: "Elb.InitialHealthChecking", Description: "Initial health checks in progress" },
  unhealthy: {
    State: "unhealthy",
    Reason: "Target.ResponseCodeMismatch",
    Description: "Health checks failed with these codes: [503]",
  },
  draining: {
    State: "draining",
    Reason: "Target.DeregistrationInProgress",
    Description: "Target deregistration is in progress",
  },
  unused: {
    State: "unused",
    Reason: "Target.NotInUse",
    Description: "Target group is not configured to receive traffic from the load balancer",
  },
};

export type Members<Item> = { member?: Item[] } | "";

export function members<Item>(list: Members<Item> | undefined): Item[] {
  return list ? (list.member ?? []) : [];
}

function covers(asked: Address, target: Address): boolean {
  return asked.Id === target.Id && (!asked.Port || asked.Port === target.Port);
}

/** Adds a player's tasks or instances, which moto does not know, to the health that load balancers report. */
export function showingTargets(
  targetsOf: (context: Context, place: Place, balancer: Balancer) => Target[] | Promise<Target[]>,
): Service {
  return {
    name: "elasticloadbalancing",
    start: (context) =>
      byAction({
        DescribeTargetHealth: async (call: Call<{ TargetGroupArn: string; Targets?: Address[] }>, next) =>
          editXml(call, await next(call), async (result: { TargetHealthDescriptions?: Members<Target> }) => {
            const { TargetGroupArn: targetGroupArn, Targets: asked } = call.params;
            const shown = (await targetsOf(context, call, { targetGroupArn })).filter(
              ({ Target }) => !asked?.length || asked.some((address) => covers(address, Target)),
            );
            const others = members(result.TargetHealthDescriptions).filter(
              (other) => !shown.some(({ Target }) => covers(other.Target, Target)),
            );
            result.TargetHealthDescriptions = { member: [...others, ...shown] };
          }),

        DescribeInstanceHealth: async (call: Call<{ LoadBalancerName: string }>, next) =>
          editXml(
            call,
            await next(call),
            async (result: { InstanceStates?: Members<{ InstanceId: string; State: string }> }) => {
              const states = new Map(members(result.InstanceStates).map((state) => [state.InstanceId, state]));
              const targets = await targetsOf(context, call, { loadBalancerName: call.params.LoadBalancerName });
              for (const { Target, TargetHealth } of targets) {
                states.set(Target.Id, {
                  InstanceId: Target.Id,
                  State: TargetHealth.State === "healthy" ? "InService" : "OutOfService",
                });
              }
              result.InstanceStates = { member: [...states.values()] };
            },
          ),
      }),
  };
}
