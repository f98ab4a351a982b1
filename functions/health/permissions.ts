import { allow, type Own, type Statement, stateAccess } from "../common/access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, { read: ["stacks", "releases", "records"], write: ["stacks", "releases", "records", "open"] }),
    allow(["states:DescribeExecution"], [own.executions]),
    allow(["sts:AssumeRole"], own.readRoles),
  ];
}
