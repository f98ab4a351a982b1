import type { Reference } from "./spec.ts";

export const NAME_PATTERN = "[A-Za-z][A-Za-z0-9_-]*";
export const ATTRIBUTE_PATTERN = "[A-Za-z0-9_-]+(?:\\.[A-Za-z0-9_-]+)*";

const REFERENCE_OR_ESCAPE = new RegExp(`(\\$?)\\$\\{(${NAME_PATTERN})\\.(${ATTRIBUTE_PATTERN})\\}`, "g");

/** Text as it is meant, with escapes undone, or a reference. */
export type Part = string | Reference;

/** Splits text at its references. No two strings are neighbours, and none is empty. */
export function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  let literal = "";
  let end = 0;
  for (const match of text.matchAll(REFERENCE_OR_ESCAPE)) {
    const [whole, escaped, name = "", attribute = ""] = match;
    literal += text.slice(end, match.index) + (escaped ? whole.slice(1) : "");
    end = match.index + whole.length;
    if (escaped) continue;
    parts.push(literal, { name, attribute });
    literal = "";
  }
  return [...parts, literal + text.slice(end)].filter((part) => part !== "");
}

export function referencesIn(text: string): Reference[] {
  return text.includes("${") ? partsOf(text).filter((part) => typeof part !== "string") : [];
}

/** The reference, if `value` is exactly one. */
export function wholeReference(value: unknown): Reference | undefined {
  if (typeof value !== "string" || !value.startsWith("${")) return undefined;
  const [first, ...rest] = partsOf(value);
  return typeof first === "object" && rest.length === 0 ? first : undefined;
}

export function formatReference({ name, attribute }: Reference): string {
  return `\${${name}.${attribute}}`;
}

/** Writes `text` so that nothing in it is read as a reference. */
export function escapeText(text: string): string {
  return text.replace(REFERENCE_OR_ESCAPE, (match) => `$${match}`);
}

/** Undoes escapes, and leaves references as they are. */
export function unescapeText(text: string): string {
  return text.replace(REFERENCE_OR_ESCAPE, (match, escaped) => (escaped ? match.slice(1) : match));
}
