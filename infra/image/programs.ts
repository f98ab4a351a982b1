import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../../shared/errors.ts";
import { EKS_PLUGINS } from "../../shared/kinds/eks-cluster/plugins.ts";
import { HARNESS_PLUGIN } from "../../shared/kinds/harness-orchestrator/plugin.ts";
import { InstallError } from "../errors.ts";

/** A released archive that goes into the image. */
export interface Program {
  url: string;
  /** The publisher's list of checksums, which has a line for the archive. */
  checksumsUrl: string;
  /** The folder of the build context that it is unpacked into. */
  into: string;
  /** The file that must then be in that folder. */
  executable: string;
}

/** Gives the path of a file that holds what is at `url`. */
export type Download = (url: string) => Promise<string>;

/** The CLI and the AWS plugin have the versions of their npm packages: a plugin on PATH is used without a check. */
export function imagePrograms(): Program[] {
  const versionOf = (name: string): string => createRequire(import.meta.url)(`${name}/package.json`).version;
  const cli = versionOf("@pulumi/pulumi");
  const plugins = [
    { name: "aws", version: versionOf("@pulumi/aws") },
    ...EKS_PLUGINS.filter(({ name }) => name !== "aws"),
    HARNESS_PLUGIN,
  ];
  return [
    {
      url: release("pulumi", cli, `pulumi-v${cli}-linux-x64.tar.gz`),
      checksumsUrl: release("pulumi", cli, `pulumi-${cli}-checksums.txt`),
      into: "opt",
      executable: "pulumi/pulumi",
    },
    ...plugins.map(({ name, version }) => ({
      url: release(`pulumi-${name}`, version, `pulumi-resource-${name}-v${version}-linux-amd64.tar.gz`),
      checksumsUrl: release(`pulumi-${name}`, version, `pulumi-${name}_${version}_checksums.txt`),
      into: "opt/plugins",
      executable: `pulumi-resource-${name}`,
    })),
  ];
}

function release(repository: string, version: string, file: string): string {
  return `https://github.com/pulumi/${repository}/releases/download/v${version}/${file}`;
}

/** Keeps each file in `cache`. Only a whole download gets its final name. */
export function downloadInto(cache: string, report: (line: string) => void): Download {
  return async (url) => {
    const file = join(cache, basename(url));
    if (existsSync(file)) return file;
    report(`Downloading ${url}`);
    await mkdir(cache, { recursive: true });
    try {
      const reply = await fetch(url);
      if (!reply.ok || !reply.body) throw new Error(`HTTP status ${reply.status}`);
      await pipeline(reply.body, createWriteStream(`${file}.part`));
    } catch (error) {
      const cause = messageOf((error as Error).cause ?? error);
      throw new InstallError(`Cannot download ${url}: ${cause}. You can also put that file into ${cache} yourself.`);
    }
    await rename(`${file}.part`, file);
    return file;
  };
}
