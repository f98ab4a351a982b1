import { sumBy } from "es-toolkit";

const SECONDS_IN: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 0.001 };

/** A duration as Pulumi's `waitForCapacityTimeout` takes it: `0`, `90s`, `10m` or `1h30m`. */
export const DURATION = /^(0|(\d+(\.\d+)?(h|ms|m|s))+)$/;

export function secondsIn(duration: string): number {
  return sumBy(
    [...duration.matchAll(/([\d.]+)([a-z]+)/g)],
    ([, amount, unit = ""]) => Number(amount) * (SECONDS_IN[unit] ?? 0),
  );
}
