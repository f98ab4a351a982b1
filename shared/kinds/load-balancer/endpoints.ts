import type { ListenerSpec, LoadBalancerSpec } from "./schema.ts";
import type { Protocol, TargetGroupSpec } from "./target-group-schema.ts";

export type BalancerType = LoadBalancerSpec["loadBalancerType"];

/** What each type speaks. The first is its default, and the second its default with a certificate. */
export const PROTOCOLS_OF: Record<BalancerType, readonly [Protocol, ...Protocol[]]> = {
  application: ["HTTP", "HTTPS"],
  network: ["TCP", "TLS", "UDP", "TCP_UDP", "QUIC", "TCP_QUIC"],
  gateway: ["GENEVE"],
};

export interface Endpoint {
  protocol?: Protocol;
  port?: number;
}

export function isSecure(protocol: string | undefined): boolean {
  return protocol === "HTTPS" || protocol === "TLS";
}

export function usualPort(protocol: string): number {
  if (protocol === "GENEVE") return 6081;
  return isSecure(protocol) ? 443 : 80;
}

/** A gateway load balancer's listener takes every port and protocol, so it has neither. */
export function listenerEndpoint(type: BalancerType, listener: ListenerSpec): Endpoint {
  if (type === "gateway") return {};
  const [plain, secure = plain] = PROTOCOLS_OF[type];
  const protocol = listener.protocol ?? (listener.certificateArn ? secure : plain);
  return { protocol, port: listener.port ?? usualPort(protocol) };
}

/** A function is invoked, not connected to, so its group has neither port nor protocol. */
export function targetEndpoint(type: BalancerType, group: TargetGroupSpec): Endpoint {
  if (group.targetType === "lambda") return {};
  const protocol = group.protocol ?? PROTOCOLS_OF[type][0];
  return { protocol, port: group.port ?? usualPort(protocol) };
}
