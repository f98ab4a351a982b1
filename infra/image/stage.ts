import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import type { Metafile } from "esbuild";
import { digest } from "../../shared/digest.ts";
import { packagePath } from "../../shared/paths.ts";
import { InstallError } from "../errors.ts";
import { verifiedArchive } from "./checksums.ts";
import { type Download, imagePrograms } from "./programs.ts";

const run = promisify(execFile);

const DOCKERFILE = "infra/image/Dockerfile";

/** The apply function's files. They hold all of its code, so the image needs no packages. */
function bundles(): string[] {
  const { outputs }: Metafile = JSON.parse(readFileSync(packagePath("dist/metafile.json"), "utf8"));
  return Object.keys(outputs).filter((file) => file.startsWith("dist/functions/apply/"));
}

/** Changes whenever the image's content would, and is known without a download or a build. */
export function imageTag(): string {
  const files = [DOCKERFILE, ...bundles()].map((file) => readFileSync(packagePath(file), "utf8"));
  return digest({ files, programs: imagePrograms() }, 20);
}

/** Writes the image's whole build context into `folder`, which must be empty or missing. */
export async function stageImage(folder: string, download: Download): Promise<void> {
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) throw new InstallError(`${folder} is not empty. Name a new folder.`);

  for (const program of imagePrograms()) {
    const { into, executable } = program;
    const archive = await verifiedArchive(program, download);
    await mkdir(join(folder, into), { recursive: true });
    await run("tar", ["-xzf", archive, "--no-same-owner", "-C", join(folder, into)]).catch((error) => {
      throw new InstallError(`Cannot unpack ${archive}: ${(error.stderr || error.message).trim()}`);
    });
    if (!existsSync(join(folder, into, executable))) throw new InstallError(`${archive} does not hold ${executable}.`);
  }

  cpSync(packagePath(DOCKERFILE), join(folder, "Dockerfile"));
  for (const bundle of bundles()) cpSync(packagePath(bundle), join(folder, "task", basename(bundle)));
  // Docker keeps these modes, and Lambda runs the function as a user who owns none of the files.
  await run("chmod", ["-R", "a+rX", folder]);
}
