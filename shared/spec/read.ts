import { isUtf8 } from "node:buffer";
import { partition, uniqBy } from "es-toolkit";
import { LineCounter } from "yaml";
import { messageOf } from "../errors.ts";
import { bind, withOrigins } from "./bind.ts";
import { valueAt } from "./conform.ts";
import type { KindSchemas, Path } from "./kind-schema.ts";
import { MAX_ERRORS, MAX_SPEC_BYTES, tooLarge } from "./limits.ts";
import { parse } from "./parse.ts";
import type { ReadOptions, ReadResult, SpecError } from "./spec.ts";
import type { ProblemAt } from "./syntax-problems.ts";
import { dataOf, type Node, offsetOf } from "./tree.ts";
import { clipped, formatPath } from "./wording.ts";

function encodingProblem(bytes: Uint8Array, text: string): ProblemAt | undefined {
  const problem = (offset: number, message: string): ProblemAt => ({ offset, path: [], message });
  if (/^(\uFFFD\uFFFD.?|.?)\0/s.test(text)) return problem(0, "The file is UTF-16 or UTF-32. Save it as UTF-8.");
  if (!isUtf8(bytes)) return problem(text.indexOf("\uFFFD"), "The file is not valid UTF-8 here. Save it as UTF-8.");
  const control = /[^\t\n\x20-\uFFFF]/.exec(text);
  return control
    ? problem(control.index, `The file holds the control character ${clipped(control[0])}. Remove it.`)
    : undefined;
}

function positioner(text: string): (problem: ProblemAt) => SpecError {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) lines.addNewLine(end + 1);
  return ({ offset, path, message }) => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col, path: formatPath(path), message };
  };
}

/** In the order of the file, and each once: through aliases, several places can share one mistake. */
function report(problems: ProblemAt[], position: (problem: ProblemAt) => SpecError): SpecError[] {
  const distinct = uniqBy(problems, ({ offset, message }) => `${offset} ${message}`).sort(
    (a, b) => a.offset - b.offset,
  );
  const [next, ...more] = distinct.slice(MAX_ERRORS);
  const rest = next
    ? [more.length > 0 ? { ...next, message: `${more.length + 1} more from here on are not listed.` } : next]
    : [];
  return [...distinct.slice(0, MAX_ERRORS), ...rest].map(position);
}

const invalid = (errors: SpecError[]): ReadResult => ({ valid: false, errors, warnings: [] });

/** The tree's own fields, each with the type that the spec gave it. */
function rendered(node: Node, path: Path, canonical: unknown): unknown {
  if (node.type === "scalar") return node.value === null ? null : (valueAt(canonical, path) ?? dataOf(node));
  if (node.type === "list") return node.items.map((item, index) => rendered(item, [...path, index], canonical));
  return Object.fromEntries(
    [...node.entries].map(([key, entry]) => [key, rendered(entry.node, [...path, key], canonical)]),
  );
}

function read(bytes: Uint8Array, schemas: KindSchemas, options: ReadOptions): ReadResult {
  if (bytes.length > MAX_SPEC_BYTES) return invalid([tooLarge(bytes.length)]);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const position = positioner(text);
  const misencoded = encodingProblem(bytes, text);
  if (misencoded) return invalid([position(misencoded)]);

  const { tree, problems: syntax } = parse(text);
  if (!tree) return invalid(report(syntax, position));
  const { result, problems } = bind(tree, schemas, options);
  const [mild, grave] = partition(
    problems,
    ({ warning = false, refusesUpload }) => warning && (options.stored || !refusesUpload),
  );
  const warnings = report(mild, position);
  if (!result || syntax.length + grave.length > 0)
    return { valid: false, errors: report([...syntax, ...grave], position), warnings };
  const { spec, binding } = result;
  return {
    valid: true,
    spec,
    binding,
    warnings,
    locate: (path, message) =>
      position({ offset: offsetOf(result.tree, path), path, message: withOrigins(message, path, binding) }),
    render: () => rendered(result.tree, [], spec.canonical),
  };
}

/** Reads and checks a spec in YAML or JSON. It needs no AWS access, and never throws. */
export function readSpecWith(schemas: KindSchemas, bytes: Uint8Array, options: ReadOptions = {}): ReadResult {
  try {
    return read(bytes, schemas, options);
  } catch (error) {
    return invalid([
      { line: 1, column: 1, path: "", message: `Landfall could not read this spec: ${clipped(messageOf(error))}` },
    ]);
  }
}
