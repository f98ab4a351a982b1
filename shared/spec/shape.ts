import { memoize, uniq } from "es-toolkit";
import * as z from "zod";
import type { Attribute } from "./kind-schema.ts";
import { anyOf } from "./wording.ts";

export type Schema = z.core.$ZodType;
export type Definition = z.core.$ZodTypes["_zod"]["def"];
export type ValueType = Attribute["type"];

export const TYPE_NAMES: Record<ValueType, string> = {
  string: "text",
  number: "a number",
  boolean: "true or false",
  list: "a list",
  object: "a map",
};

/** A schema without its wrappers. */
export interface Shape {
  /** The alternatives, none of them a union. There is one unless the schema is a union. */
  branches: Schema[];
  optional: boolean;
  nullable: boolean;
  fallback?: { value: unknown };
}

export function definitionOf(schema: Schema): Definition {
  return (schema as z.core.$ZodTypes)._zod.def;
}

export const shapeOf: (schema: Schema) => Shape = memoize((schema: Schema): Shape => {
  const def = definitionOf(schema);
  switch (def.type) {
    case "optional":
      return { ...shapeOf(def.innerType), optional: true };
    case "nonoptional":
      return { ...shapeOf(def.innerType), optional: false };
    case "nullable":
      return { ...shapeOf(def.innerType), nullable: true };
    case "default":
    case "prefault":
      return { ...shapeOf(def.innerType), optional: true, fallback: { value: def.defaultValue } };
    case "readonly":
      return shapeOf(def.innerType);
    case "lazy":
      return shapeOf(def.getter());
    case "null":
      return { branches: [], optional: false, nullable: true };
    case "union": {
      const options = def.options.map(shapeOf);
      return {
        branches: options.flatMap((option) => option.branches),
        optional: options.some((option) => option.optional),
        nullable: options.some((option) => option.nullable),
      };
    }
    default:
      return { branches: [schema], optional: false, nullable: def.type === "unknown" };
  }
});

/** Whether a field may be written as null. AWS's own JSON does that for one that is not set. */
export function takesNull({ nullable, optional, fallback }: Shape): boolean {
  return nullable || (optional && !fallback);
}

/** The values of an enum or a literal. */
export function choicesOf(branch: Schema): unknown[] | undefined {
  return branch._zod.values && [...branch._zod.values];
}

export function typeOf(branch: Schema): ValueType | "any" {
  const { type } = definitionOf(branch);
  switch (type) {
    case "string":
    case "number":
    case "boolean":
    case "object":
      return type;
    case "template_literal":
      return "string";
    case "enum":
    case "literal":
      return typeof choicesOf(branch)?.[0] as ValueType;
    case "record":
      return "object";
    case "array":
      return "list";
    case "unknown":
      return "any";
    default:
      throw new Error(`A kind's schema cannot use zod's ${type} type.`);
  }
}

/** Whether a reference to a value of `type` can stand for `branch`. Numbers and booleans can become text. */
export function admits(branch: Schema, type: ValueType): boolean {
  const wanted = typeOf(branch);
  return wanted === "any" || wanted === type || (wanted === "string" && type !== "list" && type !== "object");
}

/** Completes the sentence "It must be …". */
export function expectation({ branches, nullable }: Shape): string {
  const names = branches.flatMap((branch) => {
    const type = typeOf(branch);
    return choicesOf(branch)?.map(String) ?? (type === "any" ? "a value" : TYPE_NAMES[type]);
  });
  return anyOf(uniq(nullable ? [...names, "null"] : names));
}

const checksOf = (branch: Schema): z.core.$ZodCheck<unknown>[] =>
  (definitionOf(branch).checks ?? []) as z.core.$ZodCheck<unknown>[];

/** A list's or a map's own checks, without those of its members. */
export const ownChecks: (branch: Schema) => Schema | undefined = memoize((branch: Schema) =>
  checksOf(branch).length > 0 ? z.unknown().check(...checksOf(branch)) : undefined,
);
