import pMap from "p-map";
import type { DeploymentRecord } from "../../shared/contract/record.ts";
import { readAllHeads, readRecord } from "../../shared/store/history.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import type { Store } from "../../shared/store/store.ts";
import { Installation } from "../installation.ts";
import { type JsonOption, print, printJson } from "../output.ts";
import { formatTime, printRecord, table } from "../report.ts";
import { requireHead, unknownStack } from "../stacks.ts";

async function latestOf(store: Store, { stack, latest }: StackHead): Promise<DeploymentRecord | undefined> {
  return latest === undefined ? undefined : readRecord(store, stack, latest);
}

/** The latest deployment may have been refused or undone, so it does not always say what runs. */
function whatRuns({ lastGood, lease, dirty }: StackHead, record: DeploymentRecord): string[] {
  return [
    lease && lease.deploymentId !== record.deploymentId && `In progress: ${lease.deploymentId}.`,
    lastGood &&
      lastGood.deploymentId !== record.deploymentId &&
      `Last good: ${lastGood.deploymentId}, verified ${formatTime(lastGood.verifiedAt)}.`,
    dirty && !lease && "The stack has changes that were never verified as healthy. Deploy again, or roll back.",
  ].filter((line) => typeof line === "string");
}

async function allStacks(store: Store, { json }: JsonOption): Promise<void> {
  const found = await pMap(await readAllHeads(store), (head) => latestOf(store, head), { concurrency: 16 });
  const records = found.filter((record) => record !== undefined);
  if (json) return printJson(records);
  if (records.length === 0)
    return print('There are no stacks yet. Make one with "landfall init" and "landfall deploy".');
  const rows = records.map((record) => [record.stack, record.status, formatTime(record.startedAt), record.reason]);
  print(...table([["STACK", "STATUS", "STARTED", "REASON"], ...rows]));
}

export async function status(
  stack: string | undefined,
  options: JsonOption,
  { store } = new Installation(),
): Promise<void> {
  if (stack === undefined) return allStacks(store, options);
  const head = await requireHead(store, stack);
  const record = await latestOf(store, head);
  if (!record) throw unknownStack(stack);
  if (options.json) return printJson(record);
  printRecord(record);
  print(...whatRuns(head, record));
}
