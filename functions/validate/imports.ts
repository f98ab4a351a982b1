import { isEqual, uniq, uniqBy } from "es-toolkit";
import { LandfallError } from "../../shared/errors.ts";
import { type Target, targetOf } from "../../shared/settings.ts";
import { readAttribute } from "../../shared/spec/attributes.ts";
import type { Problem } from "../../shared/spec/kind-schema.ts";
import { MAX_TEXT } from "../../shared/spec/limits.ts";
import { importedValues } from "../../shared/spec/resolve.ts";
import type { Spec } from "../../shared/spec/spec.ts";
import { applied, type Resolutions, type Use } from "../../shared/store/release.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import type { Store } from "../../shared/store/store.ts";
import { subscribersOf, topics } from "../../shared/store/subscriptions.ts";
import { destroyBegun, importsOf } from "../../statemachine/head.ts";
import { isBeingDeployed } from "../common/executions.ts";
import { headOf, readReleasesInUse, usesOf } from "../common/heads.ts";
import type { Services } from "../common/services.ts";

/** The chain of imports that leads from `from` to `stack`, if there is one. */
async function chainTo(stack: string, from: string, store: Store, seen: Set<string>): Promise<string[] | undefined> {
  if (from === stack) return [stack];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const next of importsOf(await headOf(store, from))) {
    const rest = await chainTo(stack, next, store, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

/** An imported stack with its outputs, or why it cannot be imported. */
async function openExporter(
  imported: string,
  stack: string,
  target: Target,
  { settings, store }: Services,
): Promise<{ head: StackHead; outputs: Record<string, unknown> } | string> {
  const prefix = targetOf(settings, imported)?.prefix;
  if (prefix === undefined || (prefix !== target.prefix && !target.importsFrom.includes(prefix))) {
    return `${imported} belongs to another target, and the install's settings do not allow importing from it`;
  }
  const cycle = await chainTo(stack, imported, store, new Set());
  if (cycle) return `imports form a cycle: ${[stack, ...cycle].join(" -> ")}`;
  const head = await headOf(store, imported);
  if (!head.lastGood) return `${imported} has not been deployed successfully, so it has no outputs`;
  if (destroyBegun(head) !== null) return `${imported} is being destroyed`;
  return { head, outputs: (await store.require(head.lastGood.applied, applied)).outputs };
}

/**
 * A deployment protects what other stacks used when it began. So until it has ended, nobody may begin to use anything
 * else of that stack. What the importer's last good version uses is safe to take again.
 */
async function mustWait(importer: StackHead, exporter: StackHead, used: object, services: Services): Promise<boolean> {
  if (!(await isBeingDeployed(services, exporter))) return false;
  const lastGoodOnly = { ...importer, lease: undefined, partlyApplied: [] };
  const releases = await readReleasesInUse(services.store, lastGoodOnly);
  const known = usesOf(releases, exporter.stack);
  const isKnown = ([output, value]: [string, unknown]): boolean => known.some((use) => isEqual(use, { output, value }));
  const importsIt = releases.some(({ imports }) => Object.values(imports).includes(exporter.stack));
  return !importsIt || !Object.entries(used).every(isKnown);
}

/** It adds up sizes and fills in nothing, since a spec can refer to a large output thousands of times. */
export function sizeProblems({ importReferences }: Spec, values: Resolutions["imports"]): Problem[] {
  const sizes = new Map<string, number>();
  let total = 0;
  for (const { name, attribute, path } of importReferences) {
    const key = `${name}.${attribute}`;
    if (!sizes.has(key)) sizes.set(key, JSON.stringify(importedValues(values)({ name, attribute }) ?? null).length);
    total += sizes.get(key) ?? 0;
    if (total > MAX_TEXT)
      return [{ path, message: `the imported values come to more than ${MAX_TEXT} characters in all` }];
  }
  return [];
}

export async function resolveImports(
  spec: Spec,
  importer: StackHead,
  target: Target,
  services: Services,
): Promise<{ values: Resolutions["imports"]; problems: Problem[]; blockedBy: string | undefined }> {
  const values: Resolutions["imports"] = {};
  const problems: Problem[] = [];
  let blockedBy: string | undefined;
  for (const [name, imported] of Object.entries(spec.imports)) {
    const exporter = await openExporter(imported, importer.stack, target, services);
    if (typeof exporter === "string") {
      problems.push({ path: ["imports", name], message: exporter });
      continue;
    }
    const { head, outputs } = exporter;
    const used: Record<string, unknown> = {};
    for (const { attribute, path } of spec.importReferences.filter((reference) => reference.name === name)) {
      const [output = ""] = attribute.split(".");
      if (Object.hasOwn(outputs, output)) used[output] = outputs[output];
      if (readAttribute(used, attribute) !== undefined) continue;
      const known = Object.keys(outputs).join(", ") || "none";
      problems.push({ path, message: `${imported} has no output ${attribute}; it has: ${known}` });
    }
    values[name] = used;
    if (await mustWait(importer, head, used, services)) blockedBy = imported;
  }
  return { values, problems, blockedBy };
}

/** The stacks that import this one, and what they use of it. */
export async function findImporters(stack: string, store: Store): Promise<{ stacks: string[]; uses: Use[] }> {
  const heads = await Promise.all(
    (await subscribersOf(store, topics.import(stack))).map((name) => headOf(store, name)),
  );
  const importers = heads.filter((head) => importsOf(head).includes(stack));
  const uses = await Promise.all(
    importers.map(async (head) =>
      usesOf(await readReleasesInUse(store, head), stack).map((use) => ({ stack: head.stack, ...use })),
    ),
  );
  return { stacks: importers.map((head) => head.stack), uses: uniqBy(uses.flat(), (use) => JSON.stringify(use)) };
}

/** Refuses a spec that would destroy the stack or drop an output while another stack needs it. */
export function refuseIfNeeded(stack: string, spec: Spec, { stacks, uses }: { stacks: string[]; uses: Use[] }): void {
  if (spec.state === "absent") {
    if (stacks.length === 0) return;
    const remedy = "remove those imports, or destroy those stacks, first";
    throw new LandfallError("StackImported", `${stack} is imported by ${stacks.join(", ")}: ${remedy}`);
  }
  const dropped = uses.filter(({ output }) => !Object.hasOwn(spec.outputs, output));
  if (dropped.length === 0) return;
  const [outputs, users] = [uniq(dropped.map(({ output }) => output)), uniq(dropped.map((use) => use.stack))];
  throw new LandfallError(
    "StackImported",
    `The spec drops the output ${outputs.join(", ")}, which is used by ${users.join(", ")}. ` +
      "Add what takes its place, move those stacks to that, and then remove it",
  );
}
