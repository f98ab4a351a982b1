import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Download, imagePrograms, type Program } from "../../infra/image/programs.ts";

/** Writes the archive's list of checksums as its publisher does: the CLI's with SHA-256, a plugin's with `shasum ./*`. */
export function listChecksum(folder: string, { url, checksumsUrl }: Program): void {
  const name = basename(url);
  const [algorithm, start] = name.startsWith("pulumi-resource-") ? ["sha1", "./"] : ["sha256", ""];
  const line = (content: Buffer | string, file: string): string =>
    `${createHash(algorithm).update(content).digest("hex")}  ${start}${file}\n`;
  const lines = line("other", name.replace("linux", "darwin")) + line(readFileSync(join(folder, name)), name);
  writeFileSync(join(folder, basename(checksumsUrl)), lines);
}

/** Fills a folder with archives that are named and laid out like the released ones. Each holds one small script. */
export function fakeReleases(folder: string, script = "#!/bin/sh\nexit 1\n"): Download {
  mkdirSync(folder, { recursive: true });
  for (const program of imagePrograms()) {
    const { url, executable } = program;
    const content = mkdtempSync(join(folder, "content-"));
    mkdirSync(dirname(join(content, executable)), { recursive: true });
    writeFileSync(join(content, executable), script, { mode: 0o700 });
    execFileSync("tar", ["-czf", join(folder, basename(url)), "-C", content, executable]);
    rmSync(content, { recursive: true });
    listChecksum(folder, program);
  }
  return async (url) => join(folder, basename(url));
}
