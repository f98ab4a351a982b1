import { uniq } from "es-toolkit";
import { LandfallError } from "../../../../shared/errors.ts";
import type { ResourceTypes } from "../../../../shared/kinds/resource-type.ts";
import { type Entry, logicalNameOf } from "../../../../shared/store/checkpoint.ts";
import type { Use } from "../../../../shared/store/release.ts";

/** Which resources other stacks use. It goes by the values that they were given, since outputs can be pointed elsewhere. */

/** The outputs by which a resource is known. */
const HANDLES = ["arn", "name", "dnsName", "endpoint"];

/** A handle at least this long is no accident inside a longer text, such as a URL. */
const DISTINCTIVE = 16;

function textsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(textsIn);
  return typeof value === "string" ? [value] : [];
}

function usesOfEntry({ id, outputs = {} }: Entry, uses: readonly Use[]): Use[] {
  const handles = textsIn([id, ...HANDLES.map((name) => outputs[name])]).filter(Boolean);
  const names = (text: string): boolean =>
    handles.some((handle) => (handle.length < DISTINCTIVE ? text === handle : text.includes(handle)));
  return uses.filter(({ value }) => textsIn(value).some(names));
}

/** Why these entries cannot go, if other stacks use any of them. A revision that outlives its replacement can. */
export function stillUsed(doomed: readonly Entry[], uses: readonly Use[] = [], types: ResourceTypes): string[] {
  const reasons = doomed.flatMap((entry) => {
    const users = types[entry.type]?.retained ? [] : usesOfEntry(entry, uses);
    const list = uniq(users.map(({ stack, output }) => `${stack} (output ${output})`)).join(", ");
    return list ? [`${logicalNameOf(entry.urn)} is used by ${list}`] : [];
  });
  if (reasons.length === 0) return [];
  const way = "Add what takes its place beside it, move those stacks to that, and then remove it";
  return [`The spec would take away what other stacks use: ${reasons.join("; ")}. ${way}`];
}

export function refuseIfUsed(doomed: readonly Entry[], uses: readonly Use[] | undefined, types: ResourceTypes): void {
  const [reason] = stillUsed(doomed, uses, types);
  if (reason) throw new LandfallError("StackImported", reason);
}
