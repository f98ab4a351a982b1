import {
  DescribeLoadBalancersCommand,
  ElasticLoadBalancingV2Client,
  type LoadBalancerState,
} from "@aws-sdk/client-elastic-load-balancing-v2";
import pMap from "p-map";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { judgeProvisioning } from "../common/provisioning.ts";
import type { Clock, KindHealth, Verdict } from "../health.ts";
import { NO_BALANCER } from "./live.ts";

export interface BalancerCheck {
  arn: string;
}

/** An impaired one routes traffic, and only lacks the room to scale. */
const STATES = { active: "healthy", active_impaired: "healthy", failed: "failed" } as const;

/** One call each, since a missing one would fail a whole batch. */
async function stateOf({ arn }: BalancerCheck, aws: Aws): Promise<LoadBalancerState | undefined> {
  const request = new DescribeLoadBalancersCommand({ LoadBalancerArns: [arn] });
  const reply = await unlessMissing(aws.client(ElasticLoadBalancingV2Client).send(request), NO_BALANCER);
  return reply?.LoadBalancers?.[0]?.State;
}

export const loadBalancerHealth = {
  observe: (checks: BalancerCheck[], aws: Aws): Promise<(LoadBalancerState | undefined)[]> =>
    pMap(checks, (check) => stateOf(check, aws), { concurrency: 4 }),
  judge: (_check: BalancerCheck, found: LoadBalancerState | undefined, clock: Clock): Verdict =>
    judgeProvisioning({ what: "the load balancer", state: found?.Code, cause: found?.Reason }, STATES, clock),
} satisfies KindHealth<BalancerCheck, LoadBalancerState | undefined>;
