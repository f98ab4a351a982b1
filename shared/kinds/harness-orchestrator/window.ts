import type { WindowDetails } from "./sdk.ts";

/** A window's hours as Harness gives them back. Sent in any other form, they would show as drift. */
export function windowTimes({ startTime = "00:00", endTime = "23:59" }: WindowDetails): {
  startTime: string;
  endTime: string;
} {
  return { startTime: startTime.padStart(5, "0"), endTime: endTime.padStart(5, "0") };
}
