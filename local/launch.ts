import { fork } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Site, sealedEnvironment } from "./environment.ts";
import { OWNER } from "./processes.ts";
import { toolPath } from "./tools.ts";

type Program = "gateway" | "install";

/** Marks the program's processes, and those that it starts. */
export function ownerOf({ id }: Site, name: Program): string {
  return `${id}/${name}/`;
}

/** Runs one of the cloud's programs in the background, and returns the first message that it sends. */
export function launch<Message>(name: Program, file: string, site: Site, signal?: AbortSignal): Promise<Message> {
  const logFile = join(site.dir, "logs", `${name}.log`);
  const log = openSync(logFile, "a");
  const child = fork(file, [JSON.stringify(site)], {
    cwd: site.tmp,
    env: { ...sealedEnvironment(site), [OWNER]: ownerOf(site, name) },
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
