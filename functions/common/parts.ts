import { maxBy } from "es-toolkit";
import { type Clock, mayLag, type Verdict, worst } from "../../shared/kinds/health.ts";
import { changedSettings, lookAt, type Observer, type Standing } from "../../shared/kinds/live.ts";
import { logicalNameOf } from "../../shared/store/checkpoint.ts";
import type { InventoryItem } from "../../shared/store/release.ts";

/** The AWS resources that a stack consists of, and how to look at them. */
export interface Parts extends Omit<Observer, "aws"> {
  inventory: readonly InventoryItem[];
  /**
   * Whether a changed setting counts, as it does before UNCHANGED. Just after an apply it must not: that apply's own
   * reading may have lagged, and a good version would be rolled back.
   */
  exact: boolean;
}

function judgePart(item: InventoryItem, standing: Standing, exact: boolean, clock: Clock): Verdict | undefined {
  const part = `${logicalNameOf(item.urn)} (${item.id})`;
  const status = mayLag(clock) ? "pending" : "failed";
  switch (standing.is) {
    case "unseen":
      return undefined;
    case "missing":
      return { status, message: `${part} does not exist` };
    case "foreign":
      return { status, message: `${part} belongs to ${standing.holder}` };
    case "ours": {
      const changed = exact ? changedSettings(item, standing.seen) : [];
      if (changed.length === 0) return { status: "healthy", message: "" };
      return { status, message: `${part} was changed outside Landfall: ${changed.join(", ")}` };
    }
  }
}

/** A verdict for each of the named resources that has parts. It is undefined where none of them can be seen. */
export async function judgeParts(
  names: readonly string[],
  { inventory, exact, ...rest }: Parts,
  aws: Observer["aws"],
  clock: Clock,
): Promise<Map<string, Verdict | undefined>> {
  const standings = await lookAt(inventory, { ...rest, aws });
  const judged = inventory.map((item, index) => ({
    // A part's logical name begins with its resource's, also where a plugin chose it.
    name: maxBy(
      names.filter((name) => logicalNameOf(item.urn).startsWith(name)),
      ({ length }) => length,
    ),
    verdict: judgePart(item, standings[index] as Standing, exact, clock),
  }));
  return new Map(
    [...Map.groupBy(judged, ({ name = "" }) => name)].map(([name, parts]) => {
      const verdicts = parts.flatMap(({ verdict }) => verdict ?? []);
      return [name, verdicts.length > 0 ? worst(verdicts) : undefined];
    }),
  );
}
