import { omit } from "es-toolkit";
import { changedSettings, lookAt, type Observer } from "../../../../shared/kinds/live.ts";
import { resourceNameOf } from "../../../../shared/kinds/names.ts";
import { type Entry, isManaged } from "../../../../shared/store/checkpoint.ts";
import type { InventoryItem } from "../../../../shared/store/release.ts";
import { inventoryOf } from "./edits.ts";
import { isSameResource } from "./guard.ts";
import { investigate } from "./recovery.ts";

/** How the state stands against what is really there. */
export interface Survey {
  /** The state's ids now lead to another owner's resources. */
  foreign: { entry: Entry; holder: string }[];
  /** To be taken out of the state with no call to AWS: the foreign ones, their parts, and what is certainly gone. */
  forget: Entry[];
  /** Logical names of what someone is deleting, where AWS has not finished. */
  going: string[];
  /** The state may be wrong, so the engine must read everything again. */
  stale: boolean;
}

function withAddresses(entries: readonly Entry[], { types }: Observer): InventoryItem[] {
  const addresses = entries.map((entry) => types[entry.type]?.addressOf?.(entry));
  return inventoryOf(entries, types).map((item, index) => ({ ...item, address: addresses[index] }));
}

/** A part without tags, such as a cluster's list of capacity providers, belongs to whoever owns what it is attached to. */
function withAttachments(foreign: Survey["foreign"], entries: readonly Entry[], { types }: Observer): Entry[] {
  const parents = new Map(entries.map(({ urn, parent }) => [urn, parent]));
  const lost = foreign.map(({ entry }) => entry);
  // The state lists each entry after all that it depends on.
  for (const entry of entries.filter((each) => isManaged(each) && !types[each.type]?.tags)) {
    const isAttachedTo = (other: Entry): boolean =>
      (entry.dependencies ?? []).includes(other.urn) &&
      !other.delete === !entry.delete &&
      resourceNameOf(other, parents) === resourceNameOf(entry, parents);
    if (lost.some(isAttachedTo)) lost.push(entry);
  }
  return lost;
}

/** Compares the state with AWS, and with what the last apply saw there (`noted`). It changes nothing. */
export async function surveyState(
  entries: readonly Entry[],
  noted: readonly InventoryItem[],
  observer: Observer,
): Promise<Survey> {
  // One without outputs was adopted a moment ago, under an id that only the provider's import understands.
  const existing = entries.filter((entry) => isManaged(entry) && !entry.pendingReplacement && entry.outputs);
  const standings = await lookAt(withAddresses(existing, observer), observer);
  const foreign: Survey["foreign"] = [];
  const missing: Entry[] = [];
  let changed = false;
  for (const [index, entry] of existing.entries()) {
    const standing = standings[index];
    const item = noted.find((each) => isSameResource(entry, each));
    if (standing?.is === "foreign") foreign.push({ entry, holder: standing.holder });
    if (standing?.is === "missing") missing.push(entry);
    // An early document noted nothing, so there only a refresh can tell.
    if (standing?.is === "ours" && item) changed ||= !item.seen || changedSettings(item, standing.seen).length > 0;
  }

  // A second read, by name, must agree before anything is forgotten as gone. The rest is left to the refresh.
  const asDeleted = missing
    .filter(({ type }) => observer.types[type]?.naming)
    .map((resource) => ({ type: "deleting" as const, resource }));
  const { gone, busy: going } = await investigate(asDeleted, entries, observer);
  const forget = [...withAttachments(foreign, entries, observer), ...gone];
  return { foreign, forget, going, stale: changed || missing.length + foreign.length > 0 };
}

/** What a finished apply consists of, with what each part looks like now. */
export async function noteInventory(
  kept: readonly Entry[],
  observer: Observer,
): Promise<{ inventory: InventoryItem[]; foreign: Survey["foreign"] }> {
  const items = withAddresses(kept, observer);
  const standings = await lookAt(items, observer);
  const resourceOf = ({ urn }: Entry): string => resourceNameOf({ urn }, new Map());
  const byResource = Map.groupBy(kept, resourceOf);
  const foreign: Survey["foreign"] = [];
  const inventory = items.map((item, index) => {
    const [entry, standing] = [kept[index] as Entry, standings[index]];
    if (standing?.is === "foreign") foreign.push({ entry, holder: standing.holder });
    if (standing?.is !== "ours") return item;
    const recorded = { ...entry, isChild: entry.urn.split("::")[2]?.includes("$") };
    const beside = byResource.get(resourceOf(entry)) ?? [];
    return { ...item, seen: omit(standing.seen, observer.types[entry.type]?.leftToOthers?.(recorded, beside) ?? []) };
  });
  return { inventory, foreign };
}
