import { uniqBy } from "es-toolkit";
import { isUnknown } from "../../spec/unknown.ts";
import { parseCidr } from "../common/cidr.ts";
import { hasPorts, isIcmp, protocolName } from "./protocols.ts";
import type { Rule } from "./schema.ts";

export const SELF = "self";

interface Peer {
  field: "cidrIpv4" | "cidrIpv6" | "prefixListId" | "referencedSecurityGroupId";
  value: string;
}

/** One rule as AWS keeps it: a protocol, a range of ports and a single peer. */
export interface Permit {
  /** Made of its content, so that neither its place in the list nor the other rules matter. A stored format. */
  key: string;
  peer: Peer;
  ipProtocol: string;
  fromPort?: number;
  toPort?: number;
  description?: string;
}

function peersOf(rule: Rule): Peer[] {
  const blocks = [...(rule.cidrBlocks ?? []), ...(rule.ipv6CidrBlocks ?? [])];
  const groups = [...(rule.securityGroups ?? []), ...(rule.self ? [SELF] : [])];
  return [
    ...blocks.map(
      (block): Peer => ({
        field: block.includes(":") ? "cidrIpv6" : "cidrIpv4",
        value: parseCidr(block)?.text ?? block,
      }),
    ),
    ...(rule.prefixListIds ?? []).map((value): Peer => ({ field: "prefixListId", value })),
    ...groups.map((value): Peer => ({ field: "referencedSecurityGroupId", value })),
  ];
}

function portsOf({ protocol, fromPort, toPort }: Rule): Pick<Permit, "fromPort" | "toPort"> {
  if (hasPorts(protocol)) return { fromPort, toPort: toPort ?? fromPort };
  return isIcmp(protocol) ? { fromPort: fromPort ?? -1, toPort: toPort ?? -1 } : {};
}

/** The spec's rules, one for each peer. AWS refuses a duplicate, so only the first is kept. */
export function permitsOf(rules: readonly Rule[]): Permit[] {
  const permits = rules.flatMap((rule, ruleIndex) =>
    peersOf(rule).map((peer, peerIndex): Permit => {
      const [ipProtocol, ports] = [protocolName(rule.protocol), portsOf(rule)];
      // Pulumi separates the parts of a URN with "::", which an IPv6 address may hold.
      const content = [ipProtocol, ...Object.values(ports), peer.value.replaceAll(":", "~")].join("_");
      const key = isUnknown(content) ? `unknown_${ruleIndex}_${peerIndex}` : content;
      return { key, peer, ipProtocol, ...ports, description: rule.description };
    }),
  );
  return uniqBy(permits, (permit) => permit.key);
}
