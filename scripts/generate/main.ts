import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { packagePath } from "../../shared/paths.ts";
import { generatedFiles, KIND_PAGES } from "./files.ts";

const files = generatedFiles();
rmSync(packagePath(KIND_PAGES), { recursive: true, force: true });
for (const [file, text] of files) {
  mkdirSync(dirname(packagePath(file)), { recursive: true });
  writeFileSync(packagePath(file), text);
}
console.log(`Wrote ${files.size} files.`);
