import type { Path, Problem } from "./kind-schema.ts";
import { escapeText, formatReference, type Part, partsOf } from "./references.ts";
import type { Reference } from "./spec.ts";
import { clipped } from "./wording.ts";

type Lookup = (reference: Reference) => unknown;

export interface Substituted {
  data: unknown;
  problems: Problem[];
}

function mapTexts(data: unknown, path: Path, change: (text: string, path: Path) => unknown): unknown {
  if (typeof data === "string") return change(data, path);
  if (Array.isArray(data)) return data.map((item, index) => mapTexts(item, [...path, index], change));
  if (typeof data !== "object" || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, mapTexts(value, [...path, key], change)]));
}

/**
 * Replaces the references in `data`. With `only`, the other references stay and the result is again in the spec's
 * notation, so all text is escaped. Without it, the result is final. A text with a problem becomes null.
 */
export function substitute(data: unknown, lookup: Lookup, only?: (reference: Reference) => boolean): Substituted {
  const problems: Problem[] = [];
  const finish = only ? escapeText : (text: string): string => text;

  function replace(parts: Part[], path: Path): unknown {
    const refuse = (reference: Reference, complaint: string): null => {
      problems.push({ path, message: `${clipped(formatReference(reference))} ${complaint}` });
      return null;
    };
    let settled = "";
    let literal = "";
    for (const part of parts) {
      if (typeof part === "string") literal += part;
      else if (only && !only(part)) {
        if (literal.endsWith("$")) return refuse(part, "cannot directly follow an imported value that ends with $.");
        settled += escapeText(literal) + formatReference(part);
        literal = "";
      } else {
        const value = lookup(part);
        if (value === undefined || value === null) return refuse(part, "has no value.");
        if (parts.length === 1) return mapTexts(value, path, finish);
        if (typeof value === "object") return refuse(part, "is a list or a map, so it cannot be part of a text.");
        literal += String(value);
      }
    }
    return settled + finish(literal);
  }

  return {
    data: mapTexts(data, [], (text, path) => (text.includes("${") ? replace(partsOf(text), path) : text)),
    problems,
  };
}
