import { pick } from "es-toolkit";
import {
  byAction,
  type Call,
  editXml,
  type Next,
  type Reply,
  type Service,
  succeeded,
  xmlReply,
} from "../../gateway/exchange.ts";
import { type Members, members } from "./targets.ts";

interface Mapping {
  SubnetId: string;
  AllocationId?: string;
  PrivateIPv4Address?: string;
  IPv6Address?: string;
}

/** What moto forgets of a load balancer or a target group. */
interface Kept {
  CustomerOwnedIpv4Pool?: string;
  IpamPools?: object;
  TargetControlPort?: string;
  SubnetMappings?: Mapping[];
  MinimumLoadBalancerCapacity?: object;
}

type Request = Call<Kept & { LoadBalancerArn: string; RemoveIpamPools?: string[] }>;

interface Described {
  LoadBalancerArn?: string;
  TargetGroupArn?: string;
  AvailabilityZones?: Members<{ SubnetId: string }>;
}

/** Gives back the settings of load balancers and target groups that moto drops, or has no call for. */
export const balancerSettings: Service = {
  name: "elasticloadbalancing",
  start() {
    const kept = new Map<string | undefined, Kept>();
    const keep = (arn: string | undefined, settings: Kept): unknown => kept.set(arn, { ...kept.get(arn), ...settings });

    async function describe(call: Request, next: Next): Promise<Reply> {
      return editXml(
        call,
        await next(call),
        (result: Partial<Record<"LoadBalancers" | "TargetGroups", Members<Described>>>) => {
          for (const item of members(result.LoadBalancers ?? result.TargetGroups)) {
            const arn = item.TargetGroupArn ?? item.LoadBalancerArn;
            if (call.action.startsWith("Create")) keep(arn, pick(call.params, [...SHOWN, "SubnetMappings"]));
            show(item, kept.get(arn) ?? {});
          }
        },
      );
    }

    function reservation(call: Request): Reply {
      const { MinimumLoadBalancerCapacity } = kept.get(call.params.LoadBalancerArn) ?? {};
      const CapacityReservationState = { member: [{ State: { Code: "provisioned" } }] };
      return xmlReply(call, { MinimumLoadBalancerCapacity, CapacityReservationState });
    }

    return byAction({
      CreateLoadBalancer: describe,
      CreateTargetGroup: describe,
      DescribeLoadBalancers: describe,
      DescribeTargetGroups: describe,
      DescribeCapacityReservation: reservation,

      ModifyCapacityReservation(call: Request) {
        keep(call.params.LoadBalancerArn, { MinimumLoadBalancerCapacity: call.params.MinimumLoadBalancerCapacity });
        return reservation(call);
      },

      ModifyIpPools(call: Request) {
        const IpamPools = call.params.RemoveIpamPools ? undefined : call.params.IpamPools;
        keep(call.params.LoadBalancerArn, { IpamPools });
        return xmlReply(call, { IpamPools });
      },

      async SetSubnets(call: Request, next) {
        const reply = await next(call);
        if (succeeded(reply)) keep(call.params.LoadBalancerArn, { SubnetMappings: call.params.SubnetMappings });
        return reply;
      },
    });
  },
};

const SHOWN = ["CustomerOwnedIpv4Pool", "IpamPools", "TargetControlPort"] as const;

function show(item: Described, settings: Kept): void {
  Object.assign(item, pick(settings, SHOWN));
  for (const zone of members(item.AvailabilityZones)) {
    const { SubnetId: _, ...address } =
      settings.SubnetMappings?.find(({ SubnetId }) => SubnetId === zone.SubnetId) ?? {};
    if (Object.keys(address).length > 0) Object.assign(zone, { LoadBalancerAddresses: { member: [address] } });
  }
}
