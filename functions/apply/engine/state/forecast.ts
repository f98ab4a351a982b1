import type { StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { resourceNameOf } from "../../../../shared/kinds/names.ts";
import type { Fated, Refusal, ResourceTypes } from "../../../../shared/kinds/resource-type.ts";
import type { Spec } from "../../../../shared/spec/spec.ts";
import { isUnknown } from "../../../../shared/spec/unknown.ts";
import { type Entry, isLive, isManaged, logicalNameOf } from "../../../../shared/store/checkpoint.ts";
import type { InventoryItem } from "../../../../shared/store/release.ts";

/** What a preview says will become of each resource in the state. */

export type Forecast = Entry & Fated & { resource: string };

interface Known {
  spec: Pick<Spec, "resources">;
  types: ResourceTypes;
  /** What the last good deployment consisted of. */
  inventory: readonly InventoryItem[];
}

/** A preview cannot know the outputs of what will change, and takes whatever is made from them for changed too. */
function isCertain({ keys = [], new: wanted }: StepEventMetadata): boolean {
  return keys.some((key) => !isUnknown(JSON.stringify(wanted?.inputs[key] ?? null)));
}

/**
 * The replacements that will really happen: those that a known value forces, and those that follow from a resource
 * which is new or is itself replaced. One that is only updated, or made again, may well keep its outputs.
 */
function realReplacements(
  byResource: ReadonlyMap<string, StepEventMetadata[]>,
  { spec, types, inventory }: Known,
): Set<string> {
  const real = new Set<string>();
  const moving = new Set<string>();
  const isGuarded = ({ type }: StepEventMetadata): boolean => !types[type]?.routine;
  const isAdded = (step: StepEventMetadata): boolean =>
    step.op === "create" && isGuarded(step) && !inventory.some(({ urn }) => urn === step.urn);
  // The spec lists each resource after those that it refers to.
  for (const [name, { references }] of Object.entries(spec.resources)) {
    const own = byResource.get(name) ?? [];
    const replacements = own.filter(({ op }) => op === "create-replacement");
    const isForced = replacements.some((step) => isGuarded(step) && isCertain(step));
    const follows = isForced || references.some((reference) => moving.has(reference.name));
    const replaced = replacements.filter((step) => follows || isCertain(step));
    for (const { urn } of replaced) real.add(urn);
    const grows = own.some(isAdded) && !own.some(({ op }) => op === "update");
    if (grows || replaced.some(isGuarded)) moving.add(name);
  }
  return real;
}

export function forecast(seen: readonly StepEventMetadata[], entries: readonly Entry[], known: Known): Forecast[] {
  const states = [...entries, ...seen.flatMap((step) => step.new ?? [])];
  const parents = new Map(states.map(({ urn, parent }) => [urn, parent]));
  const resourceOf = ({ urn }: { urn: string }): string => resourceNameOf({ urn, parent: parents.get(urn) }, parents);
  const steps = seen.filter((step) => isManaged(step.new ?? step.old ?? step));
  const replaced = realReplacements(Map.groupBy(steps, resourceOf), known);
  const byUrn = Map.groupBy(steps, ({ urn }) => urn);

  const fateOf = ({ urn, id }: Entry): Fated["fate"] => {
    const ops = (byUrn.get(urn) ?? []).filter((step) => step.old?.id === id).map(({ op }): string => op);
    if (!replaced.has(urn)) return ops.includes("delete") ? "deleted" : "stays";
    const deletion = ops.indexOf("delete-replaced");
    return deletion >= 0 && deletion < ops.indexOf("create-replacement") ? "deletedFirst" : "replaced";
  };
  return entries
    .filter((entry) => isManaged(entry) && isLive(entry))
    .map((entry) => ({ ...entry, id: entry.id ?? "", resource: resourceOf(entry), fate: fateOf(entry) }));
}

/** What AWS would refuse, each with its way out. */
export function obstaclesIn(stack: readonly Forecast[], types: ResourceTypes): Refusal[] {
  return stack.flatMap((doomed) => {
    const found = doomed.fate === "stays" ? undefined : types[doomed.type]?.obstacle?.(doomed, stack);
    const verb = doomed.fate === "deleted" ? "deleted" : "replaced";
    return found ? [{ ...found, reason: `${logicalNameOf(doomed.urn)} cannot be ${verb}: ${found.reason}` }] : [];
  });
}

/**
 * What stays but takes no traffic any more, as a target group whose listener moves. A preview may not know the outputs
 * of what is updated, so only what the deployment leaves as it is can be judged.
 */
export function cutOff(
  stack: readonly Forecast[],
  steps: readonly StepEventMetadata[],
  types: ResourceTypes,
): Forecast[] {
  const wanted = steps.flatMap((step) => step.new ?? []);
  const hidesOutputs = ({ urn }: Forecast): boolean =>
    steps.some((step) => step.urn === urn && step.op !== "same") &&
    isUnknown(JSON.stringify(wanted.map(({ inputs }) => inputs)));
  return stack.filter((entry) => {
    const serves = entry.fate === "stays" ? types[entry.type]?.serves : undefined;
    return serves?.(entry, stack) && !serves(entry, wanted) && !hidesOutputs(entry);
  });
}
