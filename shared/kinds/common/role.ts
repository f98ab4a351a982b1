import { Role } from "@pulumi/aws/iam/role.js";
import { RolePolicy } from "@pulumi/aws/iam/rolePolicy.js";
import { RolePolicyAttachment } from "@pulumi/aws/iam/rolePolicyAttachment.js";
import * as pulumi from "@pulumi/pulumi";
import { digest } from "../../digest.ts";
import type { Scope } from "../scope.ts";

export interface RoleRequest {
  part: string;
  /** The service that assumes the role, such as `ec2.amazonaws.com`. */
  service: string;
  description?: string;
  managedPolicyArns?: readonly string[];
  /** IAM policy statements, as data. They become one inline policy. */
  statements?: readonly object[];
  /** Changed statements become a second policy, and the first stays until the new version is healthy. */
  overlap?: boolean;
  tags?: Record<string, string>;
}

export interface MadeRole {
  /** `name` and `arn` resolve only once the role has its policies. */
  name: pulumi.Output<string>;
  arn: pulumi.Output<string>;
  /** The role itself, for a user that need not wait for the policies. */
  resource: Role;
  policies: pulumi.Resource[];
}

/** IAM allows 10,240 characters for all inline policies of a role, so only smaller ones can exist twice. */
const OVERLAP_LIMIT = 5000;

function policyDocument(statements: readonly object[]): string {
  return JSON.stringify({ Version: "2012-10-17", Statement: statements });
}

/** The ARN of one of AWS's own policies, such as `service-role/AmazonEC2ContainerServiceforEC2Role`. */
export function awsPolicy(scope: Scope, name: string): string {
  return `arn:${scope.partition}:iam::aws:policy/${name}`;
}

/** `value`, once these resources exist. It waits on their URNs, because a preview knows those and not their ids. */
export function onceMade<Value>(value: pulumi.Output<Value>, resources: pulumi.Resource[]): pulumi.Output<Value> {
  return pulumi.all(resources.map(({ urn }) => urn)).apply(() => value);
}

export function addRole(scope: Scope, request: RoleRequest): MadeRole {
  const { part, service, managedPolicyArns = [], statements = [], description, tags } = request;
  const trust = { Effect: "Allow", Principal: { Service: service }, Action: "sts:AssumeRole" };
  const role = scope.add(Role, { assumeRolePolicy: policyDocument([trust]), description, tags }, { part });

  const policies: pulumi.Resource[] = [...new Set(managedPolicyArns)].map((policyArn) =>
    scope.add(RolePolicyAttachment, { role: role.name, policyArn }, { part: `${part}-${digest(policyArn, 8)}` }),
  );
  if (statements.length > 0) {
    const policy = policyDocument(statements);
    const suffix = request.overlap && policy.length <= OVERLAP_LIMIT ? `-${digest(statements, 8)}` : "";
    policies.push(scope.add(RolePolicy, { role: role.name, policy }, { part: `${part}-policy${suffix}` }));
  }
  return { name: onceMade(role.name, policies), arn: onceMade(role.arn, policies), resource: role, policies };
}
