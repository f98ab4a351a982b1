import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withFields, withSettings } from "../../../cli/spec-text.ts";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";
import { resolveOutputs } from "../../../shared/spec/resolve.ts";
import { valuesOf } from "../../../shared/spec/variables.ts";

const read = (text, options) => readSpec(Buffer.from(text), options);
const listed = (found = []) => found.map(({ line, column, message }) => `${line}:${column} ${message}`);
const errorsOf = (text, options) => listed(read(text, options).errors);
const deployed = (stack, kept = {}) => ({ stack, kept });

function specOf(text, options = deployed("prod/api")) {
  const result = read(text, options);
  expect(listed(result.errors)).toEqual([]);
  return result.spec;
}

const outputsOf = (text, options) => resolveOutputs(specOf(text, options), ({ name }) => `<${name}>`);

const API = `version: 1
variables:
  tag: { keep: true }
  count: { default: 1 }
  memory: { default: 512 }
environments:
  staging/: { count: 2 }
  prod/: { count: 4 }
resources:
  api:
    kind: EcsService
    launchType: FARGATE
    desiredCount: \${var.count}
    taskDefinition:
      cpu: 256
      memory: \${var.memory}
      container:
        image: shop/api:\${var.tag}
`;

describe("a variable's value", () => {
  const file = (more = "") => `version: 1
variables: { v: { keep: true, default: default }, plain: { default: default } }
environments: { prod/: { v: prod, plain: prod }, prod/eu/: { v: eu } }
resources: {}
outputs: { v: "\${var.v}", plain: "\${var.plain}" }
${more}`;
  const kept = { v: "kept", plain: "kept" };

  test.each([
    ["values", "values: { v: given }", deployed("prod/eu/api", kept), ["given", "prod"]],
    ["the longest prefix that has one", "", deployed("prod/eu/api", kept), ["eu", "prod"]],
    ["a shorter prefix", "", deployed("prod/api", kept), ["prod", "prod"]],
    ["the last good deployment, with keep", "", deployed("dev/api", kept), ["kept", "default"]],
    ["the default", "", deployed("production/api"), ["default", "default"]],
  ])("comes from %s", (_, more, options, [v, plain]) => {
    expect(outputsOf(file(more), options)).toEqual({ v, plain });
  });

  test.each(["1.10", "0012", "True", "1e3", "0x1F", "no"])(
    "%s stays as typed in a text, also once it is kept",
    (tag) => {
      const first = read(`${API}values: { tag: ${tag} }`, deployed("prod/api"));
      const kept = JSON.parse(JSON.stringify(valuesOf(first.binding.variables)));
      expect(first.spec.resources.api.spec.taskDefinition.container.image).toBe(`shop/api:${tag}`);
      expect(specOf(API, deployed("prod/api", kept)).canonical).toEqual(first.spec.canonical);
    },
  );

  test("may be a list, a map, null or a reference, and stand in the top-level settings", () => {
    const spec = specOf(`version: 1
variables:
  gone: { default: [old] }
  rollout: { default: { bake: 5m } }
  net: { default: ./net }
  service: { default: { subnets: "\${net.subnets}", role: null } }
imports: { net: "\${var.net}" }
rollout: \${var.rollout}
allowDestroy: \${var.gone}
resources:
  api: { kind: EcsService, launchType: FARGATE, subnets: "\${var.service.subnets}", taskDefinition: { cpu: 256, memory: 512, taskRole: "\${var.service.role}", container: { image: a } } }
`);
    expect(spec).toMatchObject({ allowDestroy: ["old"], rollout: { bakeSeconds: 300 }, imports: { net: "prod/net" } });
    expect(spec.canonical.resources.api).toMatchObject({
      subnets: "${net.subnets}",
      taskDefinition: { taskRole: null },
    });
  });

  test("is part of the spec's identity, and the way in which it came is not", () => {
    const canonical = (tag) => specOf(API, deployed("prod/api", { tag })).canonical;
    const { render } = read(API, deployed("prod/api", { tag: "1" }));
    expect(canonical("1")).not.toEqual(canonical("2"));
    expect(specOf(JSON.stringify(render())).canonical).toEqual(canonical("1"));
    expect(render()).toMatchObject({ resources: { api: { desiredCount: 4 } } });
    expect(Object.keys(render())).toEqual(["version", "resources"]);
  });
});

test("without variables, var is a name like any other", () => {
  const text = 'version: 1\nresources: { var: { kind: EcsCluster } }\noutputs: { it: "${var.arn}" }\n';
  expect(outputsOf(text)).toEqual({ it: "<var>" });
  expect(errorsOf(`${text}variables: {}`)).toEqual([expect.stringMatching(/^2:14 In a spec with variables/)]);
});

describe("errors", () => {
  const changed = (from, to) => API.replace(from, to);

  test.each([
    ["a missing value", API, '3:3 The variable "tag" has no value for prod/api.'],
    ["an undeclared name", `${API}values: { tga: 1 }`, '19:11 No variable is named "tga". Did you mean "tag"?'],
    ["a misspelt use", changed("var.count", "var.cuont"), '13:19 No variable is named "cuont". Did you mean "count"?'],
    ["a bare declaration", changed("{ default: 1 }", "1"), "4:10 Write {} for a variable"],
    [
      "a value that uses a variable",
      changed("default: 1", 'default: "${var.memory}"'),
      "4:21 A variable's value cannot",
    ],
    ["a list in a text", `${API}values: { tag: [1] }`, "18:16 ${var.tag} is a list, a map or null"],
    ["a prefix that no stack can have", changed("prod/:", "prod/*:"), '8:3 The key "prod/*" must be the start'],
    [
      "an import from above the top",
      `${API}imports: { net: ../../net }`,
      "19:17 From the stack prod/api, this leads above",
    ],
  ])("%s is named", (_, text, start) => {
    expect(errorsOf(text, deployed("prod/api")).map((error) => error.slice(0, start.length))).toContain(start);
  });

  test("validate needs no value that is given at deploy time, wherever it is used", () => {
    const text = `${changed("{ default: 1 }", "{}\n  any: {}")}
imports: { net: "\${var.any}", db: { parameters: "/\${var.any}" } }
rollout: { timeout: "\${var.any}" }
allowDestroy: \${var.any}
tags: { team: "\${var.any}" }
outputs: { both: "\${net.id} \${db.host} \${var.any}" }`;
    expect(read(text)).toMatchObject({ valid: true, warnings: [] });
  });

  test("validate checks every environment, and names the one that is wrong", () => {
    expect(errorsOf(changed("count: 4", "count: many"))).toEqual([
      '13:19 desiredCount must be a number. The variable "count" has its value from the environment prod/.',
    ]);
    const errors = errorsOf(changed("{ count: 2 }", "{ memory: 4096 }"));
    expect(errors).toEqual([expect.stringContaining("staging/")]);
    expect(errorsOf(changed("{ count: 2 }", "{ memory: 4096 }"), { stack: "prod/api" })).toEqual([]);
  });

  test("an environment that lacks a value, and a stack in none, get warnings", () => {
    const text = changed("{ default: 1 }", "{}").replace("{ count: 2 }", "{}");
    expect(listed(read(text).warnings)).toEqual([
      expect.stringMatching(/^7:3 This environment gives "count" no value/),
    ]);
    expect(listed(read(API, { stack: "api" }).warnings)).toEqual([expect.stringContaining("api is in no environment")]);
  });

  test("a value that is used until the spec is too large is refused", () => {
    const uses = JSON.stringify(Array(5000).fill("${var.big}"));
    const text = `version: 1\nvariables: { big: { default: ${"x".repeat(100_000)} } }\nresources: {}\noutputs: { all: ${uses} }`;
    expect(errorsOf(text)).toEqual([expect.stringContaining("the spec is too large")]);
  });
});

test("an import is a stack, also by a relative name, or parameters, or a CloudFormation stack", () => {
  const imports = {
    near: "./net",
    far: "../shared/dns",
    db: { parameters: "/shop/db" },
    old: { cloudFormation: "Vpc" },
  };
  expect(specOf(JSON.stringify({ version: 1, resources: {}, imports }), deployed("eu/prod/api"))).toMatchObject({
    imports: { near: "eu/prod/net", far: "eu/shared/dns" },
    awsImports: { db: imports.db, old: imports.old },
  });
});

describe("--set", () => {
  const YAML =
    'version: 1\nvariables: { v: {}, w: { default: 0 } }\nresources: {}\noutputs:\n  v: "${var.v}"\n  in: "$-${var.v}.id}"\n  w: ${var.w}\n';
  const DATA = {
    version: 1,
    variables: { v: {}, w: { default: 0 } },
    resources: {},
    outputs: { v: "${var.v}", in: "$-${var.v}.id}", w: "${var.w}" },
  };
  const FORMS = {
    plain: [YAML, 0],
    "no last line break": [YAML.trimEnd(), 0],
    Windows: [`\uFEFF${YAML.replaceAll("\n", "\r\n")}`, 0],
    indented: [YAML.replace(/^(?=.)/gm, "  "), 0],
    "document markers": [`---\n${YAML}# the end\n...\n`, 0],
    "values first": [`values:\n  v: old # a comment\n  w: 7\n${YAML}`, 7],
    "values last": [`${YAML}values: { w: 7 }`, 7],
    JSON: [JSON.stringify(DATA, null, 2), 0],
    "JSON with values first": [JSON.stringify({ values: { w: 7 }, ...DATA }, null, 2), 7],
    "JSON with values last": [JSON.stringify({ ...DATA, values: { v: "old", w: 7 } }), 7],
  };
  const pieces = [
    "${",
    "${a",
    "${a.b}",
    "$${a.b}",
    "${var.w}",
    "$",
    "}",
    "\n",
    '"',
    ": ",
    "#",
    "[1]",
    "null",
    "1.10",
    "é",
    "\u2028",
  ];
  const text = fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 4 })), { maxLength: 5 })
    .map((all) => all.join(""));

  test.each(Object.keys(FORMS))("in a file with %s, a value stays text and no line moves", (form) => {
    const [source, w] = FORMS[form];
    const lineOf = (bytes) =>
      Buffer.from(bytes)
        .toString()
        .split("\n")
        .findIndex((line) => line.includes("${var.w}"));
    const property = fc.property(text, (v) => {
      const copy = withSettings(Buffer.from(source), { v });
      expect(outputsOf(copy)).toEqual({ v, in: `$-${v}.id}`, w });
      expect(lineOf(copy)).toBe(lineOf(source));
      if (form.startsWith("JSON")) expect(JSON.parse(Buffer.from(copy)).version).toBe(1);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("a file that it would alter is refused, and a broken one is left to validation", () => {
    const anchored = "values: &shared { v: 1 }\nversion: 1\noutputs: *shared\n";
    expect(() => withSettings(Buffer.from(anchored), { v: "2" })).toThrow(/Take any anchor out of values/);
    const broken = Buffer.from("version: [");
    expect(withFields(broken, () => ({ values: { v: 1 } }))).toBe(broken);
  });
});
