import { workflowFunction } from "../common/task.ts";
import { bake } from "./bake.ts";
import { checkHealth, confirmUnchanged } from "./check.ts";

export const handler = workflowFunction("health", {
  "Confirm unchanged": confirmUnchanged,
  "Check health": checkHealth,
  "Check rollback": checkHealth,
  Bake: bake,
});
