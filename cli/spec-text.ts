import { isUtf8 } from "node:buffer";
import { isEqual, mapValues, omit } from "es-toolkit";
import { isScalar, type Pair, type ParsedNode, parseDocument, type YAMLMap } from "yaml";
import { parse } from "../shared/spec/parse.ts";
import { escapeText } from "../shared/spec/references.ts";
import type { Values } from "../shared/spec/spec.ts";
import { dataOf } from "../shared/spec/tree.ts";

/** Writes top-level fields into a copy of a spec. No line moves, so the deployer's errors fit the user's own file. */

type Fields = Record<string, unknown>;
type Root = YAMLMap.Parsed<ParsedNode, ParsedNode | null>;

/** Undefined unless the text is a well-formed map. */
function fieldsIn(text: string): Fields | undefined {
  const { tree, problems } = parse(text);
  return tree?.type === "map" && problems.length === 0 ? (dataOf(tree) as Fields) : undefined;
}

const rootOf = (text: string): Root => parseDocument(text, { uniqueKeys: false }).contents as Root;

/** Overwrites a field with spaces. In JSON its comma goes too. */
function blanked(text: string, root: Root, pair: Pair<ParsedNode, ParsedNode | null>): string {
  const index = root.items.indexOf(pair);
  const [before, after] = [root.items[index - 1], root.items[index + 1]];
  let [start, end] = [pair.key.range[0], (pair.value ?? pair.key).range[1]];
  if (root.flow && after) end = after.key.range[0];
  else if (root.flow && before) start = (before.value ?? before.key).range[1];
  return text.slice(0, start) + text.slice(start, end).replace(/[^\n]/g, " ") + text.slice(end);
}

function appended(text: string, root: Root, name: string, value: unknown): string {
  const [start, end] = root.range;
  if (root.flow) {
    const last = root.items.at(-1);
    const at = (last?.value ?? last?.key)?.range[1] ?? start + 1;
    return `${text.slice(0, at)}${last ? ", " : ""}"${name}": ${JSON.stringify(value)}${text.slice(at)}`;
  }
  const marker = text.slice(end).search(/^(\.\.\.|---)/m);
  const at = marker < 0 ? text.length : end + marker;
  const indent = " ".repeat(start - text.lastIndexOf("\n", start) - 1);
  return `${text.slice(0, at).replace(/\n?$/, "\n")}${indent}${name}: ${JSON.stringify(value)}\n${text.slice(at)}`;
}

/** Replaces these fields, and drops those that are given as empty. A file that cannot be parsed is returned as it is. */
export function withFields(bytes: Uint8Array, change: (written: Fields) => Record<string, object>): Uint8Array {
  let text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const written = isUtf8(bytes) && fieldsIn(text);
  if (!written) return bytes;
  const fields = change(written);
  const wanted: Fields = omit(written, Object.keys(fields));
  for (const [name, value] of Object.entries(fields)) {
    const root = rootOf(text);
    const old = root.items.find(({ key }) => isScalar(key) && key.value === name);
    if (old) text = blanked(text, root, old);
    if (Object.keys(value).length === 0) continue;
    text = appended(text, rootOf(text), name, value);
    wanted[name] = value;
  }
  if (isEqual(fieldsIn(text), wanted)) return new TextEncoder().encode(text);
  const names = Object.keys(fields).join(" and ");
  throw new Error(
    `Cannot write ${names} into a copy of this file without changing the rest. Take any anchor out of ${names}, and end the file with a line break.`,
  );
}

/** A value from the command line is text, whatever it looks like. */
export function asValues(set: Record<string, string> = {}): Values {
  return mapValues(set, escapeText);
}

export function withSettings(bytes: Uint8Array, set: Record<string, string> | undefined): Uint8Array {
  if (!set) return bytes;
  return withFields(bytes, ({ values }) => ({
    values: { ...(typeof values === "object" && values), ...asValues(set) },
  }));
}
