import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import pluralize from "pluralize";
import { type DeploymentRecord, NO_CHANGES } from "../shared/contract/record.ts";
import { messageOf } from "../shared/errors.ts";
import { readSpec } from "../shared/kinds/registry/schemas.ts";
import { MAX_SPEC_BYTES, tooLarge } from "../shared/spec/limits.ts";
import { UsageError } from "./exit.ts";
import type { Findings } from "./findings.ts";

type Rejection = Pick<DeploymentRecord, "version" | "stack" | "code" | "reason" | "changes"> &
  Findings & { status: "REJECTED" };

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

/** What `deploy` and `plan` report for a file that they do not upload: the fields that it shares with their results. */
export function rejection(stack: string, { errors, warnings }: CheckedFile): Rejection {
  const reason = `The spec has ${pluralize("error", errors.length, true)}, so it was not uploaded.`;
  return { version: 1, stack, status: "REJECTED", code: "InvalidSpec", reason, changes: NO_CHANGES, errors, warnings };
}
