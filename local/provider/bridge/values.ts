// Values in both directions between Pulumi's names and shapes and Terraform's.
import { mapValues } from "es-toolkit/object";
import { type Failure, isProperties, type Properties, secret, UNKNOWN, type Value } from "../pulumi/provider.ts";
import { isTfObject, isUnknown, TF_UNKNOWN, type TfObject, type TfPath, type TfValue } from "../terraform/protocol.ts";
import { fileFor } from "./assets.ts";
import { formatPath, type PropertyPath } from "./property-path.ts";
import type { Field, ObjectShape, Shape } from "./shape.ts";

export interface Translated {
  value: TfObject;
  /** Properties that the type does not have, and values of the wrong type. */
  failures: Failure[];
}

export function toTerraform(root: ObjectShape, properties: Properties): Translated {
  const failures: Failure[] = [];
  const refuse = (path: PropertyPath, reason: string): null => {
    failures.push({ property: formatPath(path), reason });
    return null;
  };

  function object({ fields }: ObjectShape, value: Properties, path: PropertyPath): TfObject {
    for (const [key, item] of Object.entries(value)) {
      const known = key.startsWith("__") || fields.some(({ property }) => property === key);
      if (!known && item !== null) refuse([...path, key], "Invalid or unknown key");
    }
    return Object.fromEntries(
      fields.map((each) => [each.name, field(each, value[each.property] ?? null, [...path, each.property])]),
    );
  }

  function field({ name, shape, block, file }: Field, value: Value, path: PropertyPath): TfValue {
    if (value === null) return block && shape.kind !== "object" ? [] : null;
    if (file && isProperties(value)) return fileFor(value);
    // Pulumi also takes an IAM policy as an object.
    if (shape.kind === "string" && name.endsWith("policy") && isProperties(value)) {
      const text = JSON.stringify(value);
      return text.includes(UNKNOWN) ? TF_UNKNOWN : text;
    }
    return convert(shape, value, path);
  }

  function convert(shape: Shape, value: Value, path: PropertyPath): TfValue {
    if (value === null) return null;
    if (value === UNKNOWN) return TF_UNKNOWN;
    switch (shape.kind) {
      case "string":
        return typeof value === "object" ? refuse(path, "Expected a string") : String(value);
      case "number": {
        const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
        return Number.isFinite(number) ? number : refuse(path, "Expected a number");
      }
      case "bool":
        if (value === "true" || value === "false") return value === "true";
        return typeof value === "boolean" ? value : refuse(path, "Expected true or false");
      case "dynamic":
        return refuse(path, "The local AWS provider does not support values of dynamic type");
      case "object":
        return isProperties(value) ? object(shape, value, path) : refuse(path, "Expected an object");
      case "map":
        if (!isProperties(value)) return refuse(path, "Expected a map");
        return Object.fromEntries(
          Object.entries(value)
            .filter(([, item]) => item !== null)
            .map(([key, item]) => [key, convert(shape.item, item, [...path, key])]),
        );
      default:
        if (shape.single) return [convert(shape.item, value, path)];
        if (!Array.isArray(value)) return refuse(path, "Expected a list");
        return value.map((item, index) => convert(shape.item, item, [...path, index]));
    }
  }

  return { value: object(root, properties, []), failures };
}

/** Null attributes are left out, and sensitive ones become secrets. */
export function toPulumi({ fields }: ObjectShape, state: TfObject): Properties {
  const properties: Properties = {};
  for (const { name, property, shape, sensitive } of fields) {
    const value = fromTerraform(shape, state[name] ?? null);
    if (value !== null) properties[property] = sensitive && value !== UNKNOWN ? secret(value) : value;
  }
  return properties;
}

function fromTerraform(shape: Shape, value: TfValue): Value {
  if (isUnknown(value)) return UNKNOWN;
  if (value === null) return null;
  if (shape.kind === "object") return toPulumi(shape, value as TfObject);
  // A number that fits neither an integer nor a double arrives as text.
  if (!("item" in shape)) return shape.kind === "number" ? Number(value) : (value as Value);
  if (isTfObject(value)) return mapValues(value, (item) => fromTerraform(shape.item, item));
  const items = (value as TfValue[]).map((item) => fromTerraform(shape.item, item));
  return shape.single ? (items[0] ?? null) : items;
}

/** Pulumi's path to a Terraform attribute. It ends at a set, whose items have no address. */
export function toPropertyPath(shape: Shape, [step, ...rest]: TfPath): PropertyPath {
  if (step === undefined) return [];
  if (shape.kind === "object") {
    const field = shape.fields.find(({ name }) => name === step);
    return field ? [field.property, ...toPropertyPath(field.shape, rest)] : [];
  }
  if (!("item" in shape)) return [];
  if (shape.single) return toPropertyPath(shape.item, rest);
  return shape.kind === "set" ? [] : [step, ...toPropertyPath(shape.item, rest)];
}
