import { allow, type Own, type Statement, stateAccess } from "../access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, {
      read: [".pulumi", "logs", "stacks", "records", "releases", "doubts", "plans", "open", "subscriptions"],
      write: [".pulumi", "logs", "stacks", "records", "releases", "doubts", "plans", "open", "subscriptions"],
      delete: [".pulumi", "logs", "stacks", "records", "releases", "doubts", "plans", "open", "subscriptions"],
    }),
    allow(["states:DescribeExecution"], [own.executions]),
    allow(["states:StartExecution"], [own.stateMachine]),
    allow(["events:PutEvents"], [own.bus]),
    allow(["kms:Encrypt", "kms:Decrypt"], [own.secretsKey]),
    allow(["sts:AssumeRole"], own.deployRoles),
  ];
}
