import * as z from "zod";
import { changeCounts, specError, specVersion } from "./record.ts";

const step = z.object({
  name: z.string().describe("The resource of the spec that this AWS resource belongs to."),
  kind: z.string(),
  logicalName: z.string(),
  type: z.string(),
  action: z.enum(["create", "update", "replace", "delete"]),
  fields: z.array(z.string()),
  refused: z.boolean().describe("The deployment would stop here, because allowDestroy does not name the resource."),
});

/** What a spec would change: the stored result of an upload under `plans/`. */
export const planResult = z.object({
  version: z.literal(1),
  stack: z.string(),
  planId: z.string(),
  status: z.enum(["PLANNED", "REJECTED", "FAILED"]),
  reason: z.string(),
  spec: specVersion,
  changes: changeCounts,
  steps: z.array(step),
  notes: z
    .array(z.string())
    .optional()
    .describe("What the steps do not show, such as a field that AWS cannot undo, or where a count comes from."),
  errors: z.array(specError),
});

export type PlanResult = z.infer<typeof planResult>;
export type PlanStep = z.infer<typeof step>;
