import { minBy } from "es-toolkit";
import * as z from "zod";
import { counterpart } from "./aws-names.ts";
import type { Path, Problem } from "./kind-schema.ts";
import { MAX_ERRORS } from "./limits.ts";
import { escapeText, formatReference, referencesIn, wholeReference } from "./references.ts";
import { convert, failedChecks } from "./scalars.ts";
import {
  admits,
  choicesOf,
  definitionOf,
  expectation,
  ownChecks,
  type Schema,
  type Shape,
  shapeOf,
  TYPE_NAMES,
  takesNull,
  typeOf,
  type ValueType,
} from "./shape.ts";
import type { Reference } from "./spec.ts";
import { type MapNode, type Node, type ScalarNode, treeOf } from "./tree.ts";
import { isUnknown } from "./unknown.ts";
import { anyOf, clipped, quoted, subject, suggestion } from "./wording.ts";

export interface DataProblem extends Problem {
  /** It points at the key, not at its value. */
  atKey?: boolean;
  /** The data lacks the schema's shape here, so code that is typed by the schema must not see it. */
  misshapen?: boolean;
}

/** A place that wants something other than text, and holds a reference or an unknown value for now. */
export interface Gap {
  path: Path;
  text: string;
  wants: Exclude<ValueType, "string"> | "texts";
}

export interface Conformed {
  /** Converted, with defaults filled in. References stay as text. */
  data: unknown;
  problems: DataProblem[];
  gaps: Gap[];
  /** Each text that holds `${`. */
  templates: { path: Path; text: string }[];
}

/** Gives a reference's type where that is known. Without one, references are already resolved and `${…}` is text. */
export type ReferenceTypes = (reference: Reference) => ValueType | undefined;

const ANYTHING = z.unknown();
const NODE_TYPES = { list: "list", map: "object" } as const;

/** Walks a tree and a schema together. */
class Walk {
  readonly problems: DataProblem[] = [];
  readonly gaps: Gap[] = [];
  readonly templates: Conformed["templates"] = [];
  /** By depth, the fields of the maps that lead to the value in hand. */
  readonly #fieldNames = new Map<number, string[]>();
  readonly #types: ReferenceTypes | undefined;

  constructor(types: ReferenceTypes | undefined) {
    this.#types = types;
  }

  value(node: Node, schema: Schema, path: Path): unknown {
    const shape = shapeOf(schema);
    if (node.type === "scalar") return this.#scalar(node, shape, path);
    const fitting = shape.branches.filter((branch) => [NODE_TYPES[node.type], "any"].includes(typeOf(branch)));
    const [first] = fitting;
    if (!first) return this.#misfit(path, `must be ${expectation(shape)}, not a ${node.type}.`);
    if (fitting.length === 1) return this.#collection(node, first, path);

    const trials = fitting.map((branch) => {
      const walk = new Walk(this.#types);
      return { walk, data: walk.#collection(node, branch, path), branch };
    });
    const best = minBy(trials, ({ walk, branch }) => distance(node, branch, walk.problems)) as (typeof trials)[number];
    for (const problem of best.walk.problems) this.problems.push(problem);
    for (const gap of best.walk.gaps) this.gaps.push(gap);
    for (const template of best.walk.templates) this.templates.push(template);
    return best.data;
  }

  #misfit(path: Path, complaint: string): undefined {
    this.problems.push({ path, message: `${subject(path)} ${complaint}`, misshapen: true });
  }

  #scalar(node: ScalarNode, shape: Shape, path: Path): unknown {
    const { text, value } = node;
    const takesText = shape.branches.some((branch) => typeOf(branch) === "string" && !choicesOf(branch));
    if (value === undefined) {
      const none = shape.nullable || !takesText ? "" : ' ("" for empty text)';
      return this.#misfit(
        path,
        `has no value. Write ${expectation(shape)}${none}${shape.optional ? ", or remove it" : ""}.`,
      );
    }
    if (value === null) {
      if (shape.nullable) return null;
      return this.#misfit(
        path,
        `must be ${expectation(shape)}, not null.${takesText ? " Put it in quotes if it is text." : ""}`,
      );
    }
    if (!this.#types && isUnknown(text)) return this.#pending(text, shape.branches, path);
    if (this.#types && text.includes("${")) {
      this.templates.push({ path, text });
      if (referencesIn(text).length > 0) return this.#template(text, shape, path);
    }

    // Of several readings, the first that passes and keeps every character wins. Quotes make no difference.
    const readings = shape.branches
      .map((branch) => ({ branch, data: convert(node, branch) }))
      .filter(({ data }) => data !== undefined)
      .map(({ branch, data }) => ({ data, problems: failedChecks(branch, data, path) }));
    const best = minBy(
      readings,
      ({ data, problems }) => (problems.length > 0 ? 2 : 0) + (String(data) === text ? 0 : 1),
    );
    if (!best) {
      const choices = shape.branches
        .flatMap((branch) => choicesOf(branch) ?? [])
        .filter((it) => typeof it === "string");
      return this.#misfit(path, `must be ${expectation(shape)}.${suggestion(text, choices)}`);
    }
    this.problems.push(...best.problems);
    return best.data;
  }

  #template(text: string, shape: Shape, path: Path): unknown {
    const reference = wholeReference(text);
    const type = reference ? this.#types?.(reference) : "string";
    const fitting = shape.branches.filter((branch) => !type || admits(branch, type));
    if (fitting.length > 0 || !type) return this.#pending(text, fitting, path);
    const found = reference
      ? `${clipped(formatReference(reference))} is ${TYPE_NAMES[type]}`
      : "a reference with more around it is text";
    const inList = type === "list" && typeof path.at(-1) === "number";
    return this.#misfit(
      path,
      `must be ${expectation(shape)}, but ${found}.${inList ? " Write it in place of the whole list." : ""}`,
    );
  }

  /** Admits a value that is not known yet. Its checks run once it is. */
  #pending(text: string, branches: Schema[], path: Path): string {
    const [first] = branches;
    if (!first || branches.some((branch) => admits(branch, "string"))) return text;
    const def = definitionOf(first);
    const ofText = def.type === "array" && shapeOf(def.element).branches.some((branch) => admits(branch, "string"));
    this.gaps.push({ path, text, wants: ofText ? "texts" : (typeOf(first) as Gap["wants"]) });
    return text;
  }

  #collection(node: Exclude<Node, ScalarNode>, branch: Schema, path: Path): unknown {
    const def = definitionOf(branch);
    const [problems, gaps] = [this.problems.length, this.gaps.length];
    let data: unknown;
    if (node.type === "list") {
      const element = def.type === "array" ? def.element : ANYTHING;
      data = node.items.map((item, index) => this.value(item, element, [...path, index]));
    } else if (def.type === "object") data = this.#fields(node, def, path);
    else data = this.#entries(node, def.type === "record" ? def : { keyType: ANYTHING, valueType: ANYTHING }, path);

    const checks = ownChecks(branch);
    if (checks && this.gaps.length === gaps && !this.problems.slice(problems).some((problem) => problem.misshapen)) {
      for (const problem of failedChecks(checks, data, path)) this.problems.push(problem);
    }
    return data;
  }

  #entries(node: MapNode, { keyType, valueType }: { keyType: Schema; valueType: Schema }, path: Path): unknown {
    const data: Record<string, unknown> = {};
    for (const [key, entry] of node.entries) {
      const here = [...path, key];
      if (!this.#usableKey(key, here)) continue;
      for (const problem of failedChecks(keyType, key, here, `The key ${quoted(key)}`)) {
        this.problems.push({ ...problem, atKey: true });
      }
      data[key] = this.value(entry.node, valueType, here);
    }
    return data;
  }

  /** On a feature of a resource, null may be meant to turn off what is on by default. */
  #warnOfNull(field: Schema, path: Path): void {
    const isOfResource = path.length === 3 && path[0] === "resources";
    if (!isOfResource || !shapeOf(field).branches.some((branch) => definitionOf(branch).type === "object")) return;
    this.problems.push({
      path,
      message: `null is the same as leaving ${subject(path)} out, so its default applies.`,
      warning: true,
    });
  }

  #usableKey(key: string, path: Path): boolean {
    const holdsReference = this.#types !== undefined && escapeText(key) !== key;
    if (key !== "__proto__" && !holdsReference) return true;
    const message = holdsReference ? "A key cannot hold a reference." : "__proto__ cannot be a key.";
    this.problems.push({ path, message, atKey: true });
    return false;
  }

  #fields(node: MapNode, { shape: fields, catchall }: z.core.$ZodObjectDef, path: Path): unknown {
    const data: Record<string, unknown> = {};
    const names = Object.keys(fields);
    const outer = typeof path.at(-1) === "string" ? (this.#fieldNames.get(path.length - 1) ?? []) : [];
    this.#fieldNames.set(path.length, names);
    const isOpen = catchall && definitionOf(catchall).type !== "never";
    const misspelt: string[] = [];
    for (const [key, entry] of node.entries) {
      if (Object.hasOwn(fields, key)) continue;
      const here = [...path, key];
      if (!isOpen) {
        const hint = this.problems.length > MAX_ERRORS ? "" : counterpart(key, names, outer) || suggestion(key, names);
        const known = names.length <= 12 ? ` Use ${anyOf(names)}.` : "";
        misspelt.push(hint);
        this.problems.push({
          path: here,
          message: `Unknown field ${quoted(key)}.${hint || known}`,
          atKey: true,
          misshapen: hint !== "",
        });
      } else if (this.#usableKey(key, here)) data[key] = this.value(entry.node, catchall, here);
    }
    for (const name of names) {
      const field = fields[name] as Schema;
      const { optional, nullable, fallback } = shapeOf(field);
      const given = node.entries.get(name)?.node;
      const unset = given?.type === "scalar" && given.value === null && !nullable && takesNull(shapeOf(field));
      if (unset) this.#warnOfNull(field, [...path, name]);
      if (given && !unset) data[name] = this.value(given, field, [...path, name]);
      else if (fallback) data[name] = this.value(treeOf(fallback.value), field, [...path, name]);
      else if (!optional && !misspelt.some((hint) => hint.includes(quoted(name)))) {
        this.#misfit(path, `needs the field ${quoted(name)}.`);
      }
    }
    return data;
  }
}

/** How far `node` is from a union's branch: above all by the fields that tell branches apart, then by all problems. */
function distance(node: Node, branch: Schema, problems: DataProblem[]): number {
  const def = definitionOf(branch);
  if (problems.length === 0 || def.type !== "object" || node.type !== "map") return problems.length;
  const foreign = [...node.entries].filter(([key, { node: value }]) => {
    if (!Object.hasOwn(def.shape, key)) return true;
    const [only, ...others] = shapeOf(def.shape[key] as Schema).branches;
    const isTag = only && others.length === 0 && definitionOf(only).type === "literal";
    return isTag && value.type === "scalar" && convert(value, only) === undefined;
  });
  return foreign.length * 1000 + problems.length;
}

/** Converts a tree to what `schema` describes, and lists all that is wrong with it. Paths begin with `path`. */
export function conform(node: Node, schema: Schema, path: Path, types?: ReferenceTypes): Conformed {
  const walk = new Walk(types);
  const data = walk.value(node, schema, path);
  return { data, problems: walk.problems, gaps: walk.gaps, templates: walk.templates };
}

/** A copy of `data` with each gap replaced, or left out where `filler` gives undefined. `depth` is that of `data`. */
export function fillGaps({ data, gaps }: Conformed, depth: number, filler: (gap: Gap) => unknown): unknown {
  if (gaps.length === 0) return data;
  const copy = structuredClone(data);
  for (const gap of gaps.toReversed()) {
    const parent = valueAt(copy, gap.path.slice(depth, -1)) as Record<string | number, unknown>;
    const key = gap.path.at(-1) as string | number;
    const value = filler(gap);
    if (value !== undefined) parent[key] = value;
    else if (Array.isArray(parent)) parent.splice(Number(key), 1);
    else delete parent[key];
  }
  return copy;
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Record<string | number, unknown> | undefined)?.[step], data);
}
