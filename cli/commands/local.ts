import { join } from "node:path";
import { type CloudOptions, down, up } from "../../local/cloud.ts";
import { quote } from "../../local/cloud-folder.ts";
import { complain, print } from "../output.ts";

export async function localUp(options: CloudOptions): Promise<void> {
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt.abort());
  complain("Starting the local cloud and installing Landfall in it…");
  const { dir, endpoint } = await up({ ...options, signal: interrupt.signal }).catch((error: unknown) => {
    throw interrupt.signal.aborted ? new Error("Interrupted. Nothing of the local cloud is left running.") : error;
  });
  print(`The local cloud is at ${endpoint}. To use it in this shell:`, `  source ${quote(join(dir, "env"))}`);
}

export async function localDown({ dir }: Pick<CloudOptions, "dir">): Promise<void> {
  print((await down(dir)) ? "The local cloud has stopped." : `No local cloud was running in ${dir}.`);
}
