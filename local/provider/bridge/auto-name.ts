import { createHash } from "node:crypto";
import type { CheckRequest, Properties } from "../pulumi/provider.ts";
import type { Mapping } from "./catalog.ts";
import { AUTO_NAMES, DELETED_FIRST } from "./exceptions.ts";
import { isInput } from "./shape.ts";

/** The input in which Pulumi's bridge lists the inputs that it filled in. */
export const DEFAULTS = "__defaults";

function nameProperty({ type, shape }: Mapping): string | undefined {
  const attribute = AUTO_NAMES[type]?.attribute ?? "name";
  return shape.fields.find((field) => field.name === attribute && isInput(field) && field.shape.kind === "string")
    ?.property;
}

function wasGenerated(inputs: Properties, property: string): boolean {
  const defaults = inputs[DEFAULTS];
  return Array.isArray(defaults) && defaults.includes(property);
}

/** Names an unnamed resource after its name in the program. The engine checks a replacement without old inputs. */
export function withAutoName(mapping: Mapping, { name, inputs, oldInputs, seed }: CheckRequest): Properties {
  const property = nameProperty(mapping);
  if (!property || (inputs[property] ?? inputs[`${property}Prefix`] ?? null) !== null) {
    return { ...inputs, [DEFAULTS]: [] };
  }
  const kept = wasGenerated(oldInputs, property) ? oldInputs[property] : undefined;
  return { ...inputs, [property]: kept ?? generate(mapping, name, inputs, seed), [DEFAULTS]: [property] };
}

function generate({ type }: Mapping, name: string, inputs: Properties, seed: Uint8Array): string {
  const { maxLength = 255, lowerCase = false } = AUTO_NAMES[type] ?? {};
  const suffix = createHash("sha256").update(seed).digest("hex").slice(0, 7);
  const generated = `${lowerCase ? name.toLowerCase() : name}-${suffix}${inputs.fifoQueue || inputs.fifoTopic ? ".fifo" : ""}`;
  if (generated.length > maxLength) {
    throw new Error(`Cannot name the resource after "${name}": ${generated} is longer than ${maxLength} characters.`);
  }
  return generated;
}

/**
 * Pulumi's bridge deletes first whenever the program gives the name, even a name that is changing.
 * A program that wants the replacement created first has to say `deleteBeforeReplace: false`.
 */
export function deletesBeforeReplace(mapping: Mapping, inputs: Properties): boolean {
  const property = nameProperty(mapping);
  return DELETED_FIRST.has(mapping.type) || Boolean(property && inputs[property] && !wasGenerated(inputs, property));
}
