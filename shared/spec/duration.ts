import { sumBy } from "es-toolkit";

const UNIT_SECONDS: Record<string, number> = { d: 86_400, h: 3600, m: 60, s: 1 };

/** The length of a duration whose form has been checked, such as `1h30m`. */
export function seconds(duration: string): number {
  return sumBy(
    [...duration.matchAll(/(\d+)([dhms])/g)],
    ([, count, unit = ""]) => Number(count) * (UNIT_SECONDS[unit] ?? 0),
  );
}
