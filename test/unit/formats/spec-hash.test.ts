// A spec's hash decides whether an upload is UNCHANGED, and whether it returns to the last good spec.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { digest } from "../../../shared/digest.ts";
import { packagePath } from "../../../shared/paths.ts";
import { specOf } from "../spec/reading.ts";

const FOLDER = "test/fixtures/spec-hashes";

test.each(readdirSync(packagePath(FOLDER)))("%s has the hash that the first release gave it", (file) => {
  const { canonical } = specOf(readFileSync(packagePath(FOLDER, file)));
  expect(`${digest(canonical, 32)}.yaml`).toBe(file);
});

function defaultsIn(node, path = "") {
  if (typeof node !== "object" || node === null) return [];
  const own = "default" in node && !path.endsWith("/properties") ? [`${path} = ${JSON.stringify(node.default)}`] : [];
  return [...own, ...Object.entries(node).flatMap(([key, child]) => defaultsIn(child, `${path}/${key}`))];
}

test("no field gains or changes a default, which would go into the hash of every spec that leaves it out", async () => {
  const lines = defaultsIn(JSON.parse(readFileSync(packagePath("schemas/spec.schema.json"), "utf8")));
  const text = lines.map((line) => `${line.replaceAll("/properties", "")}\n`).sort();
  await expect(text.join("")).toMatchFileSnapshot(packagePath("test/fixtures/spec-defaults.txt"));
});
