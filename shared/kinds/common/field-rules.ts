import type { Path, Problem } from "../../spec/kind-schema.ts";
import { reject } from "./problems.ts";

/** Those of `fields` that are set. */
export function given<Fields extends object, Field extends keyof Fields>(
  object: Fields,
  fields: readonly Field[],
): Field[] {
  return fields.filter((field) => object[field] !== undefined);
}

/** If the condition holds, one problem for each of `fields` that is set. The reason follows the field's name. */
export function forbid<Fields extends object>(
  condition: unknown,
  object: Fields,
  fields: readonly (keyof Fields & string)[],
  reason: string,
): Problem[] {
  return given(object, fields).flatMap((field) => reject(condition, [field], `${field} ${reason}`));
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
