import type { TargetGroupArgs } from "@pulumi/aws/lb/targetGroup.js";
import type { lb } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import { objectFor } from "../common/args.ts";
import { tags } from "../common/tags.ts";
import { naming } from "./naming.ts";

export const PROTOCOLS = ["HTTP", "HTTPS", "TCP", "TLS", "UDP", "TCP_UDP", "QUIC", "TCP_QUIC", "GENEVE"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

export const port = z.int().min(1).max(65_535);
const threshold = z.int().min(2).max(10).optional();
const offOrNumber = z
  .string()
  .regex(/^(off|[1-9]\d*)$/, "must be a whole number or off")
  .optional();
const failover = z.enum(["rebalance", "no_rebalance"]);

const healthCheck = objectFor<lb.TargetGroupHealthCheck>()({
  enabled: z.boolean().optional().describe("Whether targets are checked. Only a Lambda group can turn it off."),
  protocol: z.enum(["HTTP", "HTTPS", "TCP"]).optional().describe("How to check. HTTP if left out."),
  port: z
    .string()
    .regex(/^(traffic-port|[1-9]\d{0,4})$/, "must be a port or traffic-port")
    .optional()
    .describe("The port to check. The default, `traffic-port`, is the one that gets the traffic."),
  path: z.string().startsWith("/").max(1024).optional().describe("The path that an HTTP or HTTPS check asks for."),
  matcher: z.string().optional().describe("The status codes that pass, such as `200`, `200,204` or `200-299`."),
  interval: z.int().min(5).max(300).optional().describe("Seconds between checks; 30 if left out."),
  timeout: z.int().min(2).max(120).optional().describe("Seconds to wait for an answer. It must be below `interval`."),
  healthyThreshold: threshold.describe("Passes in a row that make a target healthy."),
  unhealthyThreshold: threshold.describe("Failures in a row that make a target unhealthy."),
});

const stickiness = objectFor<lb.TargetGroupStickiness>()({
  type: z
    .enum(["lb_cookie", "app_cookie", "source_ip", "source_ip_dest_ip", "source_ip_dest_ip_proto"])
    .describe("What ties a client to a target. Cookies suit an application load balancer, addresses the others."),
  enabled: z.boolean().optional().describe("On if left out."),
  cookieName: z.string().optional().describe("The application's cookie, for `app_cookie`."),
  cookieDuration: z.int().min(1).max(604_800).optional().describe("Seconds for which a cookie keeps its target."),
});

const targetGroupHealth = objectFor<lb.TargetGroupTargetGroupHealth>()({
  dnsFailover: objectFor<lb.TargetGroupTargetGroupHealthDnsFailover>()({
    minimumHealthyTargetsCount: offOrNumber.describe("The fewest healthy targets, or `off`."),
    minimumHealthyTargetsPercentage: offOrNumber.describe("The smallest healthy share in percent, or `off`."),
  })
    .optional()
    .describe("Below these, a zone is taken out of DNS."),
  unhealthyStateRouting: objectFor<lb.TargetGroupTargetGroupHealthUnhealthyStateRouting>()({
    minimumHealthyTargetsCount: z.int().min(1).optional().describe("The fewest healthy targets."),
    minimumHealthyTargetsPercentage: offOrNumber.describe("The smallest healthy share in percent, or `off`."),
  })
    .optional()
    .describe("Below these, unhealthy targets get traffic too."),
});

export const targetGroup = objectFor<TargetGroupArgs, "region", "preserveClientIp">()({
  ...naming,
  targetType: z
    .enum(["instance", "ip", "lambda", "alb"])
    .default("instance")
    .describe("What is registered. A Fargate service, or any other with awsvpc networking, needs `ip`."),
  protocol: z
    .enum(PROTOCOLS)
    .optional()
    .describe("How traffic reaches targets: HTTP, TCP or GENEVE if left out, by the load balancer's type."),
  protocolVersion: z.enum(["HTTP1", "HTTP2", "GRPC"]).optional().describe("The version of HTTP that targets speak."),
  port: port
    .optional()
    .describe("The targets' port. Left out, it is 80, or 443 for HTTPS and TLS, or 6081 for GENEVE."),
  vpcId: z.string().min(1).optional().describe("The targets' VPC; the load balancer's if left out."),
  ipAddressType: z.enum(["ipv4", "ipv6"]).optional().describe("The kind of address that `ip` targets have."),
  healthCheck: healthCheck.optional().describe("How the load balancer tells that a target works."),
  deregistrationDelay: z
    .int()
    .min(0)
    .max(3600)
    .optional()
    .describe("Seconds that a leaving target gets to finish its requests; 300 if left out."),
  connectionTermination: z
    .boolean()
    .optional()
    .describe("Close what is still open when that delay ends. Network only."),
  slowStart: z
    .int()
    .refine((seconds) => seconds === 0 || (seconds >= 30 && seconds <= 900), "must be 0, or from 30 to 900")
    .optional()
    .describe("Seconds over which a new target's share of requests grows to the full one."),
  stickiness: stickiness.optional().describe("Keeps a client on one target."),
  loadBalancingAlgorithmType: z
    .enum(["round_robin", "least_outstanding_requests", "weighted_random"])
    .optional()
    .describe("How a request's target is picked. Application only."),
  loadBalancingAnomalyMitigation: z
    .enum(["on", "off"])
    .optional()
    .describe("Send less to targets that return errors. It needs `weighted_random`."),
  loadBalancingCrossZoneEnabled: z
    .enum(["true", "false", "use_load_balancer_configuration"])
    .optional()
    .describe("Whether traffic may go to targets in another zone."),
  preserveClientIp: z.boolean().optional().describe("Targets see the client's address as the source. Network only."),
  proxyProtocolV2: z.boolean().optional().describe("Begin each connection with a PROXY protocol header. Network only."),
  lambdaMultiValueHeadersEnabled: z.boolean().optional().describe("Give a Lambda target its headers as lists."),
  targetControlPort: port.optional().describe("The port of the target optimizer's agent. Application only."),
  targetFailovers: z
    .array(
      objectFor<lb.TargetGroupTargetFailover>()({
        onDeregistration: failover.describe("Whether flows move when their target leaves."),
        onUnhealthy: failover.describe("Whether flows move when their target fails. It must equal `onDeregistration`."),
      }),
    )
    .max(1)
    .optional()
    .describe("What becomes of open flows. Gateway only."),
  targetGroupHealth: targetGroupHealth.optional().describe("What happens when too few targets are healthy."),
  targetHealthStates: z
    .array(
      objectFor<lb.TargetGroupTargetHealthState>()({
        enableUnhealthyConnectionTermination: z.boolean().describe("Close the connections of a target that fails."),
        unhealthyDrainingInterval: z
          .int()
          .min(0)
          .max(360_000)
          .optional()
          .describe("Otherwise, the seconds for which they may go on."),
      }),
    )
    .max(1)
    .optional()
    .describe("What becomes of an unhealthy target's connections. Network only."),
  tags,
});

export type TargetGroupSpec = z.infer<typeof targetGroup>;
