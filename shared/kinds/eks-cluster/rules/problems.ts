import { isUnknown } from "../../../spec/unknown.ts";
import type { Path, Problem } from "../../kind.ts";
import { given } from "../layout.ts";

/** Whether the text is final: it holds no reference, and no value that a preview lacks. */
export function isSettled(text: string | undefined): text is string {
  return text !== undefined && !text.includes("${") && !isUnknown(text);
}

export function when(condition: unknown, path: Path, message: string): Problem[] {
  return condition ? [{ path, message }] : [];
}

export function warnWhen(condition: unknown, path: Path, message: string): Problem[] {
  return condition ? [{ path, message, warning: true }] : [];
}

/** One problem for each of `fields` that is set, if the condition holds. */
export function forbid<Fields extends object>(
  condition: unknown,
  object: Fields,
  fields: readonly (keyof Fields & string)[],
  reason: string,
): Problem[] {
  return given(object, fields).flatMap((field) => when(condition, [field], `${field} ${reason}`));
}

/** One problem for each of `others` that is set beside `field`. */
export function exclusive<Fields extends object>(
  object: Fields,
  field: keyof Fields & string,
  others: readonly (keyof Fields & string)[],
): Problem[] {
  return forbid(object[field] !== undefined, object, others, `cannot be set together with ${field}.`);
}

export function under(path: Path, problems: Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] }));
}
