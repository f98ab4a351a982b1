import { join } from "node:path";
import { type CloudOptions, down, up, upgrade } from "../../local/cloud.ts";
import { quote } from "../../local/cloud-folder.ts";
import { complain, print } from "../output.ts";

async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>, left: string): Promise<Result> {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt.abort());
  return work(interrupt.signal).catch((error: unknown) => {
    throw interrupt.signal.aborted ? new Error(`Interrupted. ${left}`) : error;
  });
}

export async function localUp(options: CloudOptions): Promise<void> {
  complain("Starting the local cloud and installing Landfall in it…");
  const { dir, endpoint } = await interruptible(
    (signal) => up({ ...options, signal }),
    "Nothing of the local cloud is left running.",
  );
  print(`The local cloud is at ${endpoint}. To use it in this shell:`, `  source ${quote(join(dir, "env"))}`);
}

export async function localUpgrade({ dir }: Pick<CloudOptions, "dir">): Promise<void> {
  complain("Upgrading the Landfall in the local cloud…");
  const { endpoint, installedFrom } = await interruptible(
    (signal) => upgrade({ dir, signal }),
    "The cloud still runs, and may be half upgraded. Run this command again.",
  );
  print(`The local cloud at ${endpoint} now runs the Landfall of ${installedFrom}.`);
}

export async function localDown({ dir }: Pick<CloudOptions, "dir">): Promise<void> {
  print((await down(dir)) ? "The local cloud has stopped." : `No local cloud was running in ${dir}.`);
}
