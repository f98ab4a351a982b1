import pluralize from "pluralize";
import type { Attribute, Block, NestedBlock, TfType } from "../terraform/protocol.ts";
import { FILES, PLURAL, RENAMED, SINGLE } from "./exceptions.ts";

/** A Terraform type, with what Pulumi calls each part of it. */
export type Shape = { kind: "string" | "number" | "bool" | "dynamic" } | CollectionShape | ObjectShape;

interface CollectionShape {
  kind: "list" | "set" | "map";
  item: Shape;
  /** Pulumi shows the one item in place of the list. */
  single?: boolean;
}

export interface ObjectShape {
  kind: "object";
  fields: Field[];
}

export interface Field extends Omit<Attribute, "type"> {
  /** Pulumi's name for it. */
  property: string;
  shape: Shape;
  /** A list of blocks is empty, never null, when left out. */
  block?: boolean;
  /** Pulumi takes an asset or archive where Terraform takes a file's name. */
  file?: boolean;
}

type Unnamed = Omit<Field, "property">;

export const isInput = (field: Field): boolean => Boolean(field.required || field.optional);

/** `path` starts with the Terraform type, and is the key in the tables of exceptions. */
export function shapeOf(block: Block, path: string): ObjectShape {
  const attributes = block.attributes.map(({ type, ...attribute }) => ({
    ...attribute,
    shape: typeShape(JSON.parse(type) as TfType, `${path}.${attribute.name}`),
  }));
  const blocks = block.blocks.map((nested) => ({
    name: nested.name,
    optional: true,
    block: true,
    shape: nestedShape(nested, `${path}.${nested.name}`),
  }));
  return named([...attributes, ...blocks], path);
}

function nestedShape({ block, nesting, maxItems }: NestedBlock, path: string): Shape {
  const item = shapeOf(block, path);
  if (nesting === 1) return item;
  const single = SINGLE.has(path) || (maxItems === 1 && !PLURAL.has(path));
  return { kind: nesting === 3 ? "set" : "list", item, single };
}

function typeShape(type: TfType, path: string): Shape {
  if (typeof type === "string") return { kind: type };
  if (type[0] !== "object") return { kind: type[0], item: typeShape(type[1], path), single: SINGLE.has(path) };
  const fields = Object.entries(type[1]).map(([name, inner]) => ({
    name,
    optional: true,
    shape: typeShape(inner, `${path}.${name}`),
  }));
  return named(fields, path);
}

function named(fields: Unnamed[], parent: string): ObjectShape {
  const taken = new Set(fields.map(({ name }) => name));
  return {
    kind: "object",
    fields: fields.map((field) => {
      const path = `${parent}.${field.name}`;
      return { ...field, property: RENAMED[path] ?? propertyName(field, taken), file: FILES.has(path) };
    }),
  };
}

function propertyName({ name, shape }: Unnamed, taken: Set<string>): string {
  const many = (shape.kind === "list" || shape.kind === "set") && !shape.single;
  const plural = many ? pluralize(name) : name;
  return (taken.has(plural) ? name : plural).replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
