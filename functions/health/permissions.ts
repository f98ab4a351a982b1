import { allow, type Own, type Statement, stateAccess } from "../common/access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, { read: ["stacks", "releases", "records", "open"], write: ["releases", "records", "open"] }),
    allow(["sts:AssumeRole"], own.readRoles),
  ];
}
