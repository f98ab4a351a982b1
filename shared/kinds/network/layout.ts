import { sortBy } from "es-toolkit";
import { LandfallError } from "../../errors.ts";
import { isUnknown } from "../../spec/unknown.ts";
import { subBlock } from "../common/cidr.ts";
import { LEGACY_ZONE_ID } from "../common/default-vpc.ts";

export const MOST_ZONES = 8;
const SUBNET_BITS = 4;

export type Tier = "public" | "private";

/** A subnet's block depends on its tier and position alone, never on the number of zones. A stored format. */
export function subnetBlock(cidrBlock: string, tier: Tier, index: number): string {
  return isUnknown(cidrBlock)
    ? cidrBlock
    : subBlock(cidrBlock, SUBNET_BITS, (tier === "public" ? 0 : MOST_ZONES) + index);
}

/** A zone for each position. One that is `held` stays, whatever AWS has opened or closed since. */
export function chooseZones(held: (string | undefined)[], offered: { name: string; id: string }[]): string[] {
  const free = sortBy(offered, [(zone) => zone.id === LEGACY_ZONE_ID, "name"])
    .map((zone) => zone.name)
    .filter((name) => !held.includes(name));
  return held.map((zone) => {
    const chosen = zone ?? free.shift();
    if (chosen) return chosen;
    const message = `numberOfAvailabilityZones is ${held.length}, but the region offers only ${offered.length}.`;
    throw new LandfallError("Unresolved", message);
  });
}
