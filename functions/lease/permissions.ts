import { allow, type Own, type Statement, stateAccess } from "../common/access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, { read: ["stacks", "records"], write: ["stacks", "records", "subscriptions", "open"] }),
    allow(["s3:ListBucketVersions"], [own.specBucket]),
    allow(["states:DescribeExecution"], [own.executions]),
    allow(["events:PutEvents"], [own.bus]),
  ];
}
