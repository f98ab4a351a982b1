import { get } from "es-toolkit/compat";
import { digest } from "../digest.ts";
import { type Entry, logicalNameOf } from "../store/checkpoint.ts";
import type { Inputs, Naming } from "./resource-type.ts";

/** Every name and tag in this file is a stored format: a change would replace users' resources. */

export interface Owner {
  install: string;
  stack: string;
}

const HASH_LENGTH = 8;

/** Beginnings that security groups and load balancers refuse. They are harmless without their dashes. */
const RESERVED = /^(sg|internal)-/i;

/** The `+` marks a part that the guard passes over, which must still be known once the spec no longer has it. */
export function logicalName(resource: string, part?: string, routine = false): string {
  if (routine) return `${resource}+${part ?? ""}`;
  return part === undefined ? resource : `${resource}.${part}`;
}

export function isRoutinePart(name: string): boolean {
  return /^[^.+]*\+/.test(name);
}

/** The resource of the spec that an entry belongs to. A component's children are named by its plugin. */
export function resourceNameOf(
  entry: Pick<Entry, "urn" | "parent">,
  parents: ReadonlyMap<string, string | undefined>,
): string {
  let { urn, parent } = entry;
  while (parent && !parent.includes("::pulumi:pulumi:Stack::")) [urn, parent] = [parent, parents.get(parent)];
  return logicalNameOf(urn).split(/[.+]/)[0] ?? "";
}

export function identityOf({ replacedBy }: Naming, inputs: Inputs): Inputs {
  return Object.fromEntries(replacedBy.map((path) => [path, get(inputs, path) ?? undefined]));
}

export function physicalName(
  { install, stack }: Owner,
  resource: string,
  naming: Naming,
  inputs: Inputs,
  { namePrefix, replacedWith }: { namePrefix?: string; replacedWith?: Inputs } = {},
): string {
  const hash = digest([install, stack, resource, identityOf(naming, inputs), replacedWith ?? {}], HASH_LENGTH);
  if (namePrefix !== undefined) return `${namePrefix.slice(0, naming.limit - HASH_LENGTH)}${hash}`;
  const readable = `${naming.prefix ?? ""}${stack}-${resource}`.replace(/[^A-Za-z0-9]+/g, "-").replace(RESERVED, "$1");
  return `${readable.slice(0, naming.limit - HASH_LENGTH - 1).replace(/-$/, "")}-${hash}`;
}

export function ownershipTags({ install, stack }: Owner, resource: string): Record<string, string> {
  // A part may hold any text, and a tag's value may not.
  const value = /^[\w .:/=+@-]{1,256}$/.test(resource) ? resource : digest(resource, 32);
  return { "landfall:install": install, "landfall:stack": stack, "landfall:resource": value };
}

/**
 * Whose a live resource is, unless it is this stack's. One whose ownership tags are gone is a stranger's only if it
 * `needsProof`: someone may have deleted ours and made another under the same name.
 */
export function otherOwner(
  tags: Record<string, string> | undefined,
  owner: Owner,
  needsProof: boolean,
): string | undefined {
  if (tags === undefined) return undefined;
  const { "landfall:install": install = owner.install, "landfall:stack": stack } = tags;
  if (install !== owner.install) return `the stack ${stack} of another Landfall install`;
  if (stack === undefined) return needsProof ? "someone else, as it lacks this stack's tags" : undefined;
  return stack === owner.stack ? undefined : `the stack ${stack}`;
}

/** Whether a live resource is the one that this stack makes under this logical name. */
export function isOwned(tags: Record<string, string> | undefined, owner: Owner, resource: string): boolean {
  if (tags === undefined) return true;
  return Object.entries(ownershipTags(owner, resource)).every(([key, value]) => tags[key] === value);
}
