import { LandfallError } from "../../shared/errors.ts";
import { type Target, targetOf } from "../../shared/settings.ts";
import { readAttribute } from "../../shared/spec/attributes.ts";
import type { Problem } from "../../shared/spec/kind-schema.ts";
import type { Spec } from "../../shared/spec/spec.ts";
import { applied, type Resolutions } from "../../shared/store/release.ts";
import { readHead } from "../../shared/store/stack-head.ts";
import type { Store } from "../../shared/store/store.ts";
import { importedStacks, subscribersOf, topics } from "../../shared/store/subscriptions.ts";
import type { Services } from "../common/services.ts";

/** The chain of imports that leads from `from` to `stack`, if there is one. */
async function chainTo(stack: string, from: string, store: Store, seen: Set<string>): Promise<string[] | undefined> {
  if (from === stack) return [stack];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const next of importedStacks((await readHead(store, from))?.topics ?? [])) {
    const rest = await chainTo(stack, next, store, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

/** The outputs of an imported stack, or why it cannot be imported. */
async function outputsOf(
  imported: string,
  stack: string,
  target: Target,
  { settings, store }: Services,
): Promise<Record<string, unknown> | string> {
  const prefix = targetOf(settings, imported)?.prefix;
  if (prefix === undefined || (prefix !== target.prefix && !target.importsFrom.includes(prefix))) {
    return `${imported} belongs to another target, and the install's settings do not allow importing from it`;
  }
  const cycle = await chainTo(stack, imported, store, new Set());
  if (cycle) return `imports form a cycle: ${[stack, ...cycle].join(" -> ")}`;
  const head = await readHead(store, imported);
  if (!head?.lastGood) return `${imported} has not been deployed successfully, so it has no outputs`;
  if (head.newest?.absent && (head.dirty || head.lease || head.newest.waiting)) return `${imported} is being destroyed`;
  return (await store.require(head.lastGood.applied, applied)).outputs;
}

export async function resolveImports(
  spec: Spec,
  stack: string,
  target: Target,
  services: Services,
): Promise<{ values: Resolutions["imports"]; problems: Problem[] }> {
  const values: Resolutions["imports"] = {};
  const problems: Problem[] = [];
  for (const [name, imported] of Object.entries(spec.imports)) {
    const outputs = await outputsOf(imported, stack, target, services);
    if (typeof outputs === "string") {
      problems.push({ path: ["imports", name], message: outputs });
      continue;
    }
    const used: Record<string, unknown> = {};
    for (const { attribute, path } of spec.importReferences.filter((reference) => reference.name === name)) {
      const [output = ""] = attribute.split(".");
      if (Object.hasOwn(outputs, output)) used[output] = outputs[output];
      if (readAttribute(used, attribute) !== undefined) continue;
      const known = Object.keys(outputs).join(", ") || "none";
      problems.push({ path, message: `${imported} has no output ${attribute}; it has: ${known}` });
    }
    values[name] = used;
  }
  return { values, problems };
}

export async function refuseIfImported(stack: string, store: Store): Promise<void> {
  const topic = topics.import(stack);
  const heads = await Promise.all((await subscribersOf(store, topic)).map((importer) => readHead(store, importer)));
  const importers = heads.flatMap((head) => (head?.topics.includes(topic) ? [head.stack] : []));
  if (importers.length === 0) return;
  const remedy = "remove those imports, or destroy those stacks, first";
  throw new LandfallError("StackImported", `${stack} is imported by ${importers.join(", ")}: ${remedy}`);
}
