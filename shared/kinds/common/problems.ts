import type { Path, Problem } from "../../spec/kind-schema.ts";
import { isUnknown } from "../../spec/unknown.ts";

/** One problem if `broken`, else none: rules read as a list of these. */
export function reject(broken: unknown, path: Path, message: string): Problem[] {
  return broken ? [{ path, message }] : [];
}

export function warn(doubtful: unknown, path: Path, message: string): Problem[] {
  return doubtful ? [{ path, message, warning: true }] : [];
}

/** As `reject`, for a rule that a stored release may break. */
export function refuseUpload(broken: unknown, path: Path, message: string): Problem[] {
  return broken ? [{ path, message, warning: true, refusesUpload: true }] : [];
}

/** Whether text is final: it holds no reference, and nothing that a preview cannot know. */
export function isLiteral(text: string | undefined): text is string {
  return text !== undefined && !text.includes("${") && !isUnknown(text);
}

/** The positions of the values that an earlier one equals. */
export function repeats(values: readonly (string | number)[]): number[] {
  const seen = new Set<string | number>();
  return values.flatMap((value, index) => {
    const isRepeat = seen.has(value) && !Number.isNaN(value) && !isUnknown(value);
    seen.add(value);
    return isRepeat ? [index] : [];
  });
}

export function nameProblems({ name, namePrefix }: { name?: string; namePrefix?: string }, path: Path = []): Problem[] {
  return reject(
    name !== undefined && namePrefix !== undefined,
    [...path, "namePrefix"],
    "Give name or namePrefix, not both.",
  );
}
