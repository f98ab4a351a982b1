import { readFileSync } from "node:fs";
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

test("the engine is where Pulumi is, and loads the EKS package only on demand", () => {
  const files = Object.keys(outputs).filter((file) => file.includes("apply/engine"));
  const contents = files.flatMap((file) => contentsOf(file.slice("dist/functions/".length, -".mjs".length)));
  expect(contents).toContain("@pulumi/eks");
  expect(contents.filter((path) => path.startsWith("local/"))).toEqual([]);
  expect(contentsOf("apply/engine")).not.toContain("@pulumi/eks");
});
