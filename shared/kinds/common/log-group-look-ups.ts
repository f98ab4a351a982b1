import {
  CloudWatchLogsClient,
  DescribeLogGroupsCommand,
  ListTagsForResourceCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import type { Aws } from "../../aws/clients.ts";
import type { Found, Inputs, ResourceTypes } from "../resource-type.ts";

export const LOG_GROUP = "aws:cloudwatch/logGroup:LogGroup";

async function findLogGroup({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const logs = aws.client(CloudWatchLogsClient);
  // Groups come sorted by name, so an exact match is on the first page.
  const { logGroups } = await logs.send(new DescribeLogGroupsCommand({ logGroupNamePrefix: String(name) }));
  const arn = logGroups?.find((group) => group.logGroupName === name)?.arn;
  if (!arn) return undefined;
  const { tags = {} } = await logs.send(new ListTagsForResourceCommand({ resourceArn: arn.replace(/:\*$/, "") }));
  return { id: String(name), tags };
}

export const LOG_GROUP_TYPES: ResourceTypes = {
  [LOG_GROUP]: { tags: "map", naming: { field: "name", limit: 512, replacedBy: [] }, find: findLogGroup },
};

export const LOG_GROUP_ACTIONS = [
  "logs:AssociateKmsKey",
  "logs:CreateLogGroup",
  "logs:DeleteLogGroup",
  "logs:DeleteRetentionPolicy",
  "logs:DescribeLogGroups",
  "logs:DisassociateKmsKey",
  "logs:ListTagsForResource",
  "logs:PutRetentionPolicy",
  "logs:TagResource",
  "logs:UntagResource",
] as const;
