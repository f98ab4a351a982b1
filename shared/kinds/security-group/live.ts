import { EC2Client, paginateDescribeSecurityGroupRules, paginateDescribeSecurityGroups } from "@aws-sdk/client-ec2";
import { inBatches, itemsOf, sighting } from "../common/looks.ts";
import { tagMap } from "../common/tags.ts";

/** With a filter, a missing resource is left out and is no error. */
const VALUES_PER_FILTER = 200;

export const lookAtGroups = inBatches(VALUES_PER_FILTER, async (Values, aws) => {
  const Filters = [{ Name: "group-id", Values }];
  const pages = paginateDescribeSecurityGroups({ client: aws.client(EC2Client) }, { Filters });
  const groups = await itemsOf(pages, (page) => page.SecurityGroups);
  return groups.map((live) => [live.GroupId, sighting(live, [], tagMap(live.Tags))]);
});

const RULE_SETTINGS = [
  "CidrIpv4",
  "CidrIpv6",
  "Description",
  "FromPort",
  "IpProtocol",
  "PrefixListId",
  "ReferencedGroupInfo",
  "ToPort",
] as const;

export const lookAtRules = inBatches(VALUES_PER_FILTER, async (Values, aws) => {
  const Filters = [{ Name: "security-group-rule-id", Values }];
  const pages = paginateDescribeSecurityGroupRules({ client: aws.client(EC2Client) }, { Filters });
  const rules = await itemsOf(pages, (page) => page.SecurityGroupRules);
  return rules.map((live) => [live.SecurityGroupRuleId, sighting(live, RULE_SETTINGS, tagMap(live.Tags))]);
});
