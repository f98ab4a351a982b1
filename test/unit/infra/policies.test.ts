import { runSimulation } from "@cloud-copilot/iam-simulate";
import { describe, expect, test } from "vitest";
import type { Statement } from "../../../functions/common/access.ts";
import { FUNCTIONS, layoutOf } from "../../../infra/layout.ts";
import { boundaryStatements } from "../../../infra/policies/boundary.ts";
import { documentOf, pack } from "../../../infra/policies/document.ts";
import { functionStatements } from "../../../infra/policies/functions.ts";
import { operatorStatements, uploaderStatements, viewerStatements } from "../../../infra/policies/people.ts";
import { deployDenials, deployStatements, readStatements } from "../../../infra/policies/target-roles.ts";
import { parseInstallSettings } from "../../../infra/settings.ts";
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
  expect(
    actions.filter((action) => !/:(Describe|List|Get|BatchGet)/.test(action) || action.includes("Secret")),
  ).toEqual([]);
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

test("a viewer reads records, and not Pulumi's state", () => {
  const viewer = { arn: `arn:aws:iam::${ACCOUNT}:role/viewer`, policies: [policy(viewerStatements(layout))] };
  const read = (key: string) =>
    decide(viewer, { action: "s3:GetObject", resource: `${layout.bucketArn(layout.stateBucket)}/${key}` });
  expect(read("records/prod/web/1.json")).toBe("Allowed");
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
