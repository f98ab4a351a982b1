import { isEquivalent } from "../../../../shared/kinds/live.ts";
import { type Entry, isLive, logicalNameOf } from "../../../../shared/store/checkpoint.ts";
import type { InventoryItem } from "../../../../shared/store/release.ts";
import type { Survey } from "./survey.ts";

/** Sentences for the deployment's reason, on what it did about changes that were made outside Landfall. */

const MOST_NAMED = 12;

function sentenceOn(what: string, items: readonly string[]): string[] {
  const more = items.length - MOST_NAMED;
  const list = `${items.toSorted().slice(0, MOST_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
  return items.length > 0 ? [`${what}: ${list}.`] : [];
}

interface States {
  /** What the last apply left. */
  noted: readonly InventoryItem[];
  /** Pulumi's state before the refresh, after it, and after the apply. */
  stored: readonly Entry[];
  refreshed: readonly Entry[];
  applied: readonly Entry[];
}

/** A field was put back if the refresh found it changed, and the apply then changed it again. */
function fieldsPutBack(stored: Entry, refreshed: Entry, applied: Entry): string[] {
  const [before = {}, found = {}, after = {}] = [stored.outputs, refreshed.outputs, applied.outputs];
  return Object.keys({ ...before, ...found })
    .filter((field) => field !== "tagsAll" && !field.startsWith("__"))
    .filter((field) => !isEquivalent(before[field], found[field]) && !isEquivalent(found[field], after[field]))
    .filter((field) => applied.inputs?.[field] !== undefined || isEquivalent(before[field], after[field]))
    .sort();
}

export function putBack({ noted, stored, refreshed, applied }: States): string[] {
  const madeAgain: string[] = [];
  const mended: string[] = [];
  for (const entry of applied) {
    const name = logicalNameOf(entry.urn);
    const isIt = (other: Entry): boolean => other.urn === entry.urn && isLive(other);
    const [before, found] = [stored.find(isIt), refreshed.find(isIt)];
    const wasDeletedFirst = stored.some(({ urn, pendingReplacement }) => urn === entry.urn && pendingReplacement);
    if (!found && !wasDeletedFirst && noted.some(({ urn }) => urn === entry.urn)) madeAgain.push(name);
    const fields = before?.outputs && found && before.id === found.id ? fieldsPutBack(before, found, entry) : [];
    if (fields.length > 0) mended.push(`${name} (${fields.join(", ")})`);
  }
  return [
    ...sentenceOn("Made again what was missing", madeAgain),
    ...sentenceOn("Put back what was changed outside Landfall", mended),
  ];
}

export function leftAlone(foreign: Survey["foreign"]): string[] {
  const named = foreign.map(({ entry, holder }) => `${logicalNameOf(entry.urn)} (${entry.id} belongs to ${holder})`);
  return sentenceOn("Left alone what is no longer this stack's", named);
}
