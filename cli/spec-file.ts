import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import pluralize from "pluralize";
import { type DeploymentRecord, NO_CHANGES } from "../shared/contract/record.ts";
import { messageOf } from "../shared/errors.ts";
import { readSpec } from "../shared/kinds/registry/schemas.ts";
import { MAX_SPEC_BYTES, tooLarge } from "../shared/spec/limits.ts";
import type { ReadOptions, ReadResult, SpecError } from "../shared/spec/spec.ts";
import { exitWith, UsageError } from "./exit.ts";
import { type Findings, findingLines } from "./findings.ts";
import { code, codeBlock, joinBlocks } from "./markdown.ts";
import { type JsonOption, print, printJson } from "./output.ts";
import { withSettings } from "./spec-text.ts";

type Rejection = Pick<DeploymentRecord, "version" | "stack" | "code" | "reason" | "changes"> &
  Findings & { status: "REJECTED" };

export interface CheckedFile extends Findings {
  file: string;
  valid: boolean;
  /** What to upload. */
  bytes: Uint8Array;
  read: ReadResult;
}

export interface FileOptions extends ReadOptions {
  /** From `--set`. */
  set?: Record<string, string> | undefined;
}

/** An error in what `--set` wrote has no place in the user's file. */
function aboutFlag(error: SpecError, set: FileOptions["set"] = {}): SpecError {
  const name = Object.keys(set).find((each) => error.path === `values.${each}`);
  return name === undefined ? error : { ...error, line: 1, column: 1, path: `--set ${name}` };
}

export function checkBytes(file: string, written: Uint8Array, { set, ...options }: FileOptions): CheckedFile {
  const bytes = withSettings(written, set);
  const read = readSpec(bytes, options);
  const errors = read.valid ? [] : read.errors.map((error) => aboutFlag(error, set));
  return { file, valid: read.valid, errors, warnings: read.warnings, bytes, read };
}

export async function checkFile(file: string, options: FileOptions = {}): Promise<CheckedFile> {
  const unreadable = (error: NodeJS.ErrnoException): never => {
    const [, cause] = getSystemErrorMap().get(error.errno ?? 0) ?? [];
    throw new UsageError(`Cannot read ${file}: ${cause ?? messageOf(error)}.`);
  };
  const { size } = await stat(file).catch(unreadable);
  if (size > MAX_SPEC_BYTES) {
    const read = { valid: false as const, errors: [tooLarge(size)], warnings: [] };
    return { file, ...read, bytes: new Uint8Array(), read };
  }
  // A pipe has no size, so the read stops one byte past the limit.
  return checkBytes(file, await buffer(createReadStream(file, { end: MAX_SPEC_BYTES })).catch(unreadable), options);
}

/** What `deploy` and `plan` report for a file that they do not upload: the fields that it shares with their results. */
export function rejection(stack: string, { errors, warnings }: CheckedFile): Rejection {
  const reason = `The spec has ${pluralize("error", errors.length, true)}, so it was not uploaded.`;
  return { version: 1, stack, status: "REJECTED", code: "InvalidSpec", reason, changes: NO_CHANGES, errors, warnings };
}

export function reportInvalid(
  stack: string,
  checked: CheckedFile,
  { json, markdown }: JsonOption & { markdown?: boolean },
): void {
  const rejected = rejection(stack, checked);
  const findings = findingLines(checked.file, checked);
  if (json) printJson(rejected);
  else if (markdown) print(...joinBlocks([`### REJECTED: ${code(stack)}`], [rejected.reason], codeBlock(findings)));
  else print(`REJECTED ${stack}: ${rejected.reason}`, ...findings);
  exitWith(false);
}
