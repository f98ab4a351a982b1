import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { buildAndPush } from "./docker.ts";
import { type Download, downloadInto } from "./programs.ts";
import type { Repository } from "./repository.ts";
import { stageImage } from "./stage.ts";

export function cachedDownload(report: (line: string) => void): Download {
  return downloadInto(join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "landfall", "downloads"), report);
}

/** Builds and pushes the image unless the repository has it, and returns its address. */
export async function publishImage(
  repository: Repository,
  tag: string,
  report: (line: string) => void,
): Promise<string> {
  const imageUri = `${await repository.ensure()}:${tag}`;
  if (await repository.has(tag)) return imageUri;
  const folder = await mkdtemp(join(tmpdir(), "landfall-image-"));
  try {
    await stageImage(folder, cachedDownload(report));
    report(`Building ${imageUri}`);
    buildAndPush(folder, imageUri, await repository.password());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return imageUri;
}
