// The inputs that a Read reports, worked out from the outputs as Pulumi's bridge does it.
import { maxBy } from "es-toolkit/array";
import { isEqual } from "es-toolkit/predicate";
import { isProperties, type Properties, SIGNATURE, type Value } from "../pulumi/provider.ts";
import { DEFAULTS } from "./auto-name.ts";
import { isInput, type ObjectShape, type Shape } from "./shape.ts";

/** After a refresh: the inputs that the program gave, with the values that they have now. */
export function refreshedInputs(inputs: Properties, outputs: Properties): Properties {
  const refreshed: Properties = {};
  for (const [key, input] of Object.entries(inputs)) {
    const value = key === DEFAULTS ? input : refresh(input, outputs[key]);
    if (value !== undefined) refreshed[key] = value;
  }
  return refreshed;
}

function refresh(input: Value, output: Value | undefined): Value | undefined {
  if (Array.isArray(input) && Array.isArray(output)) {
    // A set comes back in any order, so an item that is unchanged keeps the fullest input that fits it.
    return output.map((item) => {
      const unchanged = input.filter((given) => isEqual(refresh(given, item), given));
      return maxBy(unchanged, (given) => JSON.stringify(given).length) ?? item;
    });
  }
  if (isProperties(input) && isProperties(output) && !(SIGNATURE in output)) return refreshedInputs(input, output);
  return output;
}

/** After an import: every output that could have been an input, and that says something. */
export function importedInputs(shape: ObjectShape, outputs: Properties): Properties {
  const { id: _id, tagsAll: _tagsAll, ...inputs } = settable(shape, outputs) as Properties;
  return { ...inputs, [DEFAULTS]: [] };
}

function settable(shape: Shape, value: Value): Value {
  if ("item" in shape && shape.single) return settable(shape.item, value);
  if ("item" in shape && Array.isArray(value)) return value.map((item) => settable(shape.item, item));
  if (shape.kind !== "object" || !isProperties(value) || SIGNATURE in value) return value;
  const inputs: Properties = {};
  for (const field of shape.fields.filter(isInput)) {
    const input = settable(field.shape, value[field.property] ?? null);
    const blank = !input || (typeof input === "object" && Object.keys(input).length === 0);
    if (input !== null && (field.required || !blank)) inputs[field.property] = input;
  }
  return inputs;
}
