import { allow, type Own, type Statement, stateAccess } from "../access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, {
      read: ["stacks", "records", "releases", "plans", "open", "subscriptions"],
      write: ["stacks", "records", "releases", "plans", "open", "subscriptions"],
      delete: ["stacks", "records", "releases", "plans", "open", "subscriptions"],
    }),
    allow(["states:DescribeExecution"], [own.executions]),
    allow(["events:PutEvents"], [own.bus]),
  ];
}
