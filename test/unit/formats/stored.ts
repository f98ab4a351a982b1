import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { packagePath } from "../../../shared/paths.ts";

/** Each is also the name of the stack that it was recorded from. */
export const FORMATS = readdirSync(packagePath("test/fixtures")).filter((name) => name.startsWith("format-"));

/** The text of a recorded state bucket's documents, by key. A later moment holds only what changed since `settled`. */
export function bucketAt(format: string, moment: "settled" | "interrupted" | "rolled-back"): Map<string, string> {
  const moments = ["settled", "interrupted", "rolled-back"];
  const documents = new Map<string, string>();
  for (const each of moments.slice(0, moments.indexOf(moment) + 1)) {
    const folder = packagePath("test/fixtures", format, each);
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      const file = join(entry.parentPath, entry.name);
      if (entry.isFile()) documents.set(relative(folder, file), readFileSync(file, "utf8"));
    }
  }
  return documents;
}
