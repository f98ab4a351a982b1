import { pickBy, union } from "es-toolkit";
import type { Trigger } from "../../shared/contract/record.ts";
import { digest } from "../../shared/digest.ts";
import { usesAt } from "../../shared/spec/bind.ts";
import { placeOfImage, tagOf } from "../../shared/spec/digests.ts";
import type { External } from "../../shared/spec/kind-schema.ts";
import type { Binding } from "../../shared/spec/spec.ts";
import { clipped } from "../../shared/spec/wording.ts";
import { externalKey, type Resolutions, restorable, typeOfExternal } from "../../shared/store/release.ts";

/** Which images and parameter values a deployment takes from an earlier one, in place of today's. */

type Externals = Resolutions["externals"];

const markOf = ([key, value]: [string, string]): string => digest([key, value], 16);

/** The marks of the values in `left` that `kept` does not have. */
function marksOf(left: Externals, kept: Externals): string[] {
  return Object.entries(restorable(left))
    .filter(([key, value]) => key in kept && kept[key] !== value)
    .map(markOf);
}

/** What the head holds back once a person has rolled back from these releases to `restored`. */
export function heldBackAfterRollback(before: string[], left: Externals[], restored: Externals): string[] {
  const wanted = Object.entries(restored).map(markOf);
  return union(
    before,
    left.flatMap((externals) => marksOf(externals, restored)),
  ).filter((mark) => !wanted.includes(mark));
}

/** Keeps the running value wherever today's is one that was rolled back. A mark is dropped once its tag has moved on. */
export function holdBack(
  resolved: Externals,
  running: Externals,
  marks: string[],
): { externals: Externals; heldBack: string[]; notes: string[] } {
  const held = Object.entries(resolved).filter((entry) => marks.includes(markOf(entry)) && entry[0] in running);
  return {
    externals: { ...resolved, ...pickBy(running, (_, key) => held.some(([other]) => other === key)) } as Externals,
    heldBack: held.map(markOf),
    notes: held.map(
      ([key]) => `The ${key} stays as it ran, since its present value was rolled back; a newer one deploys.`,
    ),
  };
}

/**
 * The images whose tag is not looked up: those that the file's `digests` name, and those whose name has a kept value.
 * The second kind stays as it runs, until a push of that very tag is deployed.
 */
export function imagePins(
  externals: External[],
  binding: Binding,
  { type, subject }: Trigger,
  running: Externals,
): { pinned: Externals; notes: string[] } {
  const pinned: Externals = {};
  const unused = new Set(Object.keys(binding.digests));
  for (const { id, path } of externals.filter((external) => external.type === "image")) {
    const key = externalKey("image", id);
    const [tag, digest] = binding.digests[placeOfImage(path)]?.split("@") ?? [];
    const isKept = usesAt(binding, path).some(({ name }) => binding.variables[name]?.from === "kept");
    const isPushed = type === "imagePush" && [id, `${id}:latest`].some((name) => name.endsWith(`/${subject}`));
    if (digest && tag === tagOf(id)) {
      pinned[key] = `${id}@${digest}`;
      unused.delete(placeOfImage(path));
    } else if (isKept && !isPushed && running[key]) pinned[key] ??= running[key];
  }
  const places = [...unused].slice(0, 5).map(clipped).join(", ");
  return { pinned, notes: places ? [`"digests" did not pin ${places}, where no image has that tag.`] : [] };
}

const BLAMED: Partial<Record<Trigger["type"], string>> = { imagePush: "image", parameterChange: "parameter" };

/** For a deployment of the last good spec: the new values that are to blame if it fails. */
export function suspectsOf({ type }: Trigger, externals: Externals, running: Externals): string[] {
  const isAutomatic = type !== "upload" && type !== "request";
  return marksOf(
    isAutomatic ? (pickBy(externals, (_, key) => typeOfExternal(key) === BLAMED[type]) as Externals) : externals,
    running,
  );
}
