import type { Path, Problem } from "./kind-schema.ts";
import { isUnknown } from "./unknown.ts";

/** A map with this key is no data to Pulumi, but a secret, a resource, or an asset that the engine reads from a file or URL. */
export const SIGNATURE = "4dabf18193072939515e22adb298388d";

/** Pulumi's SDK tells its assets, outputs and resources by such fields. */
const SDK_FIELD = /^__pulumi/;

type Place = { path: Path; text: string; atKey: boolean };

function textsIn(value: unknown, path: Path): Place[] {
  if (typeof value === "string") return [{ path, text: value, atKey: false }];
  if (Array.isArray(value)) return value.flatMap((item, index) => textsIn(item, [...path, index]));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [
    { path: [...path, key], text: key, atKey: true },
    ...textsIn(item, [...path, key]),
  ]);
}

/** The signature counts as a value too, since a list of tags or variables becomes a map. */
const isMarker = ({ text, atKey }: Place): boolean => text === SIGNATURE || (atKey && SDK_FIELD.test(text));

function problemAt({ path, atKey }: Place): Problem & { atKey: boolean } {
  return { path, atKey, message: "Pulumi reserves this text, and would not take it as data. Use another." };
}

/** Where data would pass for one of Pulumi's own kinds of value. */
export function markerProblems(data: unknown): Problem[] {
  return textsIn(data, []).filter(isMarker).map(problemAt);
}

/** As a spec is written, nothing may pass for a value that is not known yet, either: checks would skip it. */
export function writtenMarkerProblems(data: unknown): Problem[] {
  return textsIn(data, [])
    .filter((place) => isMarker(place) || isUnknown(place.text))
    .map((place) => ({ ...problemAt(place), warning: true, refusesUpload: true }));
}
