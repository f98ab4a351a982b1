import { readHistory } from "../../shared/store/history.ts";
import { Installation } from "../installation.ts";
import { type JsonOption, print, printJson } from "../output.ts";
import { formatDuration, formatTime, table } from "../report.ts";
import { unknownStack } from "../stacks.ts";

export async function history(
  stack: string,
  options: JsonOption & { limit?: number },
  { store } = new Installation(),
): Promise<void> {
  const records = await readHistory(store, stack, options.limit);
  if (records.length === 0) throw unknownStack(stack);
  if (options.json) return printJson(records);
  const rows = records.map((record) => [
    formatTime(record.startedAt),
    record.status,
    formatDuration(record),
    record.deploymentId,
    record.reason,
  ]);
  print(...table([["STARTED", "STATUS", "TOOK", "DEPLOYMENT", "REASON"], ...rows]));
}
