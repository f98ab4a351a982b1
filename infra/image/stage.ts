import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Metafile } from "esbuild";
import { digest } from "../../shared/digest.ts";
import { packagePath } from "../../shared/paths.ts";
import { InstallError } from "../errors.ts";
import { layOutModules, type Module } from "./modules.ts";
import { type Download, imagePrograms } from "./programs.ts";

const run = promisify(execFile);

const DOCKERFILE = "infra/image/Dockerfile";
/** Most of the bytes of Pulumi's packages, and never loaded. */
const NOT_NEEDED = /\.(d\.[cm]?ts|map)$/;

/** The apply function's files, with what each imports. */
function bundles(): Metafile["outputs"] {
  const { outputs }: Metafile = JSON.parse(readFileSync(packagePath("dist/metafile.json"), "utf8"));
  return Object.fromEntries(Object.entries(outputs).filter(([file]) => file.startsWith("dist/functions/apply/")));
}

/** What the bundles import but do not contain. */
function imageModules(): Module[] {
  const names = Object.values(bundles())
    .flatMap(({ imports }) => imports)
    .filter(({ path, kind, external }) => external && kind !== "require-call" && !isBuiltin(path))
    .map(({ path }) => path.split("/", path.startsWith("@") ? 2 : 1).join("/"));
  return layOutModules([...new Set(names)].sort(), packagePath());
}

/** Changes whenever the image's content would, and is known without a download or a build. */
export function imageTag(): string {
  const files = [DOCKERFILE, ...Object.keys(bundles())].map((file) => readFileSync(packagePath(file), "utf8"));
  const modules = imageModules().map(({ destination, version }) => [destination, version]);
  return digest({ files, modules, programs: imagePrograms() }, 20);
}

/** Writes the image's whole build context into `folder`, which must be empty or missing. */
export async function stageImage(folder: string, download: Download): Promise<void> {
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) throw new InstallError(`${folder} is not empty. Name a new folder.`);

  for (const { url, into, executable } of imagePrograms()) {
    const archive = await download(url);
    await mkdir(join(folder, into), { recursive: true });
    await run("tar", ["-xzf", archive, "--no-same-owner", "-C", join(folder, into)]).catch((error) => {
      throw new InstallError(`Cannot unpack ${archive}: ${(error.stderr || error.message).trim()}`);
    });
    if (!existsSync(join(folder, into, executable))) throw new InstallError(`${archive} does not hold ${executable}.`);
  }

  cpSync(packagePath(DOCKERFILE), join(folder, "Dockerfile"));
  for (const bundle of Object.keys(bundles())) cpSync(packagePath(bundle), join(folder, "task", basename(bundle)));
  for (const { source, destination } of imageModules()) {
    const filter = (path: string): boolean => !NOT_NEEDED.test(path) && path !== join(source, "node_modules");
    cpSync(source, join(folder, "task", destination), { recursive: true, filter });
  }
  // Docker keeps these modes, and Lambda runs the function as a user who owns none of the files.
  await run("chmod", ["-R", "a+rX", folder]);
}
