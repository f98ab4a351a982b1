import { expect, test } from "vitest";
import { EXAMPLES, errorsOf, read, service, specOf } from "./reading.ts";

test.each(EXAMPLES)("%s is valid", (_, source) => {
  expect(errorsOf(source)).toEqual([]);
});

test("all errors come at once, in the file's order, with suggestions", () => {
  const { errors } = read(`version: 1
rollout: {timeout: 20}
resources:
  cluster:
    kind: ECSCluster
  net:
    kind: Network
    cidr_block: 10.0.0.0/16
  group:
    kind: SecurityGroup
    vpcId: \${nett.vpcId}
    description: \${net.vpcID}
    tags: {"aws:name": x}
`);
  expect(errors.map(({ line, column, path, message }) => [line, column, path, message])).toEqual([
    [2, 20, "rollout.timeout", "timeout must be a duration with a unit, such as 90s, 20m or 1h30m."],
    [5, 11, "resources.cluster.kind", expect.stringMatching(/^kind must be .*Did you mean "EcsCluster"\?$/)],
    [8, 5, "resources.net.cidr_block", 'Unknown field "cidr_block". Did you mean "cidrBlock"?'],
    [
      11,
      12,
      "resources.group.vpcId",
      'No resource or import is named "nett". Did you mean "net"? For the text itself, write $${nett.vpcId}.',
    ],
    [12, 18, "resources.group.description", 'The Network "net" has no attribute "vpcID". Did you mean "vpcId"?'],
    [13, 24, 'resources.group.tags["aws:name"]', expect.stringContaining("reserved by AWS")],
  ]);
});

const clusters = (needs) =>
  `version: 1\nresources:\n${Object.entries(needs)
    .map(([name, other]) => `  ${name}: {kind: EcsCluster, tags: {peer: "${other && `\${${other}.arn}`}"}}\n`)
    .join("")}`;

test("a cycle is reported with its path, at a reference on it", () => {
  expect(errorsOf(clusters({ a: "b", b: "c", c: "d", d: "b" }))).toEqual([
    "4:38 References form a cycle: b -> c -> d -> b.",
  ]);
});

test("resources come after those that they refer to", () => {
  expect(Object.keys(specOf(clusters({ a: "c", b: "", c: "d", d: "" })).resources)).toEqual(["d", "c", "a", "b"]);
});

const BASE = "version: 1\nresources: {net: {kind: Network}}\n";
const manyTags = (count) => `tags: {${Array.from({ length: count }, (_, n) => `t${n}: x`).join(", ")}}`;

test.each([
  ["rollout: {timeout: 6h1s}", /at most 6h/],
  ["rollout: {timeout: 0s}", /at least 1s/],
  ["rollout: {bake: 361m}", /at most 6h/],
  ["imports: {other: x/../y}", /must name a stack/],
  ["imports: {net: prod/net}", /both an import and a resource/],
  ["allowDestroy: [a.b]", /must begin with a letter/],
  ["redeployOn: {drift: true}", /report or repair/],
  ["region: eu-west-1", /Unknown field "region"/],
  ["tags: {Landfall:stack: x}", /Landfall's own/],
  [manyTags(48), /at most 50 tags/],
  ["tags: {a: '${net.vpcId}'}", /Only an import/],
  ["description: in ${net.vpcId}", /cannot be used here/],
  ["outputs: {a: 'in ${net.publicSubnetIds}'}", /is a list, so it cannot be part of a text/],
  ["outputs: {'${net.vpcId}': a}", /key cannot hold a reference/],
])("%s is refused", (line, message) => {
  expect(errorsOf(BASE + line)).toEqual([expect.stringMatching(message)]);
});

test("top-level fields and their defaults", () => {
  expect(specOf(BASE)).toMatchObject({
    state: "present",
    rollout: { timeoutSeconds: 1800, bakeSeconds: 0, alarms: [], rollback: true },
    redeployOn: { imagePush: false, parameterChange: false, importChange: false },
  });
  const more = `rollout: {timeout: 1h30m, alarms: [errors]}\nallowDestroy: [gone]\n${manyTags(47).replace("t0", "landfall:simulate")}`;
  expect(specOf(`version: 1\nresources: {}\n${more}`)).toMatchObject({
    rollout: { timeoutSeconds: 5400, alarms: ["errors"] },
    allowDestroy: ["gone"],
  });
});

test("only a spec that destroys may leave out its resources", () => {
  expect(specOf("version: 1\nstate: absent").resources).toEqual({});
  expect(errorsOf("version: 1")).toEqual([expect.stringContaining('needs the field "resources"')]);
});

test("an attribute with a key in it needs that key", () => {
  const balancer = "lb: {kind: LoadBalancer, targetGroups: {web: {port: 80, protocol: HTTP}}}";
  expect(errorsOf(`version: 1\nresources: {${balancer}}\noutputs: {a: '\${lb.targetGroups.wbe.arn}'}`)).toContainEqual(
    expect.stringContaining('Did you mean "targetGroups.web.arn"?'),
  );
});

test.each(["${ net.vpcId }", "${net.publicSubnetIds[0]}"])("%s stays text, with a warning", (text) => {
  expect(read(`${BASE}outputs: {a: '${text}'}`)).toMatchObject({
    spec: { outputs: { a: text } },
    warnings: [{ path: "outputs.a" }],
  });
});

test("null does not turn a default off without a word", () => {
  expect(read(`${service("healthCheck: null")}    deploymentCircuitBreaker: null`)).toMatchObject({
    valid: true,
    warnings: [{ path: "resources.web.deploymentCircuitBreaker", message: expect.stringContaining("default applies") }],
  });
});

test("a later problem is located by its path, or by as much of it as exists", () => {
  expect(read(BASE).locate(["resources", "net", "missing"], "Gone.")).toEqual({
    line: 2,
    column: 13,
    path: "resources.net.missing",
    message: "Gone.",
  });
});
