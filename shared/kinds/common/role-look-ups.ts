import {
  GetRoleCommand,
  GetRolePolicyCommand,
  IAMClient,
  paginateListAttachedRolePolicies,
  type Role,
} from "@aws-sdk/client-iam";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import type { Found, Inputs, ResourceTypes } from "../resource-type.ts";
import { byParent, itemsOf, oneByOne, sighting } from "./looks.ts";
import { tagMap } from "./tags.ts";

const MISSING = "NoSuchEntityException";

export async function describeRole(RoleName: string, aws: Aws): Promise<Role | undefined> {
  return (await unlessMissing(aws.client(IAMClient).send(new GetRoleCommand({ RoleName })), MISSING))?.Role;
}

function describePolicy(
  RoleName: string,
  PolicyName: string,
  aws: Aws,
): Promise<{ PolicyDocument?: string } | undefined> {
  return unlessMissing(aws.client(IAMClient).send(new GetRolePolicyCommand({ RoleName, PolicyName })), MISSING);
}

/** The provider's ids for the attachments that a role has. */
async function attachmentsOf(RoleName: string, aws: Aws): Promise<string[]> {
  const pages = paginateListAttachedRolePolicies({ client: aws.client(IAMClient) }, { RoleName });
  const listing = itemsOf(pages, (page) => page.AttachedPolicies);
  return ((await unlessMissing(listing, MISSING)) ?? []).map(({ PolicyArn }) => `${RoleName}/${PolicyArn}`);
}

async function findRole({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const role = await describeRole(String(name), aws);
  return role && { id: String(name), tags: tagMap(role.Tags) };
}

async function findPolicy({ role, name }: Inputs, aws: Aws): Promise<Found | undefined> {
  return (await describePolicy(String(role), String(name), aws)) && { id: `${role}:${name}` };
}

async function findAttachment({ role, policyArn }: Inputs, aws: Aws): Promise<Found | undefined> {
  const id = `${role}/${policyArn}`;
  return (await attachmentsOf(String(role), aws)).includes(id) ? { id } : undefined;
}

const lookAtRoles = oneByOne(async (name, aws) => {
  const live = await describeRole(name, aws);
  const settings = ["AssumeRolePolicyDocument", "PermissionsBoundary", "MaxSessionDuration", "Description"] as const;
  return live && sighting(live, settings, tagMap(live.Tags));
});

const lookAtPolicies = oneByOne(async (id, aws) => {
  const [role = "", name = ""] = id.split(":");
  const live = await describePolicy(role, name, aws);
  return live && sighting(live, ["PolicyDocument"]);
});

const lookAtAttachments = byParent(
  (id) => id.split("/")[0] ?? "",
  async (role, _ids, aws) => (await attachmentsOf(role, aws)).map((id) => [id, sighting({}, [])]),
);

export const ROLE_TYPES: ResourceTypes = {
  "aws:iam/role:Role": {
    routine: true,
    tags: "map",
    naming: { field: "name", limit: 64, replacedBy: [] },
    find: findRole,
    look: lookAtRoles,
  },
  "aws:iam/rolePolicy:RolePolicy": {
    routine: true,
    naming: { field: "name", limit: 128, replacedBy: ["role"] },
    uniqueWithin: "role",
    find: findPolicy,
    look: lookAtPolicies,
  },
  "aws:iam/rolePolicyAttachment:RolePolicyAttachment": { routine: true, find: findAttachment, look: lookAtAttachments },
};

export const ROLE_READS = ["iam:GetRole", "iam:GetRolePolicy", "iam:ListAttachedRolePolicies"] as const;

export const ROLE_ACTIONS = [
  "iam:AttachRolePolicy",
  "iam:CreateRole",
  "iam:DeleteRole",
  "iam:DeleteRolePolicy",
  "iam:DetachRolePolicy",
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
