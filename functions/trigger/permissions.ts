import { allow, type Own, type Statement, stateAccess } from "../common/access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, { read: ["stacks", "records", "releases"], write: ["open"] }),
    allow(["states:StartExecution"], [own.stateMachine]),
  ];
}
