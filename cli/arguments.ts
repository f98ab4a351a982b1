import { InvalidArgumentError } from "commander";
import { seconds } from "../shared/spec/duration.ts";
import { NAME_PATTERN } from "../shared/spec/references.ts";

/** Reads the values of flags. */

export function count(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}

export function resourceNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(",").map((name) => name.trim());
  if (names.every((name) => new RegExp(`^${NAME_PATTERN}$`).test(name))) return [...earlier, ...names];
  throw new InvalidArgumentError("It must be the name of a resource in the spec.");
}

export function settings(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = new RegExp(`^(${NAME_PATTERN})=(.*)$`, "s").exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("It must be a variable's name, an equals sign and its value.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} is set twice.`);
  return { ...earlier, [name]: value };
}

export function duration(text: string): number {
  if (/^(\d{1,4}[dhms])+$/.test(text)) return seconds(text);
  throw new InvalidArgumentError("It must be a duration with a unit, such as 90s, 2h or 3d.");
}
