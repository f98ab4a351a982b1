import type { Statement } from "../../functions/common/access.ts";
import { deny } from "./document.ts";

export function requireTls(bucketArn: string): Statement {
  const statement = deny(["s3:*"], [bucketArn, `${bucketArn}/*`], { Bool: { "aws:SecureTransport": "false" } });
  return { Sid: "RequireTls", Principal: "*", ...statement };
}

/** Also stops an administrator's slip, and a role that a spec was allowed to pass but that has no boundary. */
export function onlyWriters(bucketArn: string, roleArns: string[]): Statement {
  const statement = deny(["s3:PutObject", "s3:DeleteObject", "s3:DeleteObjectVersion"], [`${bucketArn}/*`], {
    ArnNotEquals: { "aws:PrincipalArn": roleArns },
  });
  return { Sid: "OnlyLandfallWrites", Principal: "*", ...statement };
}
