import {
  DescribeLoadBalancersCommand,
  DescribeTagsCommand,
  DescribeTargetGroupsCommand,
  ElasticLoadBalancingV2Client,
  paginateDescribeListeners,
} from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { tagMap } from "../common/tags.ts";
import type { Found, Inputs, ResourceTypes } from "../resource-type.ts";

export const LOAD_BALANCER = "aws:lb/loadBalancer:LoadBalancer";
export const NO_BALANCER = "LoadBalancerNotFoundException";

async function withTags(arn: string, aws: Aws): Promise<Found> {
  const reply = await aws.client(ElasticLoadBalancingV2Client).send(new DescribeTagsCommand({ ResourceArns: [arn] }));
  return { id: arn, tags: tagMap(reply.TagDescriptions?.[0]?.Tags) };
}

async function findBalancer({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const call = aws
    .client(ElasticLoadBalancingV2Client)
    .send(new DescribeLoadBalancersCommand({ Names: [String(name)] }));
  const [balancer] = (await unlessMissing(call, NO_BALANCER))?.LoadBalancers ?? [];
  if (!balancer?.LoadBalancerArn) return undefined;
  return { ...(await withTags(balancer.LoadBalancerArn, aws)), busy: balancer.State?.Code === "provisioning" };
}

async function findTargetGroup({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const call = aws
    .client(ElasticLoadBalancingV2Client)
    .send(new DescribeTargetGroupsCommand({ Names: [String(name)] }));
  const [group] = (await unlessMissing(call, "TargetGroupNotFoundException"))?.TargetGroups ?? [];
  return group?.TargetGroupArn ? withTags(group.TargetGroupArn, aws) : undefined;
}

async function findListener({ loadBalancerArn, port }: Inputs, aws: Aws): Promise<Found | undefined> {
  const client = aws.client(ElasticLoadBalancingV2Client);
  const paginator = paginateDescribeListeners({ client }, { LoadBalancerArn: String(loadBalancerArn) });
  const pages = (await unlessMissing(Array.fromAsync(paginator), NO_BALANCER)) ?? [];
  const listener = pages
    .flatMap((page) => page.Listeners ?? [])
    .find(({ Port }) => port === undefined || Port === port);
  return listener && { id: listener.ListenerArn ?? "" };
}

export const LOAD_BALANCER_TYPES: ResourceTypes = {
  [LOAD_BALANCER]: {
    tags: "map",
    naming: { field: "name", limit: 32, replacedBy: ["customerOwnedIpv4Pool", "internal", "loadBalancerType"] },
    find: findBalancer,
  },
  "aws:lb/targetGroup:TargetGroup": {
    tags: "map",
    naming: {
      field: "name",
      limit: 32,
      replacedBy: ["ipAddressType", "port", "protocol", "protocolVersion", "targetControlPort", "targetType", "vpcId"],
    },
    find: findTargetGroup,
  },
  "aws:lb/listener:Listener": { tags: "map", find: findListener },
};
