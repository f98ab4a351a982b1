import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "es-toolkit";

/**
 * The engine's process has this in its environment, and every descendant inherits it. Nothing else finds them all:
 * Pulumi gives each plugin a process group of its own, and a plugin outlives a parent that was killed.
 */
export const MARK = "LANDFALL_ENGINE";

async function marked(value: string): Promise<number[]> {
  // Lambda has /proc. On macOS, where only the local cloud runs, the process group is all that can be reached.
  const pids = (process.platform === "linux" ? await readdir("/proc") : []).filter((name) => /^\d+$/.test(name));
  const environments = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/environ`, "latin1").catch(() => "")));
  const wanted = Buffer.from(`${MARK}=${value}`).toString("latin1");
  return pids.filter((_, index) => environments[index]?.split("\0").includes(wanted)).map(Number);
}

/** Kills the engine's process group, and returns once no process with its mark is left. */
export async function killEngine(group: number | undefined, value: string): Promise<void> {
  if (group !== undefined) attempt(() => process.kill(-group, "SIGKILL"));
  for (let pids = await marked(value); pids.length > 0; pids = await marked(value)) {
    for (const pid of pids) attempt(() => process.kill(pid, "SIGKILL"));
    await sleep(10);
  }
}
