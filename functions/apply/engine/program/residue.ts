import * as pulumi from "@pulumi/pulumi";
import { partition } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { messageOf } from "../../../../shared/errors.ts";
import { residueOf } from "../../../../shared/kinds/defaults.ts";
import { DEFAULTS } from "../../../../shared/kinds/registry/defaults.ts";
import type { Inputs } from "../../../../shared/kinds/resource-type.ts";
import type { Scope } from "../../../../shared/kinds/scope.ts";
import type { ProgramContext } from "./context.ts";
import type { Declared } from "./conventions.ts";

/** A copy with `value` at the path. A deep copy would break the Outputs inside. */
function withValue(within: unknown, [step, ...rest]: string[], value: unknown): unknown {
  if (step === undefined) return value;
  const copy = Array.isArray(within) ? [...within] : { ...(within as Inputs | undefined) };
  return Object.assign(copy, { [step]: withValue(get(within, [step]), rest, value) });
}

/** Returns a stored resource to the default of each input that it no longer has, or says why that cannot be. */
export function withoutResidue(
  { token, logicalName }: Declared,
  inputs: Inputs,
  scope: Scope,
  context: ProgramContext,
): Inputs {
  const prior = scope.prior(token, { logicalName });
  const defaults = prior && DEFAULTS[token]?.(inputs as never, scope);
  if (!defaults) return inputs;
  const { field = "name" } = context.types[token]?.naming ?? {};

  const residue = residueOf(defaults, inputs, prior);
  const [inPlace, others] = partition(residue, ({ undo, lasts }) => !undo && !lasts);
  const result = inPlace.reduce((all, { path, value }) => withValue(all, path.split("."), value) as Inputs, inputs);
  if (others.length === 0) return result;

  // A preview must not wait for the other inputs: one that it cannot know would make the name unknown too.
  const undoes = pulumi.runtime.isDryRun() ? [] : others.flatMap(({ undo }) => undo ?? []);
  const awaited = undoes.length > 0 ? result : { [field]: result[field] };
  // This waits for the checks of the name, and the provider for this. Under a new name, nothing is left to undo.
  const name = pulumi.output(awaited).apply(async (wanted) => {
    if (wanted[field] !== prior.outputs[field]) return wanted[field];
    for (const { path, lasts } of others) {
      if (lasts) scope.note(`${logicalName} keeps its earlier ${path}, which the spec leaves out: ${lasts}.`);
    }
    try {
      for (const undo of undoes) await undo(wanted, scope.aws);
    } catch (error) {
      context.onError(error);
      throw new pulumi.RunError(messageOf(error));
    }
    return wanted[field];
  });
  return { ...result, [field]: name };
}
