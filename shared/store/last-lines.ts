import * as z from "zod";

const taskLines = z.object({
  lines: z.array(z.string()),
  /** Why there are none, as a sentence. */
  unread: z.string().optional(),
});

/** What a deployment's failed tasks last wrote, by their ARNs. It may hold secrets, so nothing else repeats it. */
export const lastLines = z.object({ version: z.literal(1), tasks: z.record(z.string(), taskLines) });

export type TaskLines = z.infer<typeof taskLines>;
