import {
  DescribeSecurityGroupsCommand,
  EC2Client,
  paginateDescribeSecurityGroupRules,
  type SecurityGroupRule,
} from "@aws-sdk/client-ec2";
import { pick } from "es-toolkit";
import type { Aws } from "../../aws/clients.ts";
import { defaultVpc } from "../common/default-vpc.ts";
import { oneByOne, sighting } from "../common/looks.ts";
import { tagMap } from "../common/tags.ts";
import type { Found, Inputs, ResourceType, ResourceTypes } from "../resource-type.ts";
import { lookAtGroups, lookAtRules } from "./live.ts";
import { protocolName } from "./protocols.ts";

export const SECURITY_GROUP = "aws:ec2/securityGroup:SecurityGroup";

export async function describeRules(groupId: string, aws: Aws): Promise<SecurityGroupRule[]> {
  const client = aws.client(EC2Client);
  const rules: SecurityGroupRule[] = [];
  for await (const page of paginateDescribeSecurityGroupRules(
    { client },
    { Filters: [{ Name: "group-id", Values: [groupId] }] },
  )) {
    rules.push(...(page.SecurityGroupRules ?? []));
  }
  return rules;
}

async function findGroup(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const Filters = [
    { Name: "group-name", Values: [String(inputs.name)] },
    { Name: "vpc-id", Values: [String(inputs.vpcId ?? (await defaultVpc(aws)).vpcId)] },
  ];
  const group = (await aws.client(EC2Client).send(new DescribeSecurityGroupsCommand({ Filters }))).SecurityGroups?.[0];
  return group && { id: group.GroupId ?? "", tags: tagMap(group.Tags) };
}

/** AWS allows a group only one rule with a given direction, protocol, ports and peer, so those identify it. */
async function findRule(
  inputs: Inputs,
  egress: boolean,
  peer: unknown,
  aws: Aws,
): Promise<SecurityGroupRule | undefined> {
  const protocol = protocolName(String(inputs.ipProtocol ?? inputs.protocol));
  const ports = (rule: SecurityGroupRule): boolean =>
    (rule.FromPort ?? -1) === (inputs.fromPort ?? -1) && (rule.ToPort ?? -1) === (inputs.toPort ?? -1);
  // A group of another account is written `<account>/<id>`.
  const wanted = String(peer).replace(/^\d{12}\//, "");
  return (await describeRules(String(inputs.securityGroupId), aws)).find(
    (rule) =>
      Boolean(rule.IsEgress) === egress &&
      protocolName(rule.IpProtocol ?? "") === protocol &&
      (protocol === "-1" || ports(rule)) &&
      [rule.CidrIpv4, rule.CidrIpv6, rule.PrefixListId, rule.ReferencedGroupInfo?.GroupId].includes(wanted),
  );
}

/** AWS gives every new group this rule. It is nobody's, and the group's own update revokes it. */
function isDefaultEgress({ IsEgress, IpProtocol, Description, CidrIpv4, CidrIpv6 }: SecurityGroupRule): boolean {
  return Boolean(IsEgress && IpProtocol === "-1" && !Description && (CidrIpv4 ?? CidrIpv6)?.endsWith("/0"));
}

function ruleType(egress: boolean): ResourceType {
  return {
    routine: true,
    tags: "map",
    look: lookAtRules,
    async find(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
      const peer = inputs.cidrIpv4 ?? inputs.cidrIpv6 ?? inputs.prefixListId ?? inputs.referencedSecurityGroupId;
      const rule = await findRule(inputs, egress, peer, aws);
      if (!rule || isDefaultEgress(rule)) return undefined;
      return { id: rule.SecurityGroupRuleId ?? "", tags: tagMap(rule.Tags) };
    },
  };
}

/** The older rule type, which the EKS plugin makes. One call authorises all of its peers, so one of them is proof. */
async function findClassicRule(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const { securityGroupId, type, fromPort, toPort } = inputs;
  const peers = [inputs.cidrBlocks, inputs.ipv6CidrBlocks, inputs.prefixListIds, inputs.sourceSecurityGroupId]
    .flat()
    .filter(Boolean);
  const rule = await findRule(inputs, type === "egress", peers[0] ?? securityGroupId, aws);
  const protocol = protocolName(String(inputs.protocol)).replace("-1", "all");
  return (
    rule && {
      id: [securityGroupId, type, protocol, fromPort, toPort, ...(inputs.self ? ["self"] : []), ...peers].join("_"),
    }
  );
}

const CLASSIC_INPUTS = [
  "securityGroupId",
  "type",
  "protocol",
  "fromPort",
  "toPort",
  "self",
  "cidrBlocks",
  "ipv6CidrBlocks",
  "prefixListIds",
  "sourceSecurityGroupId",
];

const CLASSIC_RULE: ResourceType = {
  routine: true,
  find: findClassicRule,
  look: oneByOne(async (address, aws) => (await findClassicRule(JSON.parse(address), aws)) && sighting({}, [])),
  // Its id is only a hash.
  addressOf: ({ inputs }) => inputs && JSON.stringify(pick(inputs, CLASSIC_INPUTS)),
};

export const SECURITY_GROUP_TYPES: ResourceTypes = {
  [SECURITY_GROUP]: {
    tags: "map",
    naming: { field: "name", limit: 255, replacedBy: ["description", "vpcId"] },
    uniqueWithin: "vpcId",
    find: findGroup,
    look: lookAtGroups,
  },
  "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule": ruleType(false),
  "aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule": ruleType(true),
  "aws:ec2/securityGroupRule:SecurityGroupRule": CLASSIC_RULE,
};
