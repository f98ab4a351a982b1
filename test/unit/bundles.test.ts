import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { expect, test } from "vitest";
import { FUNCTIONS } from "../../infra/layout.ts";
import { packagePath } from "../../shared/paths.ts";

const { outputs } = JSON.parse(readFileSync(packagePath("dist/metafile.json"), "utf8"));

/** The files in a bundle, and the packages that it loads at run time. */
function contentsOf(bundle) {
  const { inputs, imports } = outputs[`dist/functions/${bundle}.mjs`];
  return [...Object.keys(inputs), ...imports.map(({ path }) => path)];
}

test.each(FUNCTIONS)("the %s handler holds no Pulumi and nothing of the local cloud", (name) => {
  expect(contentsOf(`${name}/index`).filter((path) => /@pulumi|^local\/|^infra\//.test(path))).toEqual([]);
});

const engineFiles = Object.keys(outputs).filter((file) => file.includes("apply/engine"));
const inputsOf = (files) => files.flatMap((file) => Object.keys(outputs[file].inputs));

function loadedWith(file) {
  const imported = outputs[file].imports.filter(({ kind, external }) => kind === "import-statement" && !external);
  return [file, ...imported.flatMap(({ path }) => loadedWith(path))];
}

test("the engine is where Pulumi is, and loads the EKS package only on demand", () => {
  expect(inputsOf(engineFiles)).toContainEqual(expect.stringContaining("@pulumi/eks/cluster.js"));
  expect(inputsOf(engineFiles).filter((path) => /^local\/|\/typescript\b/.test(path))).toEqual([]);
  const atStart = inputsOf([...new Set(loadedWith("dist/functions/apply/engine.mjs"))]);
  expect(atStart).toContainEqual(expect.stringContaining("@pulumi/pulumi/automation"));
  expect(atStart.filter((path) => path.includes("@pulumi/eks"))).toEqual([]);
});

test("no function needs a package at run time", () => {
  const external = Object.values(outputs).flatMap(({ imports }) => imports.filter((each) => each.external));
  expect(external.map(({ path }) => path).filter((path) => !isBuiltin(path))).toEqual([]);
});
