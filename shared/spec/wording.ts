import leven from "leven";
import type { Path } from "./kind-schema.ts";

const LONGEST_ECHO = 80;
const LONGEST_LIST = 16;

/** Messages reach events and logs, so what they repeat from the spec is short and on one line. */
export function clipped(text: string): string {
  const short = text.length > LONGEST_ECHO ? `${text.slice(0, LONGEST_ECHO)}…` : text;
  return short.replace(/[\p{C}\p{Z}]/gu, (character) =>
    character === " " ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

export function quoted(text: string): string {
  return `"${clipped(text)}"`;
}

/** Such as `resources.web.subnets[0]`. */
export function formatPath(path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[\w-]+$/.test(step) ? `.${clipped(step)}` : `[${quoted(step)}]`;
  });
  return steps.join("").replace(/^\./, "");
}

/** What a sentence calls the value at `path`: its last key, and any positions after that. */
export function subject(path: Path): string {
  const lastKey = path.findLastIndex((step) => typeof step === "string");
  if (lastKey < 0) return "The spec";
  return clipped(String(path[lastKey])) + formatPath(path.slice(lastKey + 1));
}

export function anyOf(choices: readonly string[]): string {
  const shown = choices.slice(0, LONGEST_LIST);
  if (choices.length > shown.length) shown.push(`${choices.length - shown.length} more`);
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} or ${shown.at(-1)}` : (shown[0] ?? "nothing");
}

const folded = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, "");

/** A sentence, with a space before it, that offers the candidate which `typed` probably meant. Empty if none is near. */
export function suggestion(typed: string, candidates: Iterable<string>): string {
  if (typed.length > 2 * LONGEST_ECHO) return "";
  const wanted = folded(typed);
  let best: string | undefined;
  let bound = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const distance = leven(wanted, folded(candidate), { maxDistance: bound });
    if (distance < bound && distance < wanted.length) [best, bound] = [candidate, distance];
  }
  return best === undefined ? "" : ` Did you mean ${quoted(best)}?`;
}
