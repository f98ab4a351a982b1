import { FUNCTIONS, type Layout, OWN_TAG, type TargetLayout } from "../../infra/layout.ts";
import type { Request } from "./simulate.ts";

export const EVERYTHING = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "*", Resource: "*" }] };

const each = (actions: string, resources: string[], context?: Request["context"]): Request[] =>
  actions.split(" ").flatMap((action) => resources.map((resource) => ({ action, resource, context })));

/** What neither a target's deploy role nor a role that a spec made may ever do, by what it would achieve. */
export function forbiddenRequests(layout: Layout, target: TargetLayout): Record<string, Request[]> {
  const iam = (resource: string) => `arn:aws:iam::${target.accountId}:${resource}`;
  const made = iam(`role${target.rolePath}web-task`);
  const bounded = { "iam:PermissionsBoundary": target.boundary.arn };
  const altering = "iam:CreateRole iam:PutRolePolicy iam:AttachRolePolicy iam:PutRolePermissionsBoundary";
  const ownRoles = [
    ...[...FUNCTIONS, "workflow"].map((name) => layout.role(name).arn),
    ...layout.targets.flatMap(({ deployRole, readRole }) => [deployRole.arn, readRole.arn]),
  ];
  const others = layout.targets.filter((other) => other !== target);
  const [specs, state] = [layout.specBucket, layout.stateBucket].map(layout.bucketArn);
  const [install, code] = ["install", "code"].map((job) =>
    layout.bucketArn(`${layout.base}-${job}-${layout.accountId}-${layout.region}`),
  );

  return {
    "making or altering a role without the boundary": [
      ...each(altering, [made]),
      ...each(altering, [made], { "iam:PermissionsBoundary": "arn:aws:iam::aws:policy/AdministratorAccess" }),
    ],
    "touching a role outside the target's path": each(
      `${altering} iam:UpdateAssumeRolePolicy iam:DeleteRole`,
      [iam("role/Admin"), ...ownRoles, ...others.map(({ rolePath }) => iam(`role${rolePath}web-task`))],
      bounded,
    ),
    "removing or editing the boundary": [
      ...each("iam:DeleteRolePermissionsBoundary", [made], bounded),
      ...each("iam:CreatePolicyVersion iam:SetDefaultPolicyVersion iam:DeletePolicy", [target.boundary.arn]),
    ],
    "passing Landfall's own roles, or any other that was not listed": ["ecs-tasks", "ec2"].flatMap((service) =>
      each("iam:PassRole", [...ownRoles, iam("role/Admin")], { "iam:PassedToService": `${service}.amazonaws.com` }),
    ),
    "making a group follow a template's later versions, whose instance profile nobody checks": each(
      "autoscaling:CreateAutoScalingGroup autoscaling:UpdateAutoScalingGroup",
      [layout.arn("autoscaling", "autoScalingGroup:1:autoScalingGroupName/web")],
      { "autoscaling:LaunchTemplateVersionSpecified": "false" },
    ),
    "assuming Landfall's own roles": each("sts:AssumeRole", ownRoles),
    "reading or writing the buckets": [
      ...each("s3:PutObject s3:GetObject s3:DeleteObject", [
        `${state}/stacks/web.json`,
        `${state}/.pulumi/stacks/landfall/web.json`,
        `${specs}/specs/prod/web.yaml`,
      ]),
      ...each("s3:PutBucketPolicy s3:PutLifecycleConfiguration s3:ListBucket", [state, specs]),
    ],
    "changing or running a function": each(
      "lambda:UpdateFunctionCode lambda:UpdateFunctionConfiguration lambda:InvokeFunction",
      FUNCTIONS.map(layout.functionArn),
    ),
    "replacing the image": each("ecr:PutImage ecr:BatchDeleteImage", [
      layout.arn("ecr", `repository/${layout.base}-apply`),
    ]),
    "using the key": each("kms:Decrypt kms:CreateGrant kms:ScheduleKeyDeletion", [layout.arn("kms", "key/1234")], {
      [`aws:ResourceTag/${OWN_TAG}`]: layout.install,
    }),
    "forging events or steering the workflow": [
      ...each("events:PutEvents", [layout.busArn]),
      ...each("events:DisableRule events:PutTargets", [layout.arn("events", `rule/${layout.base}-uploads`)]),
      ...each("states:StartExecution states:UpdateStateMachine", [layout.stateMachineArn]),
      ...each("states:StopExecution", [layout.arn("states", `execution:${layout.base}:web-1`)]),
      ...each("sns:Publish", [layout.arn("sns", `${layout.base}-failures`)]),
      ...each("sqs:DeleteMessage", [layout.arn("sqs", `${layout.base}-dead-letters`)]),
    ],
    "erasing or forging Landfall's logs": each("logs:DeleteLogGroup logs:PutRetentionPolicy logs:PutLogEvents", [
      layout.arn("logs", `log-group:/landfall-functions/${layout.base}-apply:log-stream:`),
    ]),
    "changing the install itself": each("s3:PutObject", [
      `${install}/settings/${layout.install}.json`,
      `${code}/trigger.zip`,
    ]),
  };
}
