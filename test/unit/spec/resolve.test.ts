import { expect, test } from "vitest";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";
import { externalsOf, resolveOutputs, resolveResource, siblingsOf, withImports } from "../../../shared/spec/resolve.ts";
import { UNKNOWN } from "../../../shared/spec/unknown.ts";
import { service, specOf } from "./reading.ts";

const from =
  (values) =>
  ({ name, attribute }) =>
    values[`${name}.${attribute}`];

const spec = specOf(`version: 1
imports: {base: prod/base}
tags: {env: "\${base.env}"}
resources:
  web:
    kind: EcsService
    cluster: \${cluster.arn}
    subnets: \${net.privateSubnetIds}
    desiredCount: \${base.count}
    taskDefinition:
      memory: 512
      container:
        image: repo/web:\${base.tag}
        environment:
          MIXED: \${base.env} $\${cluster.arn} \${HOME} \${cluster.name}
  cluster: {kind: EcsCluster}
  net: {kind: Network}
outputs:
  subnets: \${net.privateSubnetIds}
  url: https://\${cluster.name}/\${base.count}
`);

const imported = { "base.env": "prod", "base.count": 3, "base.tag": "v2" };
const live = {
  "cluster.arn": "arn:aws:ecs:us-east-1:123456789012:cluster/c",
  "cluster.name": "c",
  "net.privateSubnetIds": ["subnet-1", "subnet-2"],
};

test("as written, a reference leaves a stand-in of the field's type", () => {
  const { spec: fields } = spec.resources.web;
  expect(fields).toMatchObject({ subnets: ["${net.privateSubnetIds}"], desiredCount: Number.NaN });
  expect(siblingsOf(spec, "web").referenced(fields.cluster)).toMatchObject({
    name: "cluster",
    kind: "EcsCluster",
    attribute: "arn",
  });
  expect(siblingsOf(spec, "web").referenced("x${cluster.arn}")).toBeUndefined();
});

test("a whole reference keeps its type, and other text arrives unchanged", () => {
  const lookup = from({ ...imported, ...live });
  expect(resolveResource(spec, "web", lookup)).toMatchObject({
    problems: [],
    value: {
      subnets: ["subnet-1", "subnet-2"],
      desiredCount: 3,
      taskDefinition: { container: { environment: { MIXED: "prod ${cluster.arn} ${HOME} c" } } },
    },
  });
  expect(resolveOutputs(spec, lookup)).toEqual({ subnets: ["subnet-1", "subnet-2"], url: "https://c/3" });
});

test("values that a preview does not know pass every check", () => {
  expect(resolveResource(spec, "web", () => UNKNOWN)).toMatchObject({
    problems: [],
    value: { subnets: [UNKNOWN], desiredCount: UNKNOWN },
  });
});

test.each([
  [{ "base.count": -1 }, ["desiredCount"], /at least 0/],
  [{ "base.count": "many" }, ["desiredCount"], /must be a number/],
  [{ "base.count": undefined }, ["desiredCount"], /has no value/],
  [{ "base.tag": ["a"] }, ["taskDefinition", "container", "image"], /cannot be part of a text/],
])("the imported %j is refused, early and late", (change, path, message) => {
  const lookup = from({ ...imported, ...live, ...change });
  expect(withImports(spec, lookup).problems).toContainEqual({
    path: ["resources", "web", ...path],
    message: expect.stringMatching(message),
  });
  expect(resolveResource(spec, "web", lookup).problems).toEqual([{ path, message: expect.stringMatching(message) }]);
});

test("a kind's rules run again on resolved values", () => {
  const tagged = specOf("version: 1\nimports: {base: b}\nresources: {net: {kind: Network, tags: '${base.tags}'}}");
  expect(resolveResource(tagged, "net", () => ({ "aws:x": "y" })).problems).toMatchObject([
    { path: ["tags", "aws:x"] },
  ]);
});

test("imported text is never read as a reference", () => {
  const { spec: filled, problems } = withImports(spec, from({ ...imported, "base.env": "${net.vpcId} $${a.b}" }));
  expect([problems, filled.tags]).toEqual([[], { env: "${net.vpcId} $${a.b}" }]);
  expect(resolveResource(filled, "web", from(live)).value.taskDefinition.container.environment.MIXED).toBe(
    "${net.vpcId} $${a.b} ${cluster.arn} ${HOME} c",
  );
});

test("an external counts once nothing in it is open", () => {
  const path = ["resources", "web", "taskDefinition", "container", "image"];
  expect(externalsOf(spec)).toEqual([]);
  expect(externalsOf(withImports(spec, from(imported)).spec)).toEqual([{ type: "image", id: "repo/web:v2", path }]);
  // Only a stored release can still have such an image.
  const escaped = readSpec(new TextEncoder().encode(service().replace("nginx", () => "a$${b.c}")), { stored: true });
  expect(externalsOf(escaped.spec)).toEqual([{ type: "image", id: "a${b.c}", path }]);
});
