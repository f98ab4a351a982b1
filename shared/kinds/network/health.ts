import { EC2Client, type NatGateway, paginateDescribeNatGateways } from "@aws-sdk/client-ec2";
import pMap from "p-map";
import type { Aws } from "../../aws/clients.ts";
import { judgeProvisioning } from "../common/provisioning.ts";
import { type Clock, type KindHealth, type Verdict, worst } from "../health.ts";

export interface NetworkCheck {
  natGatewayIds: string[];
}

const STATES = { available: "healthy", failed: "failed", deleting: "failed", deleted: "failed" } as const;

/** With a filter, a missing gateway is left out and is no error. */
async function gatewaysOf({ natGatewayIds }: NetworkCheck, aws: Aws): Promise<NatGateway[]> {
  const Filter = [{ Name: "nat-gateway-id", Values: natGatewayIds }];
  const pages = await Array.fromAsync(paginateDescribeNatGateways({ client: aws.client(EC2Client) }, { Filter }));
  return pages.flatMap((page) => page.NatGateways ?? []);
}

export const networkHealth = {
  observe: (checks: NetworkCheck[], aws: Aws): Promise<NatGateway[][]> =>
    pMap(checks, (check) => gatewaysOf(check, aws), { concurrency: 4 }),
  judge: ({ natGatewayIds }: NetworkCheck, gateways: NatGateway[], clock: Clock): Verdict =>
    worst(
      natGatewayIds.map((id) => {
        const found = gateways.find(({ NatGatewayId }) => NatGatewayId === id);
        return judgeProvisioning({ what: id, state: found?.State, cause: found?.FailureMessage }, STATES, clock);
      }),
    ),
} satisfies KindHealth<NetworkCheck, NatGateway[]>;
