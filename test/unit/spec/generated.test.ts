import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { generatedFiles, KIND_PAGES } from "../../../scripts/generate/files.ts";
import { packagePath } from "../../../shared/paths.ts";
import { record } from "../cli/fake-installation.ts";
import { EXAMPLES, read, service } from "./reading.ts";

const files = generatedFiles();
const ajv = new Ajv({ strictTypes: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
const [isSpec, isEvent] = ["spec", "events"].map((name) =>
  ajv.compile(JSON.parse(files.get(`schemas/${name}.schema.json`))),
);

test('the generated files are current: if not, run "npm run generate"', () => {
  const pages = readdirSync(packagePath(KIND_PAGES)).map((name) => `${KIND_PAGES}/${name}`);
  const stale = [...new Set([...files.keys(), ...pages])].filter(
    (file) => files.get(file) !== readFileSync(packagePath(file), "utf8"),
  );
  expect(stale).toEqual([]);
});

test("every field on a reference page is explained", () => {
  const rows = [...files].flatMap(([file, text]) => text.split("\n").map((row) => `${file} ${row}`));
  expect(rows.filter((row) => row.endsWith("|  |"))).toEqual([]);
});

test.each(EXAMPLES)("an editor accepts %s", (_, source) => {
  expect(isSpec(parse(source, { merge: true })) || isSpec.errors).toBe(true);
});

test.each([
  ['cpu: "256"', true],
  ["cpu: ${base.cpu}", true],
  ["environment: {PORT: 8080, DEBUG: true}", true],
  ['essential: "true"', true],
  ["command: ${base.command}", true],
  ["entryPoint: null", true],
  ["cpu: lots", false],
  ["enviroment: {}", false],
  ["portMappings: [{containerPort: 80, protocol: tpc}]", false],
])("an editor and the reader agree on %s", (line, valid) => {
  const source = `${service(line)}imports: {base: base}\n`;
  expect([isSpec(parse(source)), read(source).valid]).toEqual([valid, valid]);
});

test("the event schema tells events apart, and leaves room for new fields", () => {
  const event = (type, detail, source = "landfall") => isEvent({ id: "1", source, "detail-type": type, detail });
  expect(event("Deployment State Change", record({ addedLater: 1 }))).toBe(true);
  expect(event("Deployment State Change", record({ status: "DONE" }))).toBe(false);
  expect(event("Drift Detected", { version: 1, stack: "web", differences: [] })).toBe(true);
  expect(event("Redeploy Requested", { stack: "web" }, "my.ci")).toBe(true);
  expect(event("Redeploy Requested", { stack: "web", spec: {} })).toBe(false);
});
