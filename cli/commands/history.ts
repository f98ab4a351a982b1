import { readHistory } from "../../shared/store/history.ts";
import { Installation } from "../installation.ts";
import { type JsonOption, print, printJson } from "../output.ts";
import { formatDuration, formatTime, table } from "../report.ts";
import { introduce, unknownStack } from "../stacks.ts";

export async function history(
  stack: string,
  options: JsonOption & { limit?: number },
  installation = new Installation(),
): Promise<void> {
  await introduce(installation, stack, { mayBeNew: false });
  const records = await readHistory(installation.store, stack, options.limit);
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
