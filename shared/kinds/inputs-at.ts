import { isPlainObject } from "es-toolkit";
import type { Inputs } from "./resource-type.ts";

function branch(value: unknown, [key, ...rest]: string[]): unknown {
  // A value that is not known yet has no parts, and is kept whole.
  return key === undefined || !isPlainObject(value) ? value : { [key]: branch(value[key], rest) };
}

/**
 * The inputs at these dotted paths, without their neighbours. A name is made from these alone: if a neighbour that a
 * preview does not know yet came along, the name would be unknown too, and the plan would show a replacement.
 */
export function inputsAt(inputs: Inputs, paths: readonly string[]): Inputs {
  const picked: Inputs = {};
  for (const [root = "", ...rest] of paths.map((path) => path.split("."))) {
    const [earlier, value] = [picked[root], branch(inputs[root], rest)];
    if (value !== undefined) picked[root] = isPlainObject(earlier) ? { ...earlier, ...(value as Inputs) } : value;
  }
  return picked;
}
