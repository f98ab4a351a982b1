import { omitBy, pick } from "es-toolkit";
import * as z from "zod";
import { definitionOf, type Schema } from "../../shared/spec/shape.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const LIMITS = [
  "minimum",
  "exclusiveMinimum",
  "maximum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
] as const;

/** The outermost description: `.describe()` may come before or after `.optional()`. */
export function descriptionOf(schema: Schema): string | undefined {
  const def = definitionOf(schema);
  return z.globalRegistry.get(schema)?.description ?? ("innerType" in def ? descriptionOf(def.innerType) : undefined);
}

/** A scalar's or a list's own limits, in JSON Schema's words, without those that every whole number has. */
export function limitsOf(branch: Schema): JsonSchema {
  const exported = z.toJSONSchema(branch, { io: "input", unrepresentable: "any" });
  const limits = omitBy(pick(exported, LIMITS), (limit) => Math.abs(Number(limit)) === Number.MAX_SAFE_INTEGER);
  return exported.type === "integer" ? { type: "integer", ...limits } : limits;
}
