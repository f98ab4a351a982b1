import { Policy } from "@pulumi/aws/iam/policy.js";
import { Role as IamRole } from "@pulumi/aws/iam/role.js";
import { RolePolicy } from "@pulumi/aws/iam/rolePolicy.js";
import * as pulumi from "@pulumi/pulumi";
import type { Statement } from "../functions/common/access.ts";
import { OWN_PATH, type Role } from "./layout.ts";
import { documentOf } from "./policies/document.ts";

/** Declares a role. Its ARN resolves once the policy is in place, so whatever uses the role waits for both. */
export function addRole(
  { name }: Role,
  trust: Statement,
  statements: Statement[] | pulumi.Output<Statement[]>,
  options: pulumi.CustomResourceOptions,
): { name: pulumi.Output<string>; arn: pulumi.Output<string> } {
  const role = new IamRole(name, { name, path: OWN_PATH, assumeRolePolicy: documentOf([trust]) }, options);
  const document = pulumi.Output.isInstance<Statement[]>(statements)
    ? statements.apply(documentOf)
    : documentOf(statements);
  const policy = new RolePolicy(name, { name: "landfall", role: role.name, policy: document }, options);
  return { name: policy.role, arn: pulumi.all([role.arn, policy.id]).apply(([arn]) => arn) };
}

export function addPolicy({ name }: Role, statements: Statement[], options: pulumi.CustomResourceOptions): Policy {
  return new Policy(name, { name, path: OWN_PATH, policy: documentOf(statements) }, options);
}
