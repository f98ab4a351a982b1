import type { StackHead } from "../shared/store/stack-head.ts";
import type { At } from "./deployment.ts";

/** What follows a drift check that found differences. */
export function afterDrift(
  { phase }: At<"Preview">,
  head: StackHead,
  setting: "report" | "repair" | undefined,
): "drop" | "report" | "repair" {
  // A deployment ran during the check, and may be what made the differences.
  if (head.lease || head.generation !== phase.generation) return "drop";
  // A dirty stack has failed and waits for a person.
  return setting === "repair" && !head.dirty ? "repair" : "report";
}
