import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { MAX_ERRORS, MAX_RESOURCES, MAX_SPEC_BYTES } from "../../../shared/spec/limits.ts";
import { EXAMPLES, errorsOf, read, service, specOf } from "./reading.ts";

const [, hello] = EXAMPLES.find(([file]) => file.endsWith("hello.yaml"));
const BARE = "version: 1\nresources: {}\n";
const environmentOf = (source) => specOf(source).resources.web.spec.taskDefinition.container.environment;

describe("one spec in many forms", () => {
  test.each([
    ["CRLF and a byte order mark", `\uFEFF${hello.replaceAll("\n", "\r\n")}`],
    ["CR", hello.replaceAll("\n", "\r")],
    ["document markers", `---\n${hello}---\n# nothing more\n`],
    ["a YAML 1.1 directive", `%YAML 1.1\n---\n${hello}`],
    ["JSON on one line", JSON.stringify(parse(hello))],
    ["JSON with tabs and $schema", JSON.stringify({ $schema: "x.json", ...parse(hello) }, null, "\t")],
    ["numbers as strings", hello.replace(/: (\d+)$/gm, ': "$1"')],
    ["a default written out", `${hello}state: present\n`],
  ])("%s", (_, source) => {
    expect(specOf(source).canonical).toEqual(specOf(hello).canonical);
  });

  test.each([
    "8080",
    "true",
    "1.10",
    "012345678901",
    "1e3",
    "0x1F",
    "no",
    "2024-01-01",
    "12:30",
    "9007199254740993",
    ".inf",
    "${HOME}",
    "${PORT:-80}",
  ])("the environment value %s arrives as typed", (typed) =>
    expect(environmentOf(service("environment:", `  A: ${typed}`))).toEqual({ A: typed }),
  );

  test("keys arrive as typed too, and outputs keep their type unless that would alter them", () => {
    const { tags, outputs } = specOf(
      `${BARE}tags: {1.10: a, null: b}\noutputs: {a: 1.10, b: 007, c: 8080, d: true, e: [1.5]}`,
    );
    expect(tags).toEqual({ "1.10": "a", null: "b" });
    expect(outputs).toEqual({ a: "1.10", b: "007", c: 8080, d: true, e: [1.5] });
  });

  test("a block of text saved with CRLF has plain line ends", () => {
    expect(environmentOf(service("environment:", "  A: |", "    x", "    y").replaceAll("\n", "\r\n"))).toEqual({
      A: "x\ny\n",
    });
  });

  test("a map's own keys win over merged ones, and earlier merged ones over later", () => {
    const source = `${BARE}outputs:\n  a: &a {x: 1, y: 1}\n  b: &b {y: 2, z: 2}\n  c: {x: 3, <<: [*a, *b]}\n  d: {<<: *a, y: 4}\n  e: {"<<": 5}`;
    expect(specOf(source).outputs).toMatchObject({ c: { x: 3, y: 1, z: 2 }, d: { x: 1, y: 4 }, e: { "<<": 5 } });
  });

  test("a key may be named like a property of every object", () => {
    const source =
      "version: 1\nresources: {constructor: {kind: EcsCluster}}\noutputs: {toString: '${constructor.arn}'}";
    expect(Object.keys(specOf(source).resources)).toEqual(["constructor"]);
    expect(errorsOf(`${BARE}outputs: {a: '\${valueOf.arn}'}\nconstructor: 1`)).toHaveLength(2);
  });
});

test.each([
  ["an empty file", "", /^1:1 The file is empty/],
  ["only comments", "# soon\n---\n", /^1:1 The file is empty/],
  ["several documents", `${BARE}---\n${BARE}`, /^3:1 .*several YAML documents/],
  ["UTF-16", Buffer.from(`\uFEFF${BARE}`, "utf16le"), /^1:1 .*UTF-16/],
  ["big-endian UTF-16 with no mark", Buffer.from(BARE, "utf16le").swap16(), /^1:1 .*UTF-16/],
  ["Latin-1", Buffer.from(`${BARE}description: café`, "latin1"), /^3:17 .*not valid UTF-8/],
  ["a control character", `${BARE}description: a\u001Bb`, /^3:15 .*control character/],
  ["a duplicate key", `${BARE}tags: {a: x, "a": y}`, /^3:14 Duplicate key "a"/],
  ["__proto__", `${BARE}outputs: {__proto__: {polluted: 1}}`, /^3:11 __proto__ cannot be a key/],
  ["a CloudFormation tag", `${BARE}description: !Ref Name`, /^3:19 YAML tags/],
  ["typographic quotes", `${BARE}description: “web”`, /^3:14 .*typographic quotes/],
  ["a no-break space", `${BARE}tags:\n  \u00A0team: a`, /^4:3 .*invisible character/],
  ["a bare reference in brackets", `${BARE}outputs: {a: [\${x.id}, \${y.id}]}`, /^3:16 .*put a reference in quotes/],
  ["an alias without an anchor", `${BARE}description: *.example.com`, /^3:14 No anchor/],
  ["an alias inside itself", `${BARE}outputs: &a {b: *a}`, /^3:17 .*inside the value/],
  ["a Markdown fence", `\`\`\`yaml\n${hello}\`\`\`\n`, /^1:1 .*Markdown/],
  ["a comment above JSON", '// web\n{"version": 1, "resources": {}}', /^1:1 .*comment/],
  ["a comment inside JSON", '{"version": 1, "resources": {}, "tags": { // who\n "team": "a"}}', /^1:43 .*comment/],
  ["a no-break space after a colon", "version:\u00A01\nresources: {}", /^1:9 .*no-break space/],
  ["a backslash in double quotes", `${BARE}description: "C:\\web"`, /^3:17 .*backslash/],
  ["a tab as indentation", `${BARE}tags:\n\ta: b`, /^4:1 .*Tabs/],
  ["a tab among lines indented with spaces", service().replace("    kind", "\tkind"), /^4:1 .*Tabs/],
  ["an empty value", `${service()}      taskRole:\n`, /^9:7 taskRole has no value.*null/],
  ["an empty environment value", service("environment:", "  A:"), /^9:11 A has no value.*""/],
  [
    "null where a default would apply",
    `${BARE}rollout: {rollback: null}`,
    /^3:21 rollback must be true or false, not null/,
  ],
])("%s gets one message that names the cause", (_, source, message) => {
  expect(errorsOf(source)).toEqual([expect.stringMatching(message)]);
});

test.each([
  "*hunter2",
  "!hunter2 x",
  "|hunter2",
  "[hunter2]",
  '"x" hunter2',
  "@hunter2",
  "hunter2: x",
  "'hunter2",
  "]hunter2",
])("the error for the environment value %s does not repeat it", (typed) => {
  const result = read(service("environment:", `  PASSWORD: ${typed}`));
  expect(result.valid).toBe(false);
  expect(JSON.stringify(result)).not.toContain("hunter2");
});

describe("limits", () => {
  const clusters = (count) =>
    `version: 1\nresources:\n${Array.from({ length: count }, (_, n) => `  c${n}: {kind: EcsCluster}\n`).join("")}`;
  const aliases = (first, levels, wrap) =>
    `${BARE}outputs:\n  a0: &a0 ${first}\n${Array.from({ length: levels }, (_, n) => `  a${n + 1}: &a${n + 1} ${wrap(`*a${n}`)}\n`).join("")}`;

  test.each([
    ["size", "#".repeat(MAX_SPEC_BYTES + 1), /1 MiB/],
    ["resources", clusters(MAX_RESOURCES + 1), /1001 resources/],
    ["values", ":\n".repeat(MAX_SPEC_BYTES / 2), /more than 100000 values/],
    ["nested brackets", "[".repeat(MAX_SPEC_BYTES), /nested more than/],
    ["nested dashes", "- ".repeat(MAX_SPEC_BYTES / 2), /nested more than/],
    ["nesting through aliases", aliases("x", 50, (alias) => `[${alias}]`), /nested more than/],
    [
      "values through aliases",
      aliases("x", 30, (alias) => `[${alias}, ${alias}, ${alias}]`),
      /more than 100000 values/,
    ],
    [
      "values through merges",
      aliases("{k: v}", 30, (alias) => `{<<: [${alias}, ${alias}]}`),
      /more than 100000 values/,
    ],
    ["text through aliases", aliases("x".repeat(100_000), 8, (alias) => `[${alias}, ${alias}]`), /characters/],
  ])("%s", (_, source, message) => {
    expect(errorsOf(source)).toEqual([expect.stringMatching(message)]);
  });

  test("the largest number of resources is accepted", () => {
    expect(Object.keys(specOf(clusters(MAX_RESOURCES)).resources)).toHaveLength(MAX_RESOURCES);
  });

  test.each(["]".repeat(500_000), `a: "${"\\q".repeat(200_000)}"`])(
    "syntax errors %# stop being collected",
    (source) => {
      expect(errorsOf(source).length).toBeLessThanOrEqual(MAX_ERRORS + 1);
      expect(errorsOf(source).at(-1)).toMatch(/Invalid YAML|backslash/);
    },
  );

  test("a report stays short however bad the file is", () => {
    const errors = errorsOf(BARE + Array.from({ length: 500 }, (_, n) => `${"x".repeat(900)}${n}: 1\n`).join(""));
    expect(errors).toHaveLength(MAX_ERRORS + 1);
    expect(errors.at(-1)).toMatch(/400 more/);
    expect(errors[0].length).toBeLessThan(300);
  });
});
