import type { SecurityGroupArgs } from "@pulumi/aws/ec2/securityGroup.js";
import type { ec2 } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import type { KindSchema, Path, Problem } from "../../spec/kind-schema.ts";
import { tagProblems } from "../../spec/tags.ts";
import { objectFor } from "../common/args.ts";
import { parseCidr } from "../common/cidr.ts";
import { reject } from "../common/problems.ts";
import { tags } from "../common/tags.ts";
import { hasPorts, isIcmp } from "./protocols.ts";

const PROTOCOL = /^(tcp|udp|icmp|icmpv6|all|-1|[1-9]?\d|1\d\d|2[0-4]\d|25[0-5])$/i;

const description = z
  .string()
  .min(1)
  .max(255)
  .regex(/^[\w .:/()#,@[\]+=&;{}!$*-]*$/, "may hold only ASCII letters, digits, spaces and ._-:/()#,@[]+=&;{}!$*");

const cidr = z
  .string()
  .refine(parseCidr, "must be a block such as 10.0.0.0/16, 203.0.113.7/32 or ::/0")
  .refine((text) => !parseCidr(text)?.hasHostBits, "must be the block's first address; for one IPv4 address, use /32");

const port = z.int().min(-1).max(65_535).optional();

const rule = objectFor<ec2.SecurityGroupIngress, never, "fromPort" | "toPort">()({
  protocol: z
    .string()
    .regex(PROTOCOL, "must be tcp, udp, icmp, icmpv6, all or a protocol number")
    .default("tcp")
    .describe("`tcp`, `udp`, `icmp`, `icmpv6`, an IP protocol number, or `all` (also written `-1`)."),
  fromPort: port.describe("The first port of the range. For ICMP, the message type; every type if left out."),
  toPort: port.describe(
    "The last port of the range; `fromPort` if left out. For ICMP, the code; every code if left out.",
  ),
  cidrBlocks: z.array(cidr).optional().describe("Address blocks at the other end, IPv4 or IPv6."),
  ipv6CidrBlocks: z.array(cidr).optional().describe("More address blocks, for those who list IPv6 apart."),
  prefixListIds: z.array(z.string().startsWith("pl-")).optional().describe("Managed prefix lists at the other end."),
  securityGroups: z
    .array(z.string().regex(/^(\d{12}\/)?sg-\w+$/, "must be a security group's id, such as sg-0123 or ${web.id}"))
    .optional()
    .describe("Ids of the security groups whose members are at the other end."),
  self: z.boolean().optional().describe("Members of this same group are at the other end."),
  description: description.optional().describe("What the rule is for."),
});

const fields = objectFor<
  SecurityGroupArgs,
  "name" | "namePrefix" | "region" | "revokeRulesOnDelete",
  "ingress" | "egress"
>()({
  vpcId: z
    .string()
    .min(1)
    .optional()
    .describe("The group's VPC; the default VPC if left out. A change replaces the group."),
  description: description
    .default("Managed by Landfall")
    .describe("What the group is for. A change replaces the group."),
  ingress: z.array(rule).optional().describe("The traffic to let in. None if left out."),
  egress: z
    .array(rule)
    .optional()
    .describe("The traffic to let out. All IPv4 traffic if left out; none if the list is empty."),
  tags,
});

export type Rule = z.infer<typeof rule>;
export type SecurityGroupSpec = z.infer<typeof fields>;

function portProblems({ protocol, fromPort, toPort }: Rule, path: Path): Problem[] {
  if (!PROTOCOL.test(protocol) || Number.isNaN(fromPort) || Number.isNaN(toPort)) return [];
  const [from, to] = [
    [...path, "fromPort"],
    [...path, "toPort"],
  ];
  if (hasPorts(protocol)) {
    if (fromPort === undefined)
      return [{ path, message: `A ${protocol} rule needs fromPort. For every port, use 0 to 65535.` }];
    return [
      ...reject(fromPort < 0, from, "A port is between 0 and 65535."),
      ...reject((toPort ?? fromPort) < fromPort, to, `toPort cannot be below fromPort, which is ${fromPort}.`),
    ];
  }
  const [type = -1, code = -1] = [fromPort, toPort];
  if (isIcmp(protocol)) {
    return [
      ...reject(type > 255, from, "For ICMP, fromPort is the message type: at most 255, or -1 for all."),
      ...reject(code > 255, to, "For ICMP, toPort is the message code: at most 255, or -1 for all."),
      ...reject(type === -1 && code !== -1, to, "An ICMP code needs a message type in fromPort."),
    ];
  }
  const meansAll = type <= 0 && (code <= 0 || code === 65_535);
  return reject(
    !meansAll,
    path,
    `With protocol ${protocol}, AWS ignores the ports and opens them all. Use tcp or udp, or remove the ports.`,
  );
}

function ruleProblems(rule: Rule, path: Path): Problem[] {
  const hasPeer =
    rule.self || [rule.cidrBlocks, rule.ipv6CidrBlocks, rule.prefixListIds, rule.securityGroups].some(Boolean);
  return [
    ...portProblems(rule, path),
    ...reject(!hasPeer, path, "A rule needs cidrBlocks, securityGroups, prefixListIds or self: true."),
  ];
}

export const securityGroupSchema: KindSchema<SecurityGroupSpec> = {
  description:
    "A security group. It admits nothing until `ingress` says so. Changing one rule leaves the others alone.",
  fields,
  attributes: {
    id: { type: "string", description: "The group's id." },
    arn: { type: "string", description: "The group's ARN." },
    name: { type: "string", description: "The group's name." },
  },
  rules: (spec, siblings) => [
    ...(["ingress", "egress"] as const).flatMap((direction) =>
      (spec[direction] ?? []).flatMap((each, index) => ruleProblems(each, [direction, index])),
    ),
    ...tagProblems(spec.tags, siblings),
  ],
};
