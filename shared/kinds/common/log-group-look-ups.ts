import {
  CloudWatchLogsClient,
  DescribeLogGroupsCommand,
  ListTagsForResourceCommand,
  type LogGroup,
} from "@aws-sdk/client-cloudwatch-logs";
import type { Aws } from "../../aws/clients.ts";
import type { Found, Inputs, ResourceTypes, Sighting } from "../resource-type.ts";
import { oneByOne, sighting } from "./looks.ts";

export const LOG_GROUP = "aws:cloudwatch/logGroup:LogGroup";

export async function describeLogGroup(name: string, aws: Aws): Promise<LogGroup | undefined> {
  // Groups come sorted by name, so an exact match is on the first page.
  const command = new DescribeLogGroupsCommand({ logGroupNamePrefix: name });
  return (await aws.client(CloudWatchLogsClient).send(command)).logGroups?.find((group) => group.logGroupName === name);
}

async function sightingOf(name: string, aws: Aws): Promise<Sighting | undefined> {
  const live = await describeLogGroup(name, aws);
  if (!live?.arn) return undefined;
  const command = new ListTagsForResourceCommand({ resourceArn: live.arn.replace(/:\*$/, "") });
  const { tags = {} } = await aws.client(CloudWatchLogsClient).send(command);
  return sighting(live, ["retentionInDays", "kmsKeyId"], tags);
}

async function findLogGroup({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const seen = await sightingOf(String(name), aws);
  return seen && { id: String(name), tags: seen.tags };
}

const daysKept = ({ retentionInDays }: Inputs): number => Number(retentionInDays) || Infinity;

export const LOG_GROUP_TYPES: ResourceTypes = {
  [LOG_GROUP]: {
    tags: "map",
    naming: { field: "name", limit: 512, replacedBy: [] },
    find: findLogGroup,
    look: oneByOne(sightingOf),
    lastingEffect: (before, wanted) =>
      daysKept(wanted) < daysKept(before) ? "AWS deletes the logs that are older than the new retention" : undefined,
  },
};

export const LOG_GROUP_READS = ["logs:DescribeLogGroups", "logs:ListTagsForResource"] as const;

export const LOG_GROUP_ACTIONS = [
  "logs:AssociateKmsKey",
  "logs:CreateLogGroup",
  "logs:DeleteLogGroup",
  "logs:DeleteRetentionPolicy",
  "logs:DisassociateKmsKey",
  "logs:PutRetentionPolicy",
  "logs:TagResource",
  "logs:UntagResource",
] as const;
