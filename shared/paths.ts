import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

function findRoot(folder: string): string {
  if (existsSync(join(folder, "environment.yml"))) return folder;
  if (dirname(folder) === folder) throw new Error("Cannot find Landfall's own files: environment.yml is missing.");
  return findRoot(dirname(folder));
}

/** A path in the checkout or the installed package, the same from source and from a bundle. Not for deployed code. */
export function packagePath(...parts: string[]): string {
  return join(findRoot(import.meta.dirname), ...parts);
}
