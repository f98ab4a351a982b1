import { RolePolicyAttachment } from "@pulumi/aws/iam/rolePolicyAttachment.js";
import type * as pulumi from "@pulumi/pulumi";
import type { Statement } from "../functions/common/access.ts";
import { addPolicy, addRole } from "./identity.ts";
import type { FunctionName, Layout, TargetLayout } from "./layout.ts";
import { boundaryStatements } from "./policies/boundary.ts";
import { fromRoles, pack } from "./policies/document.ts";
import { guard } from "./policies/guard.ts";
import { deployDenials, deployStatements, readStatements } from "./policies/target-roles.ts";

/** Roles that specs made still carry the boundary after an uninstall, so it is kept. */
export function addBoundary(layout: Layout, target: TargetLayout, options: pulumi.CustomResourceOptions): void {
  addPolicy(target.boundary, boundaryStatements(layout.partition, target), options);
}

export function addTargetRoles(layout: Layout, target: TargetLayout, options: pulumi.CustomResourceOptions): void {
  const { partition } = layout;
  const trust = (...names: FunctionName[]): Statement => ({
    Effect: "Allow",
    Action: ["sts:AssumeRole"],
    ...fromRoles(names.map((name) => layout.role(name).arn)),
  });

  addRole(target.readRole, trust("validate", "health"), [...readStatements(), ...guard(partition)], options);

  // The denials are the role's inline policy, and are in place before anything is allowed.
  const deployer = addRole(target.deployRole, trust("apply"), deployDenials(partition), options);
  pack(deployStatements(partition, target)).forEach((statements, index) => {
    const names = layout.policy(`deploy-${target.slug}-${index + 1}`, target.accountId);
    const policy = addPolicy(names, statements, options);
    new RolePolicyAttachment(names.name, { role: deployer.name, policyArn: policy.arn }, options);
  });
}
