import * as z from "zod";

/** A `tags` field. Its limits are in `tagProblems`, which can name the key at fault. */
export const tags = z
  .record(z.string(), z.string())
  .optional()
  .describe("Tags for this resource. They are added to the spec's tags, and win where a key is the same.");

/** Tags as most AWS replies list them, as a map. */
export function tagMap(list: readonly { Key?: string; Value?: string }[] = []): Record<string, string> {
  return Object.fromEntries(list.map((tag) => [tag.Key ?? "", tag.Value ?? ""]));
}
