import { Listener } from "@pulumi/aws/lb/listener.js";
import { LoadBalancer } from "@pulumi/aws/lb/loadBalancer.js";
import { TargetGroup } from "@pulumi/aws/lb/targetGroup.js";
import type { lb } from "@pulumi/aws/types/input.js";
import { mapValues } from "es-toolkit";
import { placeIn } from "../common/default-vpc.ts";
import { onceMade } from "../common/role.ts";
import type { Built, Scope } from "../scope.ts";
import { addClosedGroup } from "../security-group/resources.ts";
import { GROUP_HEALTH } from "./defaults.ts";
import { isSecure, listenerEndpoint, targetEndpoint, usualPort } from "./endpoints.ts";
import type { BalancerCheck } from "./health.ts";
import { LOAD_BALANCER } from "./look-ups.ts";
import type { ListenerSpec, LoadBalancerSpec } from "./schema.ts";

/** AWS's own default still offers TLS 1.0. */
const SSL_POLICY = "ELBSecurityPolicy-TLS13-1-2-2021-06";

function actionOf(
  { redirect, targetGroup = "" }: ListenerSpec,
  groups: Record<string, TargetGroup>,
): lb.ListenerDefaultAction {
  if (!redirect) return { type: "forward", targetGroupArn: groups[targetGroup]?.arn ?? targetGroup };
  // AWS would keep the request's port, and send a client to https://host:80.
  const usual = redirect.protocol?.startsWith("HTTP") ? String(usualPort(redirect.protocol)) : undefined;
  return { type: "redirect", redirect: { ...redirect, port: redirect.port ?? usual } };
}

export async function loadBalancerResources(spec: LoadBalancerSpec, scope: Scope): Promise<Built<BalancerCheck>> {
  const { targetGroups = {}, listeners = {}, namePrefix, ...settings } = spec;
  const { loadBalancerType: type, subnetMappings, tags } = spec;
  const { vpcId, subnetIds } = await placeIn(
    scope.aws,
    spec.subnets ?? subnetMappings?.map(({ subnetId }) => subnetId),
  );
  const securityGroups =
    spec.securityGroups ?? (type === "gateway" ? undefined : [(await addClosedGroup(scope, vpcId)).id]);

  // AWS cannot move a load balancer to another VPC, and the provider would try.
  const naming = { namePrefix, replacedWith: { vpcId } };
  const balancer = scope.add(
    LoadBalancer,
    { ...settings, subnets: subnetMappings ? undefined : subnetIds, securityGroups },
    naming,
  );
  const balancerName = spec.name ?? scope.physicalName(LOAD_BALANCER, settings, naming);

  const groups = mapValues(targetGroups, ({ namePrefix, ...group }, key) =>
    scope.add(
      TargetGroup,
      {
        ...group,
        ...targetEndpoint(type, group),
        vpcId: group.targetType === "lambda" ? undefined : (group.vpcId ?? vpcId),
        preserveClientIp: group.preserveClientIp?.toString(),
        // The provider reads both halves back, and never resets one that is left out.
        targetGroupHealth: group.targetGroupHealth && { ...GROUP_HEALTH, ...group.targetGroupHealth },
        tags: { ...tags, ...group.tags },
      },
      // A group belongs to one load balancer, and a replaced one keeps its groups until the new one is healthy.
      { part: `targets-${key}`, namePrefix, replacedWith: { balancerName } },
    ),
  );

  const made = mapValues(listeners, (listener) => {
    const endpoint = listenerEndpoint(type, listener);
    return scope.add(
      Listener,
      {
        ...endpoint,
        loadBalancerArn: balancer.arn,
        certificateArn: listener.certificateArn,
        sslPolicy: listener.sslPolicy ?? (isSecure(endpoint.protocol) ? SSL_POLICY : undefined),
        defaultActions: [actionOf(listener, groups)],
        tags,
      },
      // By port, since a renamed listener would otherwise be made while the old one still holds that port.
      { part: `listener-${endpoint.port ?? "all"}` },
    );
  });

  const { arn, arnSuffix, name, dnsName, zoneId } = balancer;
  return {
    attributes: {
      arn,
      arnSuffix,
      name,
      dnsName,
      zoneId,
      // ECS refuses a service whose target group has no load balancer yet.
      targetGroups: mapValues(groups, (group) => ({
        arn: onceMade(group.arn, Object.values(made)),
        arnSuffix: group.arnSuffix,
      })),
      listeners: mapValues(made, (listener) => ({ arn: listener.arn })),
    },
    check: arn.apply((made) => ({ arn: made })),
  };
}
