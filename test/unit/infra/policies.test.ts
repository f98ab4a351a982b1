import { runSimulation } from "@cloud-copilot/iam-simulate";
import { describe, expect, test } from "vitest";
import type { Statement } from "../../../functions/common/access.ts";
import { FUNCTIONS, layoutOf, targetFor } from "../../../infra/layout.ts";
import { boundaryStatements } from "../../../infra/policies/boundary.ts";
import { documentOf, pack } from "../../../infra/policies/document.ts";
import { functionStatements } from "../../../infra/policies/functions.ts";
import { operatorStatements, uploaderStatements, viewerStatements } from "../../../infra/policies/people.ts";
import { deployDenials, deployStatements, readStatements } from "../../../infra/policies/target-roles.ts";
import { parseInstallSettings } from "../../../infra/settings.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { EVERYTHING, forbiddenRequests } from "../../iam/forbidden.ts";
import { decide, decideWith } from "../../iam/simulate.ts";

const ACCOUNT = "111111111111";
const LISTED_ROLE = `arn:aws:iam::${ACCOUNT}:role/ecsTaskExecutionRole`;

const layoutNamed = (name?: string) =>
  layoutOf(
    parseInstallSettings({
      name,
      region: "ap-southeast-2",
      notifications: {},
      targets: [{ prefix: "", passRoles: [LISTED_ROLE], workloadActions: ["textract:Get*"] }, { prefix: "prod/" }],
    }),
    "aws",
    ACCOUNT,
  );
const layout = layoutNamed();
const [target, prod] = layout.targets;

const policy = (statements: Statement[]) => JSON.parse(documentOf(statements));
const arns = { key: layout.arn("kms", "key/1234"), deadLetters: layout.arn("sqs", "landfall-dead-letters") };
const deployer = {
  arn: target.deployRole.arn,
  policies: [deployDenials("aws"), ...pack(deployStatements("aws", target))].map(policy),
};
const workload = {
  arn: `arn:aws:iam::${ACCOUNT}:role${target.rolePath}web-task`,
  policies: [EVERYTHING],
  boundary: policy(boundaryStatements("aws", target)),
};
const grants = [
  ...FUNCTIONS.flatMap((name) => functionStatements(layout, name, arns)),
  ...deployStatements("aws", target),
  ...readStatements(),
  ...uploaderStatements(layout, target),
  ...operatorStatements(layout),
];

describe.each([
  ["the deploy role", deployer],
  ["a role that a spec made and granted everything", workload],
])("%s", (_, principal) => {
  test.each(Object.entries(forbiddenRequests(layout, target)))("is denied %s", (_, requests) => {
    expect(requests.filter((request) => decide(principal, request) === "Allowed")).toEqual([]);
  });

  test("cannot reach a second install in the same account", () => {
    const second = layoutNamed("second");
    const requests = Object.values(forbiddenRequests(second, second.targets[0])).flat();
    expect(requests.filter((request) => decide(principal, request) === "Allowed")).toEqual([]);
  });
});

test("the deploy role makes bounded roles on its path, and passes them and the listed ones", () => {
  const create = {
    action: "iam:CreateRole",
    resource: workload.arn,
    context: { "iam:PermissionsBoundary": target.boundary.arn },
  };
  const pass = (resource: string, service: string) =>
    decide(deployer, {
      action: "iam:PassRole",
      resource,
      context: { "iam:PassedToService": `${service}.amazonaws.com` },
    });
  expect(decide(deployer, create)).toBe("Allowed");
  expect(pass(workload.arn, "ecs-tasks")).toBe("Allowed");
  expect(pass(LISTED_ROLE, "ecs-tasks")).toBe("Allowed");
  expect(pass(workload.arn, "lambda")).toBe("ImplicitlyDenied");
});

test.each([
  ["s3:PutObject", "arn:aws:s3:::landfall-assets/logo.png", "Allowed"],
  ["logs:PutLogEvents", layout.arn("logs", "log-group:/ecs/web:log-stream:1"), "Allowed"],
  ["textract:GetDocumentAnalysis", "*", "Allowed"],
  ["textract:AnalyzeDocument", "*", "ImplicitlyDenied"],
  ["iam:CreateUser", `arn:aws:iam::${ACCOUNT}:user/intruder`, "ImplicitlyDenied"],
  ["lambda:UpdateFunctionCode", layout.arn("lambda", "function:billing"), "ImplicitlyDenied"],
  ["ssm:SendCommand", layout.arn("ec2", "instance/i-1"), "ImplicitlyDenied"],
  ["ecs:RunTask", layout.arn("ecs", "task-definition/admin:1"), "ImplicitlyDenied"],
])("under the boundary, %s on %s is %s", (action, resource, decision) => {
  expect(decide(workload, { action, resource })).toBe(decision);
});

describe("the ceiling of a role depends on which part of a stack it is", () => {
  const changes = [
    "elasticloadbalancing:DeleteLoadBalancer",
    "elasticloadbalancing:RegisterTargets",
    "ec2:AuthorizeSecurityGroupIngress",
    "ec2:AttachNetworkInterface",
    "ec2:CreateTags",
    "ecs:TagResource",
    "ecs:RegisterContainerInstance",
    "ecs:Poll",
    "eks-auth:AssumeRoleForPodIdentity",
    "ssm:UpdateInstanceInformation",
  ];
  const allowed = (part: string | undefined, actions: string[], within = target) =>
    actions.filter((action) => {
      const context = part ? { "aws:PrincipalTag/landfall:resource": part } : {};
      const principal = { ...workload, boundary: policy(boundaryStatements("aws", within)) };
      return decide(principal, { action, resource: "*", context }) === "Allowed";
    });

  test.each(["web.task-role", "web.execution-role", undefined])("%s changes no infrastructure", (part) => {
    expect(allowed(part, [...changes, "autoscaling:UpdateAutoScalingGroup"])).toEqual([]);
    const needed = ["ecr:BatchGetImage", "ssmmessages:OpenDataChannel", "ecs:UpdateTaskProtection", "sqs:SendMessage"];
    expect(allowed(part, needed)).toEqual(needed);
  });

  test.each(["hosts.instance-role", "task-role.instance-role", "k8s-eksRole-role"])("%s is an agent's", (part) => {
    expect(allowed(part, [...changes, "autoscaling:UpdateAutoScalingGroup"])).toEqual(changes);
  });

  test("workloadActions gives an application back what it uses", () => {
    const workloadActions = ["elasticloadbalancing:RegisterTargets", "autoscaling:UpdateAutoScalingGroup"];
    const asked = [...workloadActions, "elasticloadbalancing:DeleteLoadBalancer"];
    expect(allowed("web.task-role", asked, { ...target, workloadActions })).toEqual(workloadActions);
  });
});

test("a group may get a numbered template version or a new size, and never a floating version", () => {
  const widened = { ...target, workloadActions: ["autoscaling:*"] };
  for (const principal of [deployer, { ...workload, boundary: policy(boundaryStatements("aws", widened)) }]) {
    const update = (context = {}) =>
      decide(principal, { action: "autoscaling:UpdateAutoScalingGroup", resource: "*", context });
    expect(update()).toBe("Allowed");
    expect(update({ "autoscaling:LaunchTemplateVersionSpecified": "true" })).toBe("Allowed");
    expect(update({ "autoscaling:LaunchTemplateVersionSpecified": "false" })).toBe("ExplicitlyDenied");
  }
});

test("no grant has a wildcard action, and every action is one that IAM knows", async () => {
  const actions = [...new Set(grants.flatMap(({ Action }) => Action))];
  expect(actions.filter((action) => /[*?]/.test(action))).toEqual([]);

  const unknown = [];
  const named = boundaryStatements("aws", prod).flatMap(({ Action }) =>
    Action.filter((action) => !action.includes("*")),
  );
  for (const action of [...actions, ...named]) {
    const request = {
      principal: deployer.arn,
      action,
      resource: { resource: "*", accountId: ACCOUNT },
      contextVariables: {},
    };
    const result = await runSimulation(
      { request, identityPolicies: [], serviceControlPolicies: [], resourceControlPolicies: [] },
      {},
    );
    if (result.resultType === "error" && result.errors.message.startsWith("invalid.")) unknown.push(action);
  }
  expect(unknown).toEqual([]);
});

test("the read role can change nothing", () => {
  const actions = readStatements().flatMap(({ Action }) => Action);
  expect(actions.filter((action) => !/:(Describe|List|Get|BatchGet)/.test(action))).toEqual([]);
  // A description shows that a secret exists, and holds no value.
  expect(actions.filter((action) => /secret/i.test(action))).toEqual(["secretsmanager:DescribeSecret"]);
});

test("only apply can assume a deploy role, use the key or touch Pulumi's state", async () => {
  const requests = [
    { action: "sts:AssumeRole", resource: target.deployRole.arn },
    { action: "kms:Decrypt", resource: arns.key },
    { action: "s3:GetObject", resource: `${layout.bucketArn(layout.stateBucket)}/.pulumi/stacks/landfall/web.json` },
  ];
  const root = { AWS: `arn:aws:iam::${ACCOUNT}:root` };
  for (const request of requests) {
    const open = policy([{ Effect: "Allow", Principal: root, Action: [request.action], Resource: ["*"] }]);
    const decisions = FUNCTIONS.map((name) =>
      decideWith(
        open,
        { arn: layout.role(name).arn, policies: [policy(functionStatements(layout, name, arns))] },
        request,
      ),
    );
    const allowed = await Promise.all(decisions);
    expect(FUNCTIONS.filter((_, index) => allowed[index] === "Allowed")).toEqual(["apply"]);
  }
});

test("policies fit IAM's limits, also with the longest names", () => {
  const long = layoutOf(
    parseInstallSettings({
      name: "x".repeat(12),
      region: "ap-southeast-2",
      targets: [{ prefix: `${"y".repeat(20)}/` }],
    }),
    "aws-us-gov",
    ACCOUNT,
  );
  const managed = pack(deployStatements(long.partition, long.targets[0]));
  expect(managed.length).toBeLessThanOrEqual(10);
  for (const statements of [...managed, boundaryStatements(long.partition, long.targets[0])]) {
    expect(documentOf(statements).length).toBeLessThanOrEqual(6144);
  }
  expect(documentOf([...readStatements(), ...deployDenials(long.partition)]).length).toBeLessThanOrEqual(10_240);
});

test("an uploader writes its own target's specs, and not those of a target nested in it", () => {
  const write = (who: typeof target, key: string) =>
    decide(
      { arn: `arn:aws:iam::${ACCOUNT}:role/ci`, policies: [policy(uploaderStatements(layout, who))] },
      { action: "s3:PutObject", resource: `${layout.bucketArn(layout.specBucket)}/${key}` },
    );
  expect(write(target, "specs/web.yaml")).toBe("Allowed");
  expect(write(target, "specs/prod/web.yaml")).toBe("ExplicitlyDenied");
  expect(write(target, "plans/prod/web/1.yaml")).toBe("ExplicitlyDenied");
  expect(write(prod, "specs/prod/web.yaml")).toBe("Allowed");
  expect(write(prod, "specs/production.yaml")).toBe("ImplicitlyDenied");
});

test.each(["web", "prod", "production", "prod.web", "prod/web", "prod/prod", "prod/eu/web"])(
  "only the uploader of its own target reaches the spec, the plans and the releases of the stack %s",
  (stack) => {
    const [specs, state] = [layout.specBucket, layout.stateBucket].map(layout.bucketArn);
    const requests = [
      ...["s3:PutObject", "s3:GetObject", "s3:DeleteObject"].flatMap((action) =>
        [`specs/${stack}.yaml`, `plans/${stack}/1.yaml`].map((key) => ({ action, resource: `${specs}/${key}` })),
      ),
      { action: "s3:GetObject", resource: `${state}/${stateKeys.release(stack, "1")}` },
    ];
    for (const who of layout.targets) {
      const uploader = { arn: `arn:aws:iam::${ACCOUNT}:role/ci`, policies: [policy(uploaderStatements(layout, who))] };
      const allowed = requests.filter((request) => decide(uploader, request) === "Allowed");
      expect(allowed, who.slug).toEqual(who === targetFor(layout, stack) ? requests : []);
    }
  },
);

test("a viewer reads records and plans, and neither a spec's text nor Pulumi's state", () => {
  const viewer = { arn: `arn:aws:iam::${ACCOUNT}:role/viewer`, policies: [policy(viewerStatements(layout))] };
  const read = (key: string) =>
    decide(viewer, { action: "s3:GetObject", resource: `${layout.bucketArn(layout.stateBucket)}/${key}` });
  expect(read("records/prod/web/1.json")).toBe("Allowed");
  expect(read(stateKeys.plan("prod/my_web", "pr_7"))).toBe("Allowed");
  expect(read(stateKeys.previewed("prod/web", "1"))).toBe("ExplicitlyDenied");
  expect(read(stateKeys.release("prod/web", "1"))).toBe("ImplicitlyDenied");
  expect(read(".pulumi/stacks/landfall/web.json")).toBe("ImplicitlyDenied");
});

test("an operator asks for redeployments, and cannot forge a result", () => {
  const operator = { arn: `arn:aws:iam::${ACCOUNT}:role/operator`, policies: [policy(operatorStatements(layout))] };
  const put = (type: string) =>
    decide(operator, {
      action: "events:PutEvents",
      resource: layout.busArn,
      context: { "events:detail-type": [type] },
    });
  expect(put("Redeploy Requested")).toBe("Allowed");
  expect(put("Deployment State Change")).toBe("ImplicitlyDenied");
});
