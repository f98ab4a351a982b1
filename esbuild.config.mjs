import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { build } from "esbuild";

/** @type {import("esbuild").BuildOptions} */
const common = {
  bundle: true,
  platform: "node",
  target: "node22",
  format: "esm",
  outdir: "dist",
  outExtension: { ".js": ".mjs" },
  logLevel: "warning",
  // The AWS SDK's ES modules can be tree-shaken; the CommonJS packages that remain need a `require`.
  mainFields: ["module", "main"],
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
};

/**
 * Not a glob, because an install from git runs this file on the user's own Node, and Node 20 has none.
 * @param {string} folder
 * @param {string} name
 * @param {(file: string) => string} output
 * @returns {{ in: string, out: string }[]}
 */
const entries = (folder, name, output) =>
  readdirSync(folder, { recursive: true })
    .map((file) => `${folder}/${file}`)
    .filter((file) => basename(file) === name)
    .map((file) => ({ in: file, out: output(file) }));

const [functions, engine] = await Promise.all([
  // One self-contained file per Lambda.
  build({
    ...common,
    entryPoints: entries("functions", "handler.ts", (file) => `${dirname(file)}/index`),
    metafile: true,
  }),
  // Split, so that a run loads only the kinds that it uses. Pulumi does not survive bundling, and stays in node_modules.
  build({
    ...common,
    entryPoints: [{ in: "functions/apply/engine/main.ts", out: "functions/apply/engine" }],
    chunkNames: "functions/apply/engine-[hash]",
    splitting: true,
    external: ["@pulumi/*"],
    metafile: true,
  }),
  // Programs that run on the user's machine, beside node_modules. Each `main.ts` under local/ is one.
  build({
    ...common,
    entryPoints: [
      ...entries("cli", "main.ts", () => "cli"),
      ...entries("local", "main.ts", (file) => `local-${basename(dirname(file))}`),
    ],
    packages: "external",
    splitting: true,
  }),
]);

mkdirSync("dist", { recursive: true });
writeFileSync(
  "dist/metafile.json",
  JSON.stringify({ outputs: { ...functions.metafile.outputs, ...engine.metafile.outputs } }),
);
