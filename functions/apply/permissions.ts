import { allow, type Own, type Statement, stateAccess } from "../common/access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, {
      read: [".pulumi", "doubts", "names", "stacks", "releases", "plans", "records"],
      write: [".pulumi", "doubts", "names", "stacks", "releases", "plans", "records", "logs", "open"],
      delete: [".pulumi", "doubts", "names"],
    }),
    allow(["states:DescribeExecution"], [own.executions]),
    allow(["states:StartExecution"], [own.stateMachine]),
    allow(["events:PutEvents"], [own.bus]),
    allow(["kms:Encrypt", "kms:Decrypt"], [own.secretsKey]),
    allow(["sts:AssumeRole"], own.deployRoles),
  ];
}
