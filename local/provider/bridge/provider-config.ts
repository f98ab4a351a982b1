import { isEqual } from "es-toolkit/predicate";
import { type Change, type Properties, revealed, UNKNOWN, type Value } from "../pulumi/provider.ts";
import type { ObjectShape } from "./shape.ts";
import { type Translated, toTerraform } from "./values.ts";

/** Inputs of a provider resource that are meant for the engine. */
const ENGINE_KEYS = ["version", "pluginDownloadURL"];

/** The SDK sends every setting that is not a string as JSON text. Text that is not JSON fails as the wrong type. */
function parsed(text: string): Value {
  try {
    return revealed(JSON.parse(text) as Value);
  } catch {
    return text;
  }
}

export function providerConfig(shape: ObjectShape, inputs: Properties): Translated {
  const settings = Object.entries(inputs)
    .filter(([key]) => !ENGINE_KEYS.includes(key))
    .map(([key, value]) => {
      const isText = shape.fields.find(({ property }) => property === key)?.shape.kind === "string";
      return [key, typeof value === "string" && !isText ? parsed(value) : value];
    });
  return toTerraform(shape, Object.fromEntries(settings));
}

/** A new region replaces the provider, and with it every resource. Other settings change in place. */
export function configChanges(before: Properties, after: Properties): Change[] {
  return Object.keys({ ...before, ...after })
    .filter((key) => !key.startsWith("__") && !isEqual(before[key], after[key]))
    .map((key) => ({
      path: key,
      kind: !(key in before) ? "add" : key in after ? "update" : "delete",
      replace: key === "region" && key in before && key in after && after[key] !== UNKNOWN,
    }));
}
