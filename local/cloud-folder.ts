import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "es-toolkit";
import type { Installed } from "../infra/program.ts";
import { packagePath } from "../shared/paths.ts";
import { awsVariables, type Site } from "./environment.ts";
import { toolPath } from "./tools.ts";

/** A local cloud as its folder describes it. `installed` is there once it is ready. */
export interface Description extends Site {
  installed?: Installed;
  /** The checkout that was last installed. */
  installedFrom?: string;
}

const DESCRIPTION = "landfall-cloud.json";
const FOLDERS = ["logs", "plugins", "aws-cli", "home"];
const FILES = ["env", "calls.jsonl"];

/** Pulumi takes a program on PATH for the plugin of that name. */
const PLUGINS = {
  aws: "local-provider.mjs",
  eks: "local-eks.mjs",
  harness: "local-harness.mjs",
  kubernetes: "local-kubernetes.mjs",
};

export function readDescription(dir: string): Description | undefined {
  const file = join(dir, DESCRIPTION);
  if (!existsSync(file)) return undefined;
  const [, site] = attempt((): Description => JSON.parse(readFileSync(file, "utf8")));
  // `down` kills by this id and deletes this folder, so both must be what `up` would have chosen.
  if (site && /^[\da-f-]{13}$/.test(site.id) && basename(String(site.tmp)) === `landfall-${site.id}`) return site;
  throw new Error(`${file} is damaged. Remove its folder, or choose another with --dir.`);
}

/** Other processes read it at any moment, so it appears whole. */
function writeDescription(description: Description): void {
  const file = join(description.dir, DESCRIPTION);
  writeFileSync(`${file}.new`, JSON.stringify(description));
  renameSync(`${file}.new`, file);
}

/** Clears what an earlier cloud left in the folder, and nothing else. */
export function prepareFolder(site: Site): void {
  const { dir } = site;
  const present = [...FOLDERS, ...FILES].map((name) => join(dir, name)).filter(existsSync);
  if (present.length > 0 && !readDescription(dir)) {
    throw new Error(`The local cloud would overwrite ${present[0]}. Choose another folder with --dir.`);
  }
  for (const path of present) rmSync(path, { recursive: true });
  for (const name of FOLDERS) mkdirSync(join(dir, name), { recursive: true });
  writeDescription(site);
  for (const [name, bundle] of Object.entries(PLUGINS)) {
    const script = `#!/bin/sh\nexec ${quote(toolPath("bin/node"))} ${quote(packagePath("dist", bundle))} "$@"\n`;
    writeFileSync(join(dir, "plugins", `pulumi-resource-${name}`), script, { mode: 0o755 });
  }
}

/**
 * Version 1 of the AWS CLI ignores AWS_ENDPOINT_URL for sqs, rds and four more services, but never --endpoint-url. This
 * runs the next `aws` on PATH with that option. A proxy variable in `env` would cut off the shell's other programs too.
 */
function awsWrapper(bin: string, endpoint: string): string {
  return [
    "#!/bin/sh",
    `PATH=\${PATH#*${quote(bin)}:}`,
    `exec aws --endpoint-url "\${AWS_ENDPOINT_URL:-${endpoint}}" "$@"\n`,
  ].join("\n");
}

export function markInstalled({ env, ...description }: Description & { env: Record<string, string> }): void {
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}\n`);
  const bin = join(description.dir, "aws-cli");
  writeFileSync(join(bin, "aws"), awsWrapper(bin, description.endpoint), { mode: 0o755 });
  // A profile would win over the dummy credentials.
  const lines = ["unset AWS_PROFILE AWS_DEFAULT_PROFILE\n", ...exports, `export PATH=${quote(bin)}:"$PATH"\n`];
  writeFileSync(join(description.dir, "env"), lines.join(""));
  writeDescription(description);
}

export function userVariables({ endpoint }: Site, installed: Installed): Record<string, string> {
  return {
    ...awsVariables(endpoint),
    LANDFALL_SPEC_BUCKET: installed.specBucket,
    LANDFALL_STATE_BUCKET: installed.stateBucket,
    LANDFALL_EVENT_BUS: installed.eventBus,
    LANDFALL_STATE_MACHINE: installed.stateMachineArn,
  };
}

/** As one word of a shell command. */
export function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
