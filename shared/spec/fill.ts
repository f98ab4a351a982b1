import { posix } from "node:path";
import { readAttribute } from "./attributes.ts";
import type { DataProblem } from "./conform.ts";
import type { Path } from "./kind-schema.ts";
import { MAX_DEPTH, MAX_ERRORS, MAX_TEXT, MAX_VALUES } from "./limits.ts";
import { escapeText, formatReference, type Part, partsOf } from "./references.ts";
import type { Binding, Reference, Variable } from "./spec.ts";
import { childOf, type MapNode, type Node, type ScalarNode, treeOf } from "./tree.ts";
import { VAR } from "./variables.ts";
import { clipped, quoted, suggestion } from "./wording.ts";

/** Puts values into the parsed document. They never touch its text, so they cannot change its structure. */

interface Filled {
  tree: Node;
  uses: Binding["uses"];
  problems: DataProblem[];
}

/** Where a value that is not known yet can stay as a reference. Elsewhere its field is left out of the check. */
const TAKES_REFERENCES: unknown[] = ["resources", "outputs"];
const OPEN = Symbol("open");

const isVariable = (part: Part): part is Reference => typeof part !== "string" && part.name === VAR;

function withChild(map: Node | undefined, key: string, node: Node): MapNode {
  const { entries, offset } = map?.type === "map" ? map : { entries: [], offset: 0 };
  const copy: MapNode["entries"] = new Map(entries);
  return { type: "map", offset, entries: copy.set(key, { offset: copy.get(key)?.offset ?? offset, node }) };
}

class Filling {
  readonly uses: Filled["uses"] = [];
  readonly problems: DataProblem[] = [];
  opens = 0;
  readonly #variables: Record<string, Variable>;
  #values = 0;
  #characters = 0;
  #isTooLarge = false;

  constructor(variables: Record<string, Variable>) {
    this.#variables = variables;
  }

  /** Undefined where the node is left out. */
  fill(node: Node, path: Path): Node | undefined {
    if (node.type === "scalar")
      return node.text.includes(`{${VAR}.`) && !this.#isTooLarge ? this.#scalar(node, path) : node;
    if (node.type === "list") {
      return { ...node, items: node.items.flatMap((item, index) => this.fill(item, [...path, index]) ?? []) };
    }
    const entries: MapNode["entries"] = new Map();
    for (const [key, entry] of node.entries) {
      const { opens } = this;
      const filled = this.fill(entry.node, [...path, key]);
      // An import's name must stay, for the references to it.
      const child = path.length === 1 && path[0] === "imports" && this.opens > opens ? treeOf("open") : filled;
      if (child) entries.set(key, { ...entry, node: child });
    }
    return { ...node, entries };
  }

  #refuse(path: Path, message: string): undefined {
    this.problems.push({ path, message });
  }

  #read(reference: Reference, path: Path): unknown {
    const [name = "", ...steps] = reference.attribute.split(".");
    const variable = Object.hasOwn(this.#variables, name) ? this.#variables[name] : undefined;
    if (!variable) {
      const hint = this.problems.length > MAX_ERRORS ? "" : suggestion(name, Object.keys(this.#variables));
      return this.#refuse(path, `No variable is named ${quoted(name)}.${hint}`);
    }
    this.uses.push({ path, name });
    if (variable.from === "open") {
      this.opens++;
      return OPEN;
    }
    const value = steps.length > 0 ? readAttribute(variable.value, steps.join(".")) : variable.value;
    return value === undefined ? this.#refuse(path, `${clipped(formatReference(reference))} has no value.`) : value;
  }

  /** One value can be used thousands of times, so the limits on a file's size hold for what is filled in too. */
  #fits(value: unknown, depth: number): boolean {
    this.#characters += typeof value === "string" ? value.length : 0;
    if (++this.#values > MAX_VALUES || this.#characters > MAX_TEXT || depth > MAX_DEPTH) return false;
    if (typeof value !== "object" || value === null) return true;
    return Object.entries(value).every(([key, member]) => {
      this.#characters += Array.isArray(value) ? 0 : key.length;
      return this.#fits(member, depth + 1);
    });
  }

  #scalar(node: ScalarNode, path: Path): Node | undefined {
    const written = partsOf(node.text);
    const parts: Part[][] = [];
    for (const part of written) {
      const value = isVariable(part) ? this.#read(part, path) : OPEN;
      if (value === undefined) return node;
      if (value === OPEN) {
        if (isVariable(part) && !TAKES_REFERENCES.includes(path[0])) return undefined;
        parts.push([part]);
      } else if (!this.#fits(value, path.length)) {
        this.#isTooLarge = true;
        return this.#refuse(path, "With its variables filled in, the spec is too large or too deeply nested.");
      } else if (written.length === 1) return treeOf(value, node.offset);
      else if (typeof value === "object") {
        const shown = clipped(formatReference(part as Reference));
        return this.#refuse(path, `${shown} is a list, a map or null, so it cannot be part of a text.`);
      } else parts.push(partsOf(String(value)));
    }
    return this.#text(parts.flat(), node, path);
  }

  /** Literal parts are escaped together, so that no reference forms where a value meets the text around it. */
  #text(parts: Part[], { offset }: ScalarNode, path: Path): Node | undefined {
    let [settled, literal] = ["", ""];
    for (const part of parts) {
      if (typeof part === "string") literal += part;
      else if (literal.endsWith("$")) {
        return this.#refuse(path, `${clipped(formatReference(part))} cannot directly follow a value that ends with $.`);
      } else [settled, literal] = [settled + escapeText(literal) + formatReference(part), ""];
    }
    return treeOf(settled + escapeText(literal), offset);
  }
}

export function fillVariables(root: Node, variables: Record<string, Variable>): Filled {
  const filling = new Filling(variables);
  const filled = filling.fill(root, []) ?? root;
  const imports = childOf(filled, "imports");
  // To the rest of the check, a value that is not known yet is just like an import's.
  const needsImport = filling.opens > 0 && (imports?.type ?? "map") === "map";
  const tree = needsImport ? withChild(filled, "imports", withChild(imports, VAR, treeOf("open"))) : filled;
  return { tree, uses: filling.uses, problems: filling.problems };
}

/** Turns `./name` and `../name` into whole names. With no stack, only the name itself can be checked. */
export function placeImports(root: Node, stack: string | undefined): Pick<Filled, "tree" | "problems"> {
  const problems: DataProblem[] = [];
  const section = childOf(root, "imports");
  if (section?.type !== "map") return { tree: root, problems };
  const entries = new Map(section.entries);
  for (const [name, { offset, node }] of section.entries) {
    if (node.type !== "scalar" || !/^\.\.?\//.test(node.text)) continue;
    const joined = posix.join(posix.dirname(stack ?? ""), node.text);
    if (stack !== undefined && joined.startsWith("../")) {
      problems.push({ path: ["imports", name], message: `From the stack ${stack}, this leads above the top level.` });
    }
    entries.set(name, { offset, node: treeOf(joined.replace(/^(\.\.\/)+/, ""), node.offset) });
  }
  return { tree: withChild(root, "imports", { ...section, entries }), problems };
}
