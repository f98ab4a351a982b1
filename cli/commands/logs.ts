import { stripVTControlCharacters } from "node:util";
import { readEngineLog, readHistory } from "../../shared/store/history.ts";
import type { Store } from "../../shared/store/store.ts";
import { Installation } from "../installation.ts";
import { complain, type JsonOption, print, printJson } from "../output.ts";
import { introduce, unknownStack } from "../stacks.ts";

const MOST_SEARCHED = 50;

async function recentIds(store: Store, stack: string): Promise<string[]> {
  const records = await readHistory(store, stack, MOST_SEARCHED);
  if (records.length === 0) throw unknownStack(stack);
  return records.map((record) => record.deploymentId);
}

/** Without --deployment, the log of the latest deployment that ran the engine. */
export async function logs(
  stack: string,
  options: JsonOption & { deployment?: string },
  installation = new Installation(),
): Promise<void> {
  const { store } = installation;
  await introduce(installation, stack, { mayBeNew: false });
  for (const deploymentId of options.deployment ? [options.deployment] : await recentIds(store, stack)) {
    const log = await readEngineLog(store, stack, deploymentId);
    if (log === "") continue;
    if (options.json) return printJson({ stack, deploymentId, log });
    complain(`Engine log of ${deploymentId}:`);
    return print(stripVTControlCharacters(log).replaceAll("\r\n", "\n").trimEnd());
  }
  throw new Error(
    `There is no engine log for ${options.deployment ?? `the recent deployments of ${stack}`}. Only a deployment that applied something has one.`,
  );
}
