import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import getPort from "get-port";
import type { Installed } from "../infra/program.ts";
import { packagePath } from "../shared/paths.ts";
import { markInstalled, prepareFolder, readDescription, userVariables } from "./cloud-folder.ts";
import { type Site, sealedEnvironment } from "./environment.ts";
import { control } from "./gateway/control.ts";
import { killAll, processesOf } from "./processes.ts";
import { toolPath } from "./tools.ts";

export interface CloudOptions {
  dir: string;
  /** A folder of real Pulumi plugins, to use before the adapter and the stand-ins. */
  plugins?: string | undefined;
  /** Gives up, and leaves nothing running. */
  signal?: AbortSignal | undefined;
}

export interface LocalCloud extends Site {
  installed: Installed;
  /** The variables of the folder's `env` file. */
  env: Record<string, string>;
}

/** Starts a cloud in the background and installs Landfall in it, unless one is ready in this folder. */
export async function up(options: CloudOptions): Promise<LocalCloud> {
  const running = await findCloud(options.dir);
  if (running && options.plugins && running.plugins !== resolve(options.plugins)) {
    throw new Error(`The cloud in ${running.dir} runs with other plugins. Stop it first with "landfall local down".`);
  }
  if (running) return running;
  return withNewSite(options, async (site) => {
    // Pulumi takes as long to load as moto does, so they load together.
    const [, installed] = await Promise.all([
      launch("gateway", site, options.signal),
      launch<Installed>("install", site, options.signal),
    ]);
    markInstalled(site, installed);
    return { ...site, installed, env: userVariables(site, installed) };
  });
}

/** Starts a cloud that has no Landfall in it. */
export function upEmpty(options: CloudOptions): Promise<Site> {
  return withNewSite(options, async (site) => {
    await launch("gateway", site, options.signal);
    return site;
  });
}

/** Ends every process of the folder's cloud, and says whether there was any. The logs stay. */
export async function down(dir: string): Promise<boolean> {
  const site = readDescription(dir);
  if (!site) return false;
  const wasRunning = (await processesOf(`${site.id}/`)).length > 0;
  await demolish(site);
  return wasRunning;
}

/** The cloud that is ready in this folder, if any. */
export async function findCloud(dir: string): Promise<LocalCloud | undefined> {
  const site = readDescription(dir);
  if (!site?.installed || (await processesOf(`${site.id}/`)).length === 0) return undefined;
  const { installed } = site;
  const answersAs = await control(site.endpoint, "ping").catch(() => undefined);
  return answersAs === site.id ? { ...site, installed, env: userVariables(site, installed) } : undefined;
}

async function withNewSite<Result>(
  { dir, plugins }: CloudOptions,
  start: (site: Site) => Promise<Result>,
): Promise<Result> {
  if (plugins && !statSync(plugins, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${plugins} is not a folder. --plugins takes one that holds programs such as pulumi-resource-aws.`);
  }
  await down(dir);
  const id = randomUUID().slice(0, 13);
  const site: Site = {
    id,
    dir: resolve(dir),
    tmp: join(tmpdir(), `landfall-${id}`),
    endpoint: `http://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`,
    plugins: plugins && resolve(plugins),
  };
  prepareFolder(site);
  try {
    mkdirSync(site.tmp, { mode: 0o700 });
    return await start(site);
  } catch (error) {
    await demolish(site);
    throw error;
  }
}

async function demolish({ id, tmp }: Site): Promise<void> {
  await killAll(`${id}/`);
  await rm(tmp, { recursive: true, force: true });
}

/** Runs one of the cloud's programs in the background, and returns the first message that it sends. */
function launch<Message>(name: "gateway" | "install", site: Site, signal: AbortSignal | undefined): Promise<Message> {
  const logFile = join(site.dir, "logs", `${name}.log`);
  const log = openSync(logFile, "a");
  const child = fork(packagePath(`dist/local-${name}.mjs`), [JSON.stringify(site)], {
    cwd: site.tmp,
    env: sealedEnvironment(site),
    execPath: toolPath("bin/node"),
    execArgv: [],
    detached: true,
    stdio: ["ignore", log, log, "ipc"],
    signal,
  });
  closeSync(log);
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", () => {
      const lastLines = readFileSync(logFile, "utf8").trimEnd().split("\n").slice(-25).join("\n");
      reject(new Error(`The local cloud's ${name} failed. The logs are in ${join(site.dir, "logs")}.\n${lastLines}`));
    });
    child.once("message", (message) => {
      child.removeAllListeners("close").unref();
      child.channel?.unref();
      resolve(message as Message);
    });
  });
}
