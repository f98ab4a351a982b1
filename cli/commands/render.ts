import type { Values } from "../../shared/spec/spec.ts";
import { release } from "../../shared/store/release.ts";
import { exitWith, UsageError } from "../exit.ts";
import { findingLines } from "../findings.ts";
import { Installation } from "../installation.ts";
import { complain, type JsonOption } from "../output.ts";
import { checkBytes, checkFile, type FileOptions } from "../spec-file.ts";
import { printSpec } from "../spec-report.ts";
import { stackOfFile } from "../stack-name.ts";
import { introduce } from "../stacks.ts";

async function lastGoodValues(installation: Installation, stack: string, names: string[]): Promise<Values> {
  try {
    const head = await introduce(installation, stack);
    return (head?.lastGood && (await installation.store.require(head.lastGood.release, release)).values) ?? {};
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const flags = names.map((name) => `--set ${name}=VALUE`).join(" ");
    throw new UsageError(`${error.message} Or give ${flags}, so that the stack's last deployment need not be read.`);
  }
}

/** It needs AWS only for a value that the stack would keep. */
export async function render(
  file: string,
  options: JsonOption & FileOptions,
  installation = new Installation(),
): Promise<void> {
  const stack = options.stack ?? stackOfFile(file);
  let checked = await checkFile(file, { stack, set: options.set });
  const toKeep = Object.entries(checked.read.valid ? checked.read.binding.variables : {})
    .filter(([, { keep, from }]) => keep && (from === "open" || from === "default"))
    .map(([name]) => name);
  if (toKeep.length > 0) {
    checked = checkBytes(file, checked.bytes, { stack, kept: await lastGoodValues(installation, stack, toKeep) });
  }
  complain(...findingLines(file, checked));
  if (checked.read.valid) printSpec(checked.read, options);
  exitWith(checked.valid);
}
