import type { SpecError } from "../shared/spec/spec.ts";
import { oneLine } from "./output.ts";

export interface Findings {
  errors: SpecError[];
  warnings?: SpecError[];
}

/** In the form that editors and CI systems link to the line. */
export function findingLines(file: string, { errors, warnings = [] }: Findings): string[] {
  const format = ({ line, column, path, message }: SpecError, label: string): string =>
    oneLine(`${file}:${line}:${column}: ${label}${message}${path && ` (${path})`}`);
  return [...errors.map((error) => format(error, "")), ...warnings.map((warning) => format(warning, "warning: "))];
}
