import { chunk, groupBy } from "es-toolkit";
import { allow, type Statement } from "../../functions/common/access.ts";
import type { KindPermissions } from "../../shared/kinds/permissions.ts";
import { PERMISSIONS } from "../../shared/kinds/registry/permissions.ts";
import type { TargetLayout } from "../layout.ts";
import { deny } from "./document.ts";
import { guard, NO_FLOATING_TEMPLATES } from "./guard.ts";

/** What the workflow itself reads in a target: images, parameters, imports, task definitions, templates and alarms. */
const WORKFLOW_READS = [
  "cloudformation:DescribeStacks",
  "cloudwatch:DescribeAlarmHistory",
  "cloudwatch:DescribeAlarms",
  "ec2:DescribeLaunchTemplateVersions",
  "ecr:BatchGetImage",
  "ecs:DescribeServiceDeployments",
  "ecs:DescribeTaskDefinition",
  "ssm:GetParameter",
  "ssm:GetParametersByPath",
];

/** These services make a role of their own the first time that an account uses them. */
const LINKED_SERVICES = [
  "autoscaling.amazonaws.com",
  "ecs.amazonaws.com",
  "ecs.application-autoscaling.amazonaws.com",
  "eks.amazonaws.com",
  "eks-fargate.amazonaws.com",
  "eks-nodegroup.amazonaws.com",
  "elasticloadbalancing.amazonaws.com",
  "spot.amazonaws.com",
];

/** Few enough that a statement always fits one managed policy. */
const ACTIONS_PER_STATEMENT = 40;

function fromKinds(pick: (kind: KindPermissions) => readonly string[] | undefined, more: string[] = []): string[] {
  const kinds: KindPermissions[] = Object.values(PERMISSIONS);
  return [...new Set([...kinds.flatMap((kind) => pick(kind) ?? []), ...more])].sort();
}

type Reach = "anywhere" | "boundedRoles" | "roles" | "instanceProfiles" | "oidcProviders" | "pass" | "linked";

function reachOf(action: string): Reach {
  // IAM authorises a look-up of a role that does not exist against its name without a path.
  if (!action.startsWith("iam:") || /^iam:(Get|List)/.test(action)) return "anywhere";
  if (action === "iam:PassRole") return "pass";
  if (action === "iam:CreateServiceLinkedRole") return "linked";
  if (action.endsWith("InstanceProfile")) return "instanceProfiles";
  if (action.includes("OpenIDConnectProvider")) return "oidcProviders";
  return /^iam:(CreateRole|\w+RolePermissionsBoundary|(Put|Delete|Attach|Detach)RolePolicy)$/.test(action)
    ? "boundedRoles"
    : "roles";
}

function anywhere(actions: string[]): Statement[] {
  return chunk(actions, ACTIONS_PER_STATEMENT).map((some) => allow(some, ["*"]));
}

export function readStatements(): Statement[] {
  return anywhere(fromKinds((kind) => kind.read, [...WORKFLOW_READS, "logs:GetLogEvents"]));
}

export function deployStatements(partition: string, target: TargetLayout): Statement[] {
  const iam = (resource: string): string => `arn:${partition}:iam::${target.accountId}:${resource}`;
  const roles = iam(`role${target.rolePath}*`);
  const actions: Partial<Record<Reach, string[]>> = groupBy(
    fromKinds((kind) => [...kind.deploy, ...kind.read], WORKFLOW_READS),
    reachOf,
  );
  const services = fromKinds((kind) => kind.passesRolesTo);
  const statements = [
    allow(actions.boundedRoles ?? [], [roles], { StringEquals: { "iam:PermissionsBoundary": target.boundary.arn } }),
    allow(actions.roles ?? [], [roles]),
    allow(actions.instanceProfiles ?? [], [iam("instance-profile/*")]),
    allow(actions.oidcProviders ?? [], [iam("oidc-provider/oidc.eks.*")]),
    allow(
      services.length > 0 ? ["iam:PassRole"] : [],
      [roles, iam("role/aws-service-role/autoscaling.amazonaws.com/*"), ...target.passRoles],
      // Not every service says who it is when it checks this permission.
      { StringEqualsIfExists: { "iam:PassedToService": services } },
    ),
    allow(["iam:CreateServiceLinkedRole"], [iam("role/aws-service-role/*")], {
      StringEquals: { "iam:AWSServiceName": LINKED_SERVICES },
    }),
    ...anywhere(actions.anywhere ?? []),
  ];
  return statements.filter(({ Action }) => Action.length > 0);
}

/** What the deploy role is refused, whatever a kind or an administrator allows it. */
export function deployDenials(partition: string): Statement[] {
  return [...guard(partition), deny(["iam:DeleteRolePermissionsBoundary"], ["*"]), NO_FLOATING_TEMPLATES];
}
