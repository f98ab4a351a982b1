import { isEqual } from "es-toolkit/predicate";
import { type Properties, revealed } from "../pulumi/provider.ts";
import type { TfObject } from "../terraform/protocol.ts";
import { ignoringChanges } from "./property-path.ts";
import type { ObjectShape } from "./shape.ts";
import { toPulumi, toTerraform } from "./values.ts";

/**
 * Takes the changes at these paths out of a finished plan, as Pulumi's bridge does. The provider has seen them by
 * then, so it can refuse a change that would have been ignored.
 */
export function withoutIgnored(shape: ObjectShape, planned: TfObject, prior: TfObject, paths: string[]): TfObject {
  if (paths.length === 0) return planned;
  const plain = (state: TfObject): Properties => revealed(toPulumi(shape, state)) as Properties;
  const wanted = plain(planned);
  const kept = ignoringChanges(wanted, plain(prior), paths);
  const translated = toTerraform(shape, kept).value;
  const restored = shape.fields.filter(({ property }) => !isEqual(kept[property], wanted[property]));
  return { ...planned, ...Object.fromEntries(restored.map(({ name }) => [name, translated[name] ?? null])) };
}
