import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "es-toolkit";
import { toolPath } from "./tools.ts";

/** The real path of a checkout of Landfall that the user named. Nothing in any other folder is run. */
export function findCheckout(dir: string): string {
  const hint = "--install-from takes the top folder of a checkout of Landfall.";
  if (!existsSync(dir)) throw new Error(`${dir} does not exist. ${hint}`);
  const [, name] = attempt(() => JSON.parse(readFileSync(join(dir, "package.json"), "utf8")).name);
  if (name !== "landfall") throw new Error(`${dir} has no package.json that is Landfall's. ${hint}`);
  if (!existsSync(join(dir, "bin/landfall"))) throw new Error(`${dir} has no bin/landfall. ${hint}`);
  return realpathSync(dir);
}

/** Lets the checkout's own launcher install its packages and build it, which every command does first. */
export async function buildCheckout(checkout: string, signal?: AbortSignal): Promise<void> {
  const launcher = spawn(toolPath("bin/node"), [join(checkout, "bin/landfall"), "--help"], {
    stdio: ["ignore", "ignore", "inherit"],
    signal,
  });
  const [status] = await once(launcher, "exit");
  if (status !== 0) throw new Error(`Cannot set up ${checkout}: its bin/landfall failed with the messages above.`);
  if (!existsSync(installerOf(checkout)))
    throw new Error(`The Landfall in ${checkout} has no local cloud to install in.`);
}

/**
 * The program that installs a checkout in a local cloud. Clouds of other releases run it too, so this stays: it finds
 * the cloud through its environment, keeps its Pulumi state in TMPDIR, and sends its parent what it installed.
 */
export function installerOf(checkout: string): string {
  return join(checkout, "dist/local-install.mjs");
}
