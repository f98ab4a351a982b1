import { groupBy } from "es-toolkit";
import { calls } from "./cloud.ts";

/**
 * When each of a stack's engines was at work: from its first call to Pulumi's backend or with the deploy role, until
 * its last. Not every invocation of the apply function runs one; a redriven task only turns back.
 */
function engineRuns(stack: string): { from: number; to: number }[] {
  const work = calls({ stack, function: "landfall-apply" }).filter(
    ({ role, params }) => role?.includes("landfall-deploy-") || String(params.Key).startsWith(".pulumi/"),
  );
  return Object.values(groupBy(work, ({ requestId = "" }) => requestId))
    .map((own) => ({ from: Math.min(...own.map(({ time }) => time)), to: Math.max(...own.map(({ time }) => time)) }))
    .sort((a, b) => a.from - b.from);
}

export function enginesOverlap(stack: string): boolean {
  return engineRuns(stack).some(({ from }, index, all) => from < (all[index - 1]?.to ?? 0));
}
