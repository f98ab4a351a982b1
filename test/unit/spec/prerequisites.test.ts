import { expect, test } from "vitest";
import { prerequisitesOf } from "../../../shared/kinds/prerequisites.ts";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";

const read = (resources, options = {}) =>
  readSpec(new TextEncoder().encode(JSON.stringify({ version: 1, resources })), options);
const task = (container, fields = {}) => ({
  kind: "EcsTaskDefinition",
  memory: 512,
  container: { image: "app:1", ...container },
  ...fields,
});
const needs = (resources) => prerequisitesOf(read(resources).spec).map(({ type, id }) => `${type} ${id}`);
const logsTo = (options) => ({ logConfiguration: { logDriver: "awslogs", options } });

const ROLE = "arn:aws:iam::123456789012:role/app";
const SECRET = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf";

test("roles, secrets, log groups and instance profiles are found wherever a spec names them", () => {
  const container = {
    secrets: { DB: `${SECRET}:password::`, TOKEN: "/app/token" },
    ...logsTo({ "awslogs-group": "/app" }),
  };
  const launchTemplate = {
    imageId: "ami-0123456789abcdef0",
    instanceType: "t3.micro",
    iamInstanceProfile: { name: "hosts" },
  };
  const hosts = { kind: "AutoScalingGroup", minSize: 0, maxSize: 1, launchTemplate };
  expect(needs({ task: task(container, { taskRole: ROLE }), hosts }).sort()).toEqual([
    "instanceProfile hosts",
    "logGroup /app",
    `role ${ROLE}`,
    `secret ${SECRET}`,
  ]);
});

test("the user's own keys, references and what the spec itself makes are not asked for", () => {
  expect(
    needs({
      first: task({
        environment: { roleArn: ROLE },
        ...logsTo({ "awslogs-group": "/app", "awslogs-create-group": "True" }),
      }),
      second: task(logsTo({ "awslogs-group": "/app" }), { taskRoleArn: "${first.taskRoleArn}" }),
    }),
  ).toEqual([]);
});

test("an image with a variable that nobody filled in is refused, but a stored release with one still opens", () => {
  const resources = { task: task({ image: "shop/web:${IMAGE_TAG}" }) };
  expect(read(resources).errors).toMatchObject([{ path: "resources.task.container.image" }]);
  expect(read(resources, { stored: true }).valid).toBe(true);
  expect(read({ first: task({}), second: task({ image: "shop/web:${first.family}" }) }).valid).toBe(true);
});
