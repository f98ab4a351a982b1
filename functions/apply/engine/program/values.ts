import * as pulumi from "@pulumi/pulumi";
import { isPlainObject, mapValues } from "es-toolkit";
import type { Inputs } from "../../../../shared/kinds/resource-type.ts";
import { isUnknown, UNKNOWN } from "../../../../shared/spec/unknown.ts";
import { serialised } from "../sdk/unsupported.ts";

/** Between Pulumi's Outputs and the plain data that kinds work with. */

export function leavesOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  return isPlainObject(value) ? Object.values(value).flatMap(leavesOf) : [value];
}

/** Text that is only partly known is unknown as a whole. */
export function markUnknowns(value: unknown): unknown {
  if (isUnknown(value)) return UNKNOWN;
  if (Array.isArray(value)) return value.map(markUnknowns);
  return isPlainObject(value) ? mapValues(value, markUnknowns) : value;
}

/** Waits for every Output inside. What a preview cannot know comes back as `UNKNOWN`. */
export async function awaitValues<Value>(value: pulumi.Input<Value>): Promise<Value> {
  const { plain, holdsSecret } = await serialised(value);
  if (holdsSecret) {
    throw new Error("A kind put a secret among its attributes or checks, which are stored in clear.");
  }
  return plain as Value;
}

/** A value that a referenced resource gave, with the Output that it came from. */
export interface Origin {
  text: string;
  output: pulumi.Output<unknown>;
}

export async function originsOf(attributes: Inputs): Promise<Origin[]> {
  const outputs = leavesOf(attributes).filter((leaf) => pulumi.Output.isInstance(leaf));
  const origins = await Promise.all(
    outputs.map(async (output) =>
      leavesOf(await awaitValues(output)).flatMap((text) =>
        typeof text === "string" && text ? [{ text, output }] : [],
      ),
    ),
  );
  return origins.flat().filter(({ text }) => !isUnknown(text));
}

/**
 * Ties each input to the resources whose values it holds. When a resource is replaced by deleting first, the engine
 * uses these ties to find what must be deleted ahead of it.
 */
export function withOrigins(inputs: Inputs, origins: readonly Origin[]): Inputs {
  return mapValues(inputs, (value) => {
    const leaves = new Set(leavesOf(value));
    const sources = origins.filter(({ text }) => leaves.has(text)).map(({ output }) => output);
    return sources.length === 0 ? value : pulumi.all([value, ...sources]).apply(([own]) => own);
  });
}
