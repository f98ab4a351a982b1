import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

/**
 * Every process of a local cloud inherits this variable: `<cloud>/`, and then its program or its sandbox.
 * It finds what a process group or a parent's id would not: Pulumi's plugins, and orphans.
 */
export const OWNER = "LANDFALL_LOCAL_OWNER";

export interface OwnedProcess {
  pid: number;
  command: string;
}

/** The other processes whose owner begins with `owner`. */
export async function processesOf(owner: string): Promise<OwnedProcess[]> {
  const mark = `${OWNER}=${owner}`;
  const found = process.platform === "linux" ? fromProc(mark) : await fromPs(mark);
  return found.filter(({ pid }) => pid !== process.pid);
}

export function kill({ pid }: OwnedProcess): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** Returns when none is left, those that were being started included. */
export async function killAll(owner: string): Promise<void> {
  for (let left = await processesOf(owner); left.length > 0; left = await processesOf(owner)) {
    left.forEach(kill);
    await sleep(20);
  }
}

function fromProc(mark: string): OwnedProcess[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        if (!readFileSync(`/proc/${pid}/environ`).includes(mark)) return [];
        return [{ pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") }];
      } catch {
        return []; // It has just ended, or is another user's.
      }
    });
}

async function fromPs(mark: string): Promise<OwnedProcess[]> {
  const { stdout } = await promisify(execFile)("ps", ["xeww", "-o", "pid=,command="], { env: {}, maxBuffer: 2 ** 28 });
  return stdout
    .split("\n")
    .filter((line) => line.includes(mark))
    .map((line) => ({ pid: Number.parseInt(line, 10), command: line.replace(/^\s*\d+ | [A-Z_]+=.*$/g, "") }));
}
