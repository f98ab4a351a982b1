import type { Change } from "../pulumi/provider.ts";
import { isTfObject, isUnknown, type TfObject, type TfPath, type TfValue } from "../terraform/protocol.ts";
import { formatPath } from "./property-path.ts";
import { isInput, type ObjectShape, type Shape } from "./shape.ts";
import { toPropertyPath } from "./values.ts";

type Maybe = TfValue | undefined;

interface Difference {
  path: TfPath;
  before: Maybe;
  after: Maybe;
}

/** Most resources are written with an SDK that cannot tell null from empty. */
function isEmpty(shape: Shape, value: Maybe): boolean {
  if (value === null || value === undefined || value === "") return true;
  return "item" in shape && !isUnknown(value) && Object.keys(value).length === 0;
}

function child(value: Maybe, step: string | number): Maybe {
  if (isUnknown(value)) return value;
  return Array.isArray(value) ? value[Number(step)] : isTfObject(value) ? value[step] : undefined;
}

function sameItems(item: Shape, before: TfValue[], after: TfValue[]): boolean {
  const within = (some: TfValue[], all: TfValue[]): boolean => some.every((a) => all.some((b) => same(item, a, b)));
  return within(before, after) && within(after, before);
}

function* differences(shape: Shape, before: Maybe, after: Maybe, path: TfPath): Generator<Difference> {
  if (isEmpty(shape, before) && isEmpty(shape, after)) return;
  if (shape.kind === "object" && isTfObject(before) && isTfObject(after)) {
    for (const { name, shape: inner } of shape.fields) {
      yield* differences(inner, before[name], after[name], [...path, name]);
    }
  } else if (shape.kind === "map" && isTfObject(before) && isTfObject(after)) {
    for (const key of Object.keys({ ...before, ...after })) {
      if (key in before && key in after) yield* differences(shape.item, before[key], after[key], [...path, key]);
      else yield { path: [...path, key], before: before[key], after: after[key] };
    }
  } else if ("item" in shape && Array.isArray(before) && Array.isArray(after)) {
    if (shape.kind === "set" && !shape.single) {
      if (!sameItems(shape.item, before, after)) yield { path, before, after };
      return;
    }
    for (let index = 0; index < Math.max(before.length, after.length); index++) {
      yield* differences(shape.item, before[index], after[index], [...path, index]);
    }
  } else if (before !== after || isUnknown(after)) {
    yield { path, before, after };
  }
}

export function same(shape: Shape, before: Maybe, after: Maybe): boolean {
  return differences(shape, before, after, []).next().done === true;
}

const overlap = (a: TfPath, b: TfPath): boolean => a.every((step, index) => index >= b.length || step === b[index]);
const isZero = (value: Maybe): boolean => !value || (Array.isArray(value) && value.length === 0);

export interface Comparison {
  prior: TfObject;
  planned: TfObject;
  config: TfObject;
  /** The attributes whose change forces a replacement. */
  replace: TfPath[];
}

/** A Terraform plan as Pulumi's detailed diff. */
export function changesIn(shape: ObjectShape, { prior, planned, config, replace }: Comparison): Change[] {
  const inputs = new Set(shape.fields.filter(isInput).map(({ name }) => name));
  const all = [...differences(shape, prior, planned, [])].filter(({ path }) => path[0] !== "timeouts");
  const forces = ({ path }: Difference): boolean => path[0] !== "id" && replace.some((each) => overlap(each, path));

  // A plan that changes anything also recomputes outputs, and rewrites false and 0 as null. Those are not its causes.
  const isEffect = ({ path, before, after }: Difference): boolean =>
    !inputs.has(String(path[0])) ||
    (path[0] === "tags_all" && all.some((other) => other.path[0] === "tags")) ||
    (isUnknown(after) && isZero(path.reduce<Maybe>(child, config))) ||
    (isZero(before) && isZero(after));
  const causes = all.filter((each) => !isEffect(each));
  const hiddenReplacement = causes.some(forces) ? [] : all.filter(forces);

  return (causes.length > 0 ? [...causes, ...hiddenReplacement] : all).map((difference) => ({
    path: formatPath(toPropertyPath(shape, difference.path)),
    kind: kindOf(difference),
    replace: forces(difference),
  }));
}

function kindOf({ before, after }: Difference): Change["kind"] {
  const absent = (value: Maybe): boolean => (value ?? null) === null || (Array.isArray(value) && value.length === 0);
  return absent(before) ? "add" : absent(after) ? "delete" : "update";
}
