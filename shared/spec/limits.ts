import type { SpecError } from "./spec.ts";

export const MAX_SPEC_BYTES = 1024 * 1024;
export const MAX_RESOURCES = 1000;
export const MAX_VARIABLES = 500;
export const MAX_ENVIRONMENTS = 50;
export const MAX_NAME_LENGTH = 64;
export const MAX_DEPTH = 40;
/** Scalars, lists and maps. An alias counts as all that it stands for. */
export const MAX_VALUES = 100_000;
/** Characters of text once aliases are expanded. */
export const MAX_TEXT = 4 * MAX_SPEC_BYTES;
/** Errors listed for one spec. The rest are counted. */
export const MAX_ERRORS = 100;

export function tooLarge(size: number): SpecError {
  const message = `The file has ${size} bytes, and a spec may have ${MAX_SPEC_BYTES} (1 MiB). Split it into several stacks.`;
  return { line: 1, column: 1, path: "", message };
}
