import { LandfallError } from "../../errors.ts";
import { importedValues, withImports } from "../../spec/resolve.ts";
import type { ReadResult, Spec } from "../../spec/spec.ts";
import type { Release } from "../../store/release.ts";
import { readSpec } from "./schemas.ts";

/** Reads a release's spec as its deployment did, with the values that it had. */
export function readReleased(stack: string, { source, values = {} }: Release): ReadResult & { valid: true } {
  const read = readSpec(new TextEncoder().encode(source), { stored: true, stack, kept: values });
  if (!read.valid) throw new LandfallError("InvalidSpec", `The stored spec is not valid: ${read.errors[0]?.message}`);
  return read;
}

/** The same with its imports filled in, which is what the engine applies. */
export function releasedSpec(stack: string, release: Release): Spec {
  const { spec } = readReleased(stack, release);
  if (spec.state === "absent") return { ...spec, resources: {}, outputs: {} };
  return withImports(spec, importedValues(release.resolutions.imports)).spec;
}
