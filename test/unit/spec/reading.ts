import { globSync, readFileSync } from "node:fs";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";
import { packagePath } from "../../../shared/paths.ts";

export const read = (source) => readSpec(Buffer.from(source));

/** Each error as `line:column message`. */
export const errorsOf = (source) =>
  (read(source).errors ?? []).map(({ line, column, message }) => `${line}:${column} ${message}`);

export function specOf(source) {
  const result = read(source);
  if (!result.valid) throw new Error(errorsOf(source).join("\n"));
  return result.spec;
}

/** A spec of one service, with `container` as more lines of its container. They begin on line 8, at column 9. */
export function service(...container) {
  const head =
    "version: 1\nresources:\n  web:\n    kind: EcsService\n    taskDefinition:\n      memory: 512\n      container:\n";
  return `${head}${[...container, "image: nginx"].map((line) => `        ${line}\n`).join("")}`;
}

export const EXAMPLES = globSync("examples/**/*.{yaml,yml,json}", { cwd: packagePath() })
  .sort()
  .map((file) => [file, readFileSync(packagePath(file), "utf8")]);
