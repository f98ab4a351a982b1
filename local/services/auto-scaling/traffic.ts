// Load balancers, target groups and traffic sources are three views of one list, as on AWS.
import type * as Api from "@aws-sdk/client-auto-scaling";
import { DescribeLoadBalancersCommand, ElasticLoadBalancingClient } from "@aws-sdk/client-elastic-load-balancing";
import { DescribeTargetGroupsCommand, ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import { differenceBy, uniqBy } from "es-toolkit";
import type { Aws } from "../../../shared/aws/clients.ts";
import { lookedUp } from "./blueprint.ts";
import { findGroup } from "./scaler.ts";
import { type Group, members, type Operations, refuse, type Scene, type Wire } from "./state.ts";
import { identifiers } from "./views.ts";

type Sources = Group["sources"];
type Request = Pick<
  Wire<Api.CreateAutoScalingGroupType>,
  "AutoScalingGroupName" | "LoadBalancerNames" | "TargetGroupARNs" | "TrafficSources"
>;

const identifier = ({ Identifier }: Sources[number]): string | undefined => Identifier;

function sourcesIn({ LoadBalancerNames, TargetGroupARNs, TrafficSources }: Request): Sources {
  const named = [
    ...(LoadBalancerNames || []),
    ...(TargetGroupARNs || []),
    ...(TrafficSources || []).flatMap((each) => each.Identifier ?? []),
  ];
  return [...new Set(named)].map((Identifier) => ({
    Identifier,
    Type: !Identifier.startsWith("arn:") ? "elb" : Identifier.includes(":vpc-lattice:") ? "vpc-lattice" : "elbv2",
  }));
}

export async function checkedSources(request: Request, aws: Aws): Promise<Sources> {
  const sources = sourcesIn(request);
  for (const { Identifier = "", Type } of sources) {
    if (Type === "elb") {
      const command = new DescribeLoadBalancersCommand({ LoadBalancerNames: [Identifier] });
      await lookedUp(
        aws.client(ElasticLoadBalancingClient).send(command),
        "Provided Load Balancers may not be valid. Please ensure they exist and try again.",
      );
    }
    if (Type === "elbv2") {
      const command = new DescribeTargetGroupsCommand({ TargetGroupArns: [Identifier] });
      const found = await lookedUp(
        aws.client(ElasticLoadBalancingV2Client).send(command),
        "Provided Target Groups may not be valid. Please ensure they exist and try again.",
      );
      if (found.TargetGroups?.[0]?.TargetType !== "instance") {
        refuse(
          "Provided Target Groups have invalid target type. Please ensure all provided Target Groups have target type of instance.",
        );
      }
    }
  }
  return sources;
}

async function attach(request: Request, scene: Scene): Promise<void> {
  const added = await checkedSources(request, scene.context.cloud(scene));
  const group = findGroup(scene, request.AutoScalingGroupName);
  group.sources = uniqBy([...group.sources, ...added], identifier);
}

function detach(request: Request, scene: Scene): void {
  const group = findGroup(scene, request.AutoScalingGroupName);
  group.sources = differenceBy(group.sources, sourcesIn(request), identifier);
}

function stateOf(group: Group): string {
  return members(group).some(({ state }) => state === "InService") ? "InService" : "Added";
}

function listed(request: Request, scene: Scene, type: string, key: string): object[] {
  const group = findGroup(scene, request.AutoScalingGroupName);
  return identifiers(group, type).map((name) => ({ [key]: name, State: stateOf(group) }));
}

export const trafficOperations: Operations = {
  AttachLoadBalancers: attach,
  AttachLoadBalancerTargetGroups: attach,
  AttachTrafficSources: attach,
  DetachLoadBalancers: detach,
  DetachLoadBalancerTargetGroups: detach,
  DetachTrafficSources: detach,

  DescribeLoadBalancers: (request: Request, scene) => ({
    LoadBalancers: listed(request, scene, "elb", "LoadBalancerName"),
  }),

  DescribeLoadBalancerTargetGroups: (request: Request, scene) => ({
    LoadBalancerTargetGroups: listed(request, scene, "elbv2", "LoadBalancerTargetGroupARN"),
  }),

  DescribeTrafficSources: (request: Wire<Api.DescribeTrafficSourcesRequest>, scene) => {
    const group = findGroup(scene, request.AutoScalingGroupName);
    const asked = group.sources.filter(({ Type }) => Type === (request.TrafficSourceType ?? Type));
    return {
      TrafficSources: asked.map((source) => ({ ...source, TrafficSource: source.Identifier, State: stateOf(group) })),
    };
  },
};
