import type { Scope } from "../scope.ts";

export interface Sizes {
  min: number;
  max: number;
  /** Left out where it belongs to whatever scales the group. */
  desired?: number;
}

/** The sizes for this pass, from the spec's and the live ones. `desiredField` is what the spec calls the third. */
export async function settleSizes(
  { of, wanted, live, desiredField }: { of: string; wanted: Sizes; live: Partial<Sizes>; desiredField: string },
  scope: Scope,
): Promise<Sizes> {
  const min = await scope.count({ of, field: "minSize", wanted: wanted.min, live: live.min });
  const max = await scope.count({ of, field: "maxSize", wanted: wanted.max, live: live.max });
  // What a rollback keeps of one size can lie outside what it restores of another.
  if (wanted.desired === undefined) return { min, max: Math.max(min, max) };
  const desired = await scope.count({ of, field: desiredField, wanted: wanted.desired, live: live.desired });
  return { min, max: Math.max(min, max, desired), desired: Math.max(min, desired) };
}
