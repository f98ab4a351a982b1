import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { PulumiCommand } from "@pulumi/pulumi/automation/index.js";
import { verifiedArchive } from "../image/checksums.ts";
import { type Download, imagePrograms, type Program } from "../image/programs.ts";

/** The release of the Pulumi CLI that the image ships, for this machine. It is unpacked beside its archive, once. */
export async function shippedCli(download: Download): Promise<PulumiCommand> {
  const [cli] = imagePrograms() as [Program];
  const url = cli.url.replace("linux-x64", `${process.platform}-${process.arch}`);
  const archive = await verifiedArchive({ ...cli, url }, download);
  const root = join(dirname(archive), basename(archive, ".tar.gz"));
  if (!existsSync(join(root, "bin"))) {
    await mkdir(root, { recursive: true });
    await promisify(execFile)("tar", ["-xzf", archive, "--no-same-owner", "-C", root]);
    // The SDK looks in bin/, which so appears only when it is whole.
    await rename(join(root, dirname(cli.executable)), join(root, "bin"));
  }
  return PulumiCommand.get({ root });
}
