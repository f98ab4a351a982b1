import { isPlainObject, mapValues } from "es-toolkit";

/** The query protocol wraps every item of a list in `member`. */
export function withMembers(value: unknown): unknown {
  if (Array.isArray(value)) return { member: value.map(withMembers) };
  return isPlainObject(value) ? mapValues(value, withMembers) : value;
}
