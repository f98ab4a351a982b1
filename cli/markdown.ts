import { oneLine } from "./output.ts";

/** Markdown in which users' text stays text. */

function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

/** A code span, in which nothing links, mentions or renders. Its fence is longer than any run of backticks inside. */
export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 || text === "" ? " " : "";
  return fence + padding + oneLine(text) + padding + fence;
}

export function codeBlock(lines: string[]): string[] {
  const fence = fenceFor(lines.join(" "), 3);
  return lines.length > 0 ? [fence, ...lines, fence] : [];
}

/** A table is split at its bars before code spans are read, and a backslash before one would undo its escape. */
export const cell = (text: string): string => code(text.replace(/\\(?=\|)/g, "\\ ")).replaceAll("|", "\\|");

/** The cells are Markdown already. With no rows, there is no table. */
export function markdownTable(heads: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return rows.length > 0 ? [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)] : [];
}

/** The blocks that are not empty, with a blank line between them. */
export function joinBlocks(...blocks: string[][]): string[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ["", ...block] : block));
}

export function section(title: string, body: string[]): string[] {
  return body.length > 0 ? [`#### ${title}`, "", ...body] : [];
}
