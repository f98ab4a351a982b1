import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { escapeText, partsOf } from "../../../shared/spec/references.ts";
import { externalsOf, resolveOutputs, resolveResource, withImports } from "../../../shared/spec/resolve.ts";
import { UNKNOWN } from "../../../shared/spec/unknown.ts";
import { EXAMPLES, errorsOf, read, specOf } from "./reading.ts";

const check = (property, numRuns = 200) =>
  fc.assert(property, { seed: 20_260_101, numRuns: numRuns * Number(process.env.PROPERTY_EFFORT ?? 1) });
const sources = EXAMPLES.map(([, source]) => source);
const asJson = new Map(sources.map((source) => [source, JSON.stringify(parse(source, { merge: true }))]));

/** The reader turns its own exceptions into errors, so those count as throwing. */
function expectSound(source) {
  const result = read(source);
  if (result.valid) {
    for (const name of Object.keys(result.spec.resources)) resolveResource(result.spec, name, () => UNKNOWN);
    externalsOf(result.spec);
    return;
  }
  expect(result.errors).not.toEqual([]);
  for (const { line, column, message } of result.errors) {
    expect(message).not.toMatch(/^Landfall could not|\p{Cc}/u);
    expect(Math.min(line, column)).toBeGreaterThanOrEqual(1);
  }
}

const fragment = fc.constantFrom(
  ..."-:?,[]{}#|>'\"%@`\\\t\n\r ",
  ": ",
  "- ",
  "\n  ",
  "&a ",
  "*a",
  "<<: ",
  "!!int ",
  "!!map ",
  "! ",
  "---\n",
  "${a.b}",
  "null",
  "\uFEFF",
  "kind",
  "resources",
);

test("no bytes make the reader throw", async () => {
  const soup = fc.array(fragment, { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
  await check(fc.property(fc.oneof(fc.uint8Array(), soup, soup, soup), expectSound), 3000);
});

test("no damage to an example's text makes it throw", async () => {
  const edits = fc.array(fc.tuple(fc.double({ min: 0, max: 1, noNaN: true }), fc.nat(20), fragment), {
    minLength: 1,
    maxLength: 3,
  });
  const damage = (text, [where, length, insert]) => {
    const at = Math.floor(where * 1e9) % text.length;
    return text.slice(0, at) + insert + text.slice(at + length);
  };
  await check(
    fc.property(fc.constantFrom(...sources), edits, (source, list) => expectSound(list.reduce(damage, source))),
  );
});

function placesIn(data) {
  if (typeof data !== "object" || data === null) return [];
  return Object.keys(data).flatMap((key) => [[data, key], ...placesIn(data[key])]);
}

/** An example with an import, and with `value` at one place among its resources and outputs. */
function planted(source, index, value) {
  const document = JSON.parse(asJson.get(source));
  const places = [document.resources, document.outputs].flatMap(placesIn);
  const [parent, key] = places[index % places.length];
  parent[key] = value;
  return JSON.stringify({ ...document, imports: { ...document.imports, elsewhere: "other" } });
}

const anywhere = [fc.constantFrom(...sources), fc.noBias(fc.nat())];

test("no value at any place makes it, or a kind's rules, throw", async () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, {}, [], "", 0, "${elsewhere.x}", "${elsewhere.x}"),
  );
  await check(
    fc.property(...anywhere, value, (...args) => expectSound(planted(...args))),
    500,
  );
});

test("a dangling reference is refused at any place", async () => {
  const dangling = fc.constantFrom(
    "${nowhere.arn}",
    "a ${nowhere.a.b} b",
    ["${nowhere.arn}"],
    { key: "${nowhere.arn}" },
    { "${nowhere.arn}": "x" },
  );
  await check(
    fc.property(...anywhere, dangling, (source, index, value) => {
      expect(read(planted(source, index, value)).valid).toBe(false);
      const [name] = Object.keys(JSON.parse(asJson.get(source)).resources);
      expect(read(planted(source, index, `\${${name}.noSuchAttribute}`)).valid).toBe(false);
    }),
  );
});

test("YAML and JSON of the same data give the same spec", async () => {
  await check(
    fc.property(fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.string({ unit: "grapheme" })), (values) => {
      const document = {
        version: 1,
        resources: {},
        outputs: Object.fromEntries(Object.entries(values).map(([key, text]) => [key, escapeText(text)])),
      };
      for (const source of [JSON.stringify(document), stringify(document, { defaultStringType: "QUOTE_DOUBLE" })]) {
        expect(resolveOutputs(specOf(source), () => undefined)).toEqual({ ...values });
      }
    }),
  );
});

const tricky = fc
  .array(fc.constantFrom("$", "{", "}", "a.b", "${c.arn}", "${i.x}", "$${c.arn}", " "), { maxLength: 8 })
  .map((parts) => parts.join(""));

test("escaped text holds no reference, and reads back as it was", async () => {
  await check(fc.property(tricky, (text) => void expect(partsOf(escapeText(text))).toEqual(text ? [text] : [])));
});

test("resolving imports first gives what resolving at once gives, or a problem", async () => {
  await check(
    fc.property(tricky, tricky, (text, importedText) => {
      const source = JSON.stringify({
        version: 1,
        imports: { i: "other" },
        resources: { c: { kind: "EcsCluster" } },
        outputs: { text },
      });
      fc.pre(errorsOf(source).length === 0);
      const lookup = ({ name }) => (name === "i" ? importedText : "${i.x}");
      const { spec, problems } = withImports(specOf(source), lookup);
      if (problems.length > 0) expect(problems[0].message).toContain("ends with $");
      else expect(resolveOutputs(spec, lookup)).toEqual(resolveOutputs(specOf(source), lookup));
    }),
    500,
  );
});
