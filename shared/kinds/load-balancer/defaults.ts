import type { LoadBalancerArgs } from "@pulumi/aws/lb/loadBalancer.js";
import type { TargetGroupArgs } from "@pulumi/aws/lb/targetGroup.js";
import type { Unwrap } from "@pulumi/pulumi";
import { type Default, type DefaultsByType, defaultsOf } from "../defaults.ts";
import type { Inputs } from "../resource-type.ts";
import { LOAD_BALANCER } from "./look-ups.ts";

type Group = Unwrap<TargetGroupArgs>;

const REPLACE = "AWS sets it only at creation, so give it another name to replace it";

export const GROUP_HEALTH = {
  dnsFailover: { minimumHealthyTargetsCount: "1", minimumHealthyTargetsPercentage: "off" },
  unhealthyStateRouting: { minimumHealthyTargetsCount: 1, minimumHealthyTargetsPercentage: "off" },
};

const isWeb = ({ protocol }: Group): boolean => protocol === "HTTP" || protocol === "HTTPS";

/** The settings that AWS chooses by the protocols, also where a health check is given. */
function probeOf(group: Group, checkProtocol: string): Inputs {
  const isFunction = group.targetType === "lambda";
  const ofOthers = group.protocol === "GENEVE" ? 5 : checkProtocol === "HTTP" ? 6 : 10;
  const timeout = isFunction ? 30 : isWeb(group) ? 5 : ofOthers;
  // The provider refuses a TCP check that still has the path or the matcher of an earlier one.
  if (checkProtocol === "TCP") return { timeout, path: "", matcher: "" };
  if (group.protocolVersion === "GRPC") return { timeout, path: "/AWS.ALB/healthcheck", matcher: "12" };
  return { timeout, path: "/", matcher: isWeb(group) || isFunction ? "200" : "200-399" };
}

/** Within a health check that is given, the provider has defaults of its own for the other fields. */
function healthCheckDefaults(group: Group): Default[] {
  const { healthCheck: given, targetType, protocol } = group;
  const isFunction = targetType === "lambda";
  if (given) {
    const interval = given.interval ?? 30;
    const probe = probeOf(group, given.protocol ?? "HTTP");
    // AWS refuses a timeout that is not below the interval.
    const usable = Object.entries(probe).filter(([field, value]) => field !== "timeout" || Number(value) < interval);
    return usable.map(([field, value]) => ({
      path: `healthCheck.${field}`,
      value,
      evenIfUnset: !isFunction && value !== "",
    }));
  }
  const checkProtocol = isWeb(group) || isFunction || targetType === "alb" ? "HTTP" : "TCP";
  const isGateway = protocol === "GENEVE";
  const healthCheck = {
    ...probeOf(group, checkProtocol),
    ...(!isFunction && { protocol: checkProtocol, port: isGateway ? "80" : "traffic-port" }),
    enabled: !isFunction,
    interval: isFunction ? 35 : isGateway ? 10 : 30,
    healthyThreshold: 5,
    unhealthyThreshold: 2,
  };
  return defaultsOf({ healthCheck });
}

function attributeDefaults(group: Group): Inputs {
  const { protocol, targetType } = group;
  if (protocol === "GENEVE") {
    return {
      stickiness: { enabled: false, type: "source_ip_dest_ip_proto" },
      targetFailovers: [{ onDeregistration: "no_rebalance", onUnhealthy: "no_rebalance" }],
    };
  }
  const common = { loadBalancingCrossZoneEnabled: "use_load_balancer_configuration", targetGroupHealth: GROUP_HEALTH };
  if (isWeb(group)) {
    return {
      ...common,
      stickiness: { enabled: false, type: "lb_cookie", cookieDuration: 86_400 },
      loadBalancingAlgorithmType: "round_robin",
      loadBalancingAnomalyMitigation: "off",
    };
  }
  const isStream = protocol === "TCP" || protocol === "TLS";
  return {
    ...common,
    stickiness: { enabled: false, type: "source_ip" },
    connectionTermination: !isStream,
    preserveClientIp: String(!(isStream && targetType === "ip")),
    ...(isStream && {
      targetHealthStates: [{ enableUnhealthyConnectionTermination: true, unhealthyDrainingInterval: 0 }],
    }),
  };
}

export const LOAD_BALANCER_DEFAULTS: DefaultsByType = {
  [LOAD_BALANCER]: ({ loadBalancerType }: Unwrap<LoadBalancerArgs>) => [
    ...defaultsOf({ ipAddressType: "ipv4" }),
    ...(loadBalancerType === "network"
      ? [
          ...defaultsOf({ enforceSecurityGroupInboundRulesOnPrivateLinkTraffic: "on" }),
          ...defaultsOf({ enablePrefixForIpv6SourceNat: "off" }),
          ...["allocationId", "privateIpv4Address", "ipv6Address"].map((field) => ({
            path: `subnetMappings.0.${field}`,
            onlyWhenDropped: true,
            lasts: "AWS cannot take an address from a subnet in use, so give another name to replace the load balancer",
          })),
          {
            path: "secondaryIpsAutoAssignedPerSubnet",
            value: 0,
            lasts: "AWS cannot lower it, so set it to 0 to replace the load balancer",
          },
        ]
      : []),
  ],
  "aws:lb/targetGroup:TargetGroup": (group: Group) => [
    ...healthCheckDefaults(group),
    // The provider sends no attributes for the other types of target.
    ...defaultsOf(group.targetType === "ip" || group.targetType === "instance" ? attributeDefaults(group) : {}),
    ...defaultsOf({ ipAddressType: "ipv4", ...(isWeb(group) && { protocolVersion: "HTTP1" }) }, { lasts: REPLACE }),
  ],
};
