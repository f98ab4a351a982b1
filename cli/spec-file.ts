import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { messageOf } from "../shared/errors.ts";
import { MAX_SPEC_BYTES, tooLarge } from "../shared/spec/limits.ts";
import { readSpec } from "../shared/spec/read.ts";
import type { SpecError } from "../shared/spec/spec.ts";
import { UsageError } from "./exit.ts";
import { oneLine } from "./output.ts";

export interface Findings {
  errors: SpecError[];
  warnings?: SpecError[];
}

export interface CheckedFile extends Findings {
  file: string;
  valid: boolean;
  bytes: Uint8Array;
}

export async function checkFile(file: string): Promise<CheckedFile> {
  try {
    const { size } = await stat(file);
    if (size > MAX_SPEC_BYTES)
      return { file, valid: false, errors: [tooLarge(size)], warnings: [], bytes: new Uint8Array() };
    // A pipe has no size, so the read stops one byte past the limit.
    const bytes = await buffer(createReadStream(file, { end: MAX_SPEC_BYTES }));
    const result = readSpec(bytes);
    return { file, valid: result.valid, errors: result.valid ? [] : result.errors, warnings: result.warnings, bytes };
  } catch (error) {
    const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw new UsageError(`Cannot read ${file}: ${cause ?? messageOf(error)}.`);
  }
}

/** In the form that editors and CI systems link to the line. */
export function findingLines(file: string, { errors, warnings = [] }: Findings): string[] {
  const format = ({ line, column, path, message }: SpecError, label: string): string =>
    oneLine(`${file}:${line}:${column}: ${label}${message}${path && ` (${path})`}`);
  return [...errors.map((error) => format(error, "")), ...warnings.map((warning) => format(warning, "warning: "))];
}
