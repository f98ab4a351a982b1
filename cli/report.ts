import { styleText } from "node:util";
import { type ChangeCounts, type DeploymentRecord, endsWell } from "../shared/contract/record.ts";
import { findingLines } from "./findings.ts";
import { oneLine, print, printable } from "./output.ts";

/** Lines with aligned columns. */
export function table(rows: string[][], indent = ""): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(oneLine(cell))));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")).trimEnd(),
  );
}

export function formatTime(iso: string): string {
  return `${iso.slice(0, 19).replace("T", " ")}Z`;
}

export function formatDuration({ startedAt, finishedAt }: DeploymentRecord): string {
  if (!finishedAt) return "running";
  const seconds = Math.round((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000);
  return seconds < 120 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

export function formatChanges({ same, ...changes }: ChangeCounts): string {
  const counts = Object.entries(changes).filter(([, count]) => count > 0);
  return [...counts.map(([action, count]) => `${count} ${action}`), `${same} unchanged`].join(", ");
}

/** `file` is the local copy of the spec, where there is one. */
export function printRecord(record: DeploymentRecord, file = record.spec?.key ?? record.stack): void {
  const { status, stack, reason, code, changes, trigger, resources, outputs } = record;
  const colour = status === "STARTED" || status === "SUPERSEDED" ? "yellow" : endsWell(status) ? "green" : "red";
  process.stdout.write(`${styleText(["bold", colour], status)} `);
  const facts = [
    ["Deployment", `${record.deploymentId} (${code})`],
    [
      "Started",
      `${formatTime(record.startedAt)} by ${[trigger.type, trigger.subject ?? []].flat().join(" of ")}, ${formatDuration(record)}`,
    ],
    ...(Object.values(changes).some((count) => count > 0) ? [["Changes", formatChanges(changes)]] : []),
  ];
  const section = (title: string, rows: string[][]): string[] =>
    rows.length > 0 ? [`  ${title}`, ...table(rows, "    ")] : [];
  print(
    oneLine(`${stack}: ${reason}`),
    ...findingLines(file, record),
    ...table(facts, "  "),
    ...section(
      "Resources",
      resources.map(({ name, kind, health, message }) => [name, kind, health, message]),
    ),
    ...section(
      "Outputs",
      Object.entries(outputs).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
    ),
  );
}
