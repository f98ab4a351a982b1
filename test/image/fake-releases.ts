import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Download, imagePrograms } from "../../infra/image/programs.ts";

/** Fills a folder with archives that are named and laid out like the released ones. Each holds one small script. */
export function fakeReleases(folder: string, script = "#!/bin/sh\nexit 1\n"): Download {
  mkdirSync(folder, { recursive: true });
  for (const { url, executable } of imagePrograms()) {
    const content = mkdtempSync(join(folder, "content-"));
    mkdirSync(dirname(join(content, executable)), { recursive: true });
    writeFileSync(join(content, executable), script, { mode: 0o700 });
    execFileSync("tar", ["-czf", join(folder, basename(url)), "-C", content, executable]);
    rmSync(content, { recursive: true });
  }
  return async (url) => join(folder, basename(url));
}
