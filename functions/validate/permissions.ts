import { allow, type Own, type Statement, stateAccess } from "../access.ts";

export function permissions(own: Own): Statement[] {
  return [
    ...stateAccess(own, {
      read: ["stacks", "records", "releases", "plans", "open", "subscriptions"],
      write: ["stacks", "records", "releases", "plans", "open", "subscriptions"],
      delete: ["stacks", "records", "releases", "plans", "open", "subscriptions"],
    }),
    allow(["s3:ListBucket", "s3:ListBucketVersions"], [own.specBucket]),
    allow(["s3:GetObject", "s3:GetObjectVersion"], [`${own.specBucket}/*`]),
    allow(["sts:AssumeRole"], own.readRoles),
  ];
}
