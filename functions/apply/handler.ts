import { workflowFunction } from "../common/task.ts";
import { preview } from "./preview.ts";
import { applySlice } from "./slice.ts";

export const handler = workflowFunction("apply", {
  Apply: applySlice,
  "Remove old resources": applySlice,
  "Roll back": applySlice,
  Preview: preview,
});
