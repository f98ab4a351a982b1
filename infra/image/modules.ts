import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

interface Manifest {
  version: string;
  dependencies?: Record<string, string>;
}

/** An installed package, and the folder that it gets in the image, relative to the function's. */
export interface Module {
  source: string;
  destination: string;
  version: string;
}

function manifestOf(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

/** The package that Node would load for `name` from the folder `from`. */
export function findPackage(name: string, from: string): { source: string; version: string } {
  const folders = createRequire(join(from, "package.json")).resolve.paths(`${name}/package.json`) ?? [];
  const found = folders.map((folder) => join(folder, name)).find((folder) => existsSync(join(folder, "package.json")));
  if (!found) throw new Error(`The package ${name}, which ${from} needs, is not installed.`);
  return { source: realpathSync(found), version: manifestOf(found).version };
}

/**
 * Lays out the named packages and all that they need as one node_modules folder. They come from this installation,
 * so the image runs the very versions that are installed here, and staging needs no package registry.
 */
export function layOutModules(names: string[], root: string): Module[] {
  const placed = new Map<string, Module>();
  const visibleFrom = (folder: string, name: string): Module | undefined =>
    placed.get(join(folder, "node_modules", name)) ?? (folder === "." ? undefined : visibleFrom(dirname(folder), name));

  const queue = [{ source: root, destination: ".", needs: names }];
  for (const dependant of queue) {
    for (const name of dependant.needs) {
      const { source, version } = findPackage(name, dependant.source);
      const visible = visibleFrom(dependant.destination, name);
      if (visible?.source === source) continue;
      const destination = join(visible ? dependant.destination : ".", "node_modules", name);
      placed.set(destination, { source, destination, version });
      queue.push({ source, destination, needs: Object.keys(manifestOf(source).dependencies ?? {}) });
    }
  }
  return [...placed.values()];
}
