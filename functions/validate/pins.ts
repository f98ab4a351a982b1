import { pickBy, union } from "es-toolkit";
import type { Trigger } from "../../shared/contract/record.ts";
import { digest } from "../../shared/digest.ts";
import { type Resolutions, restorable, typeOfExternal } from "../../shared/store/release.ts";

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

const BLAMED: Partial<Record<Trigger["type"], string>> = { imagePush: "image", parameterChange: "parameter" };

/** For a deployment of the last good spec: the new values that are to blame if it fails. */
export function suspectsOf({ type }: Trigger, externals: Externals, running: Externals): string[] {
  const isAutomatic = type !== "upload" && type !== "request";
  return marksOf(
    isAutomatic ? (pickBy(externals, (_, key) => typeOfExternal(key) === BLAMED[type]) as Externals) : externals,
    running,
  );
}
