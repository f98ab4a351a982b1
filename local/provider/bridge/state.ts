// Pulumi's stored outputs are the only copy of Terraform's state, so a secret in them is never also stored in the clear.
import { isProperties, type Properties, type Resource } from "../pulumi/provider.ts";
import type { Instance, TfObject } from "../terraform/protocol.ts";
import type { ObjectShape } from "./shape.ts";
import { toPulumi, toTerraform } from "./values.ts";

/** The output that holds the provider's private bytes, which are JSON. */
const META = "__meta";

/** Where the provider's SDK keeps a resource's timeouts, in nanoseconds, in its private bytes. */
const TIMEOUTS = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

export function toInstance(shape: ObjectShape, { id, outputs }: Resource): Instance {
  const { value: state } = toTerraform(shape, outputs);
  if ("id" in state) state.id ??= id;
  return { state, private: Buffer.from(String(outputs[META] ?? "")) };
}

/** `source` has the assets and archives of which Terraform only knows the file names. */
export function toResource(shape: ObjectShape, instance: Instance, source: Properties): Resource {
  const { timeouts: _timeouts, ...outputs } = toPulumi(shape, instance.state);
  for (const { file, property } of shape.fields) {
    if (file && isProperties(source[property])) outputs[property] = source[property];
  }
  if (instance.private.length > 0) outputs[META] = instance.private.toString();
  // Some newer Terraform types have no id, and Pulumi needs one.
  return { id: String(instance.state.id ?? instance.state.arn ?? "missing ID"), outputs };
}

/** Passes on the program's `customTimeouts`, to a type that has such a timeout. */
export function withTimeout(shape: ObjectShape, config: TfObject, operation: string, seconds: number): TfObject {
  const timeouts = shape.fields.find(({ name }) => name === "timeouts")?.shape;
  if (seconds === 0 || timeouts?.kind !== "object") return config;
  const values = timeouts.fields.map(({ name }) => [name, name === operation ? `${seconds}s` : null]);
  return { ...config, timeouts: Object.fromEntries(values) };
}

/** A delete has no configuration, so its timeout travels with the state. */
export function withDeleteTimeout(shape: ObjectShape, instance: Instance, seconds: number): Instance {
  if (seconds === 0) return instance;
  const meta = JSON.parse(instance.private.toString() || "null") as Record<string, object> | null;
  const timeouts = meta?.[TIMEOUTS] && { [TIMEOUTS]: { ...meta[TIMEOUTS], delete: seconds * 1e9 } };
  return {
    state: withTimeout(shape, instance.state, "delete", seconds),
    private: timeouts ? Buffer.from(JSON.stringify({ ...meta, ...timeouts })) : instance.private,
  };
}
