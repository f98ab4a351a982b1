import { omit } from "es-toolkit";
import pMap from "p-map";
import { exitWith } from "../exit.ts";
import { findingLines } from "../findings.ts";
import { type JsonOption, oneLine, print, printJson } from "../output.ts";
import { checkFile, type FileOptions } from "../spec-file.ts";

export async function validate(files: string[], { json, ...options }: JsonOption & FileOptions): Promise<void> {
  const results = await pMap(files, async (file) => omit(await checkFile(file, options), ["bytes", "read"]), {
    concurrency: 1,
  });
  if (json) printJson(results);
  else {
    for (const result of results) {
      print(...findingLines(result.file, result));
      if (result.valid) print(`${oneLine(result.file)} is valid.`);
    }
  }
  exitWith(results.every((result) => result.valid));
}
