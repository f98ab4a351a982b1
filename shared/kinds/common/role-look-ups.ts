import { GetRoleCommand, GetRolePolicyCommand, IAMClient, paginateListAttachedRolePolicies } from "@aws-sdk/client-iam";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import type { Found, Inputs, ResourceTypes } from "../resource-type.ts";
import { tagMap } from "./tags.ts";

const MISSING = "NoSuchEntityException";

async function findRole({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const call = aws.client(IAMClient).send(new GetRoleCommand({ RoleName: String(name) }));
  const role = (await unlessMissing(call, MISSING))?.Role;
  return role && { id: String(name), tags: tagMap(role.Tags) };
}

async function findPolicy({ role, name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const command = new GetRolePolicyCommand({ RoleName: String(role), PolicyName: String(name) });
  return (await unlessMissing(aws.client(IAMClient).send(command), MISSING)) && { id: `${role}:${name}` };
}

async function findAttachment({ role, policyArn }: Inputs, aws: Aws): Promise<Found | undefined> {
  const paginator = paginateListAttachedRolePolicies({ client: aws.client(IAMClient) }, { RoleName: String(role) });
  const pages = (await unlessMissing(Array.fromAsync(paginator), MISSING)) ?? [];
  const attached = pages.flatMap((page) => page.AttachedPolicies ?? []).some((each) => each.PolicyArn === policyArn);
  return attached ? { id: `${role}/${policyArn}` } : undefined;
}

export const ROLE_TYPES: ResourceTypes = {
  "aws:iam/role:Role": {
    routine: true,
    tags: "map",
    naming: { field: "name", limit: 64, replacedBy: [] },
    find: findRole,
  },
  "aws:iam/rolePolicy:RolePolicy": {
    routine: true,
    naming: { field: "name", limit: 128, replacedBy: ["role"] },
    find: findPolicy,
  },
  "aws:iam/rolePolicyAttachment:RolePolicyAttachment": { routine: true, find: findAttachment },
};

export const ROLE_ACTIONS = [
  "iam:AttachRolePolicy",
  "iam:CreateRole",
  "iam:DeleteRole",
  "iam:DeleteRolePolicy",
  "iam:DetachRolePolicy",
  "iam:GetRole",
  "iam:GetRolePolicy",
  "iam:ListAttachedRolePolicies",
  "iam:ListInstanceProfilesForRole",
  "iam:ListRolePolicies",
  "iam:PutRolePermissionsBoundary",
  "iam:PutRolePolicy",
  "iam:TagRole",
  "iam:UntagRole",
  "iam:UpdateAssumeRolePolicy",
  // No spec sets a description or a session length, but an apply after a refresh undoes someone's edit of them.
  "iam:UpdateRole",
  "iam:UpdateRoleDescription",
] as const;
