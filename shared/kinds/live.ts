import { groupBy, isPlainObject, mapValues, pickBy } from "es-toolkit";
import type { Aws } from "../aws/clients.ts";
import { digest } from "../digest.ts";
import type { InventoryItem } from "../store/release.ts";
import { type Owner, otherOwner } from "./names.ts";
import type { ResourceTypes, Sighting } from "./resource-type.ts";

/** What a stack's resources are really like, by cheap reads and with no engine. */

export type Standing =
  /** Nothing can look at its type, or an early document does not say how. */
  | { is: "unseen" }
  | { is: "missing" }
  | { is: "foreign"; holder: string }
  /** `seen` has a digest of each setting. */
  | { is: "ours"; seen: Record<string, string> };

export interface Observer {
  types: ResourceTypes;
  owner: Owner;
  aws: Aws;
}

/** A URN names the types of the components above a resource, and then its own. */
function typeIn(urn: string): string {
  return urn.split("::")[2]?.split("$").at(-1) ?? "";
}

/** AWS gives lists in any order, and an empty value or none at all as it pleases. */
function normalise(value: unknown): unknown {
  if (Array.isArray(value))
    return value.length > 0 ? value.map((item) => digest(normalise(item), 16)).sort() : undefined;
  if (!isPlainObject(value)) return value === "" || value === null ? undefined : value;
  const kept = pickBy(mapValues(value, normalise), (item) => item !== undefined);
  return Object.keys(kept).length > 0 ? kept : undefined;
}

/** Whether two values of a setting mean the same. */
export function isEquivalent(a: unknown, b: unknown): boolean {
  return digest(normalise(a), 16) === digest(normalise(b), 16);
}

/** The digests are stored. A change to them would cost each stack one refresh. */
function digestsOf({ settings, tags }: Sighting): Record<string, string> {
  const own = tags && { tags: pickBy(tags, (_, key) => !key.startsWith("aws:")) };
  return mapValues({ ...settings, ...own }, (value) => digest(normalise(value), 8));
}

/** An id that ends in a hash was made, by AWS or by Landfall, for one resource alone. Anyone can use a plain name again. */
function isPlainName(id: string): boolean {
  return !/[0-9a-f]{8}$/.test(id);
}

function standingOf({ urn, id }: InventoryItem, sighting: Sighting | undefined, { types, owner }: Observer): Standing {
  if (!sighting) return { is: "missing" };
  const { naming, retained } = types[typeIn(urn)] ?? {};
  const needsProof = naming !== undefined && !retained && isPlainName(id);
  const holder = otherOwner(sighting.tags, owner, needsProof);
  return holder ? { is: "foreign", holder } : { is: "ours", seen: digestsOf(sighting) };
}

/** One standing for each item, in order. AWS's errors come through. */
export async function lookAt(items: readonly InventoryItem[], observer: Observer): Promise<Standing[]> {
  const standings = new Map<InventoryItem, Standing>();
  const lookAtType = async ([token, some]: [string, InventoryItem[]]): Promise<void> => {
    const { look = "impossible", addressOf } = observer.types[token] ?? {};
    if (look === "impossible") return;
    const addressed = some.flatMap((item) => {
      const address = addressOf ? (item.address ?? addressOf(item.state ?? {})) : item.id;
      return address ? [{ item, address }] : [];
    });
    const addresses = addressed.map(({ address }) => address);
    const sightings = await look(addresses, observer.aws);
    for (const { item, address } of addressed) standings.set(item, standingOf(item, sightings.get(address), observer));
  };
  await Promise.all(Object.entries(groupBy(items, ({ urn }) => typeIn(urn))).map(lookAtType));
  return items.map((item) => standings.get(item) ?? { is: "unseen" });
}

/** The settings that are no longer as an apply left them. Only those that it noted are compared. */
export function changedSettings({ seen: noted = {} }: InventoryItem, seen: Record<string, string>): string[] {
  return Object.keys(noted).filter((setting) => noted[setting] !== seen[setting]);
}
