import { isEmptyObject, uniq } from "es-toolkit";
import type * as z from "zod";
import type { KindSchema } from "../../shared/spec/kind-schema.ts";
import { choicesOf, definitionOf, type Schema, shapeOf, typeOf } from "../../shared/spec/shape.ts";
import { descriptionOf, limitsOf } from "./facts.ts";

const NOTICE = "<!-- Written by `npm run generate` from the schemas in shared/kinds. -->";
const TYPE_WORDS = {
  string: "text",
  number: "number",
  boolean: "boolean",
  list: "list",
  object: "map",
  any: "anything",
};

/** Outside code spans, `<name>` would vanish as a tag and `*` would begin an emphasis. */
const prose = (text: string): string =>
  text.replace(/`[^`]*`|[<*]/g, (match) => (match.length > 1 ? match : `\\${match}`));

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

function range(least: number | undefined, most: number | undefined, unit = ""): string {
  if (least !== undefined && most !== undefined)
    return least === most ? ` (${least}${unit})` : ` (${least} to ${most}${unit})`;
  if (most !== undefined) return ` (up to ${most}${unit})`;
  return least === undefined || unit ? "" : ` (${least} or more)`;
}

/** Collects a section for each nested map of fields. One that can stand in several places is written once. */
class Sections {
  readonly #titles = new Map<string, string>();
  readonly #bodies = new Map<string, string>();

  get all(): string[] {
    return [...this.#bodies].filter(([, body]) => body).flatMap(([title, body]) => [`### ${title}`, body]);
  }

  fields({ shape }: z.core.$ZodObjectDef, path: string): string {
    const rows = Object.entries(shape).map(([name, field]) => {
      const { optional, fallback } = shapeOf(field);
      const hasDefault = fallback && !isEmptyObject(fallback.value);
      const unset = hasDefault
        ? `\`${JSON.stringify(fallback.value).replace(/^"(.+)"$/, "$1")}\``
        : optional
          ? ""
          : "required";
      return [
        `\`${name}\``,
        this.#type(field, path ? `${path}.${name}` : name),
        unset,
        prose(descriptionOf(field) ?? ""),
      ];
    });
    return table(["Field", "Type", "Default", "Meaning"], rows);
  }

  #type(schema: Schema, path: string): string {
    const { branches, nullable } = shapeOf(schema);
    if (branches.some((branch) => typeOf(branch) === "any")) return TYPE_WORDS.any;
    return uniq([...branches.map((branch) => this.#branch(branch, path)), ...(nullable ? ["`null`"] : [])]).join(
      ", or ",
    );
  }

  #branch(branch: Schema, path: string): string {
    const def = definitionOf(branch);
    const choices = choicesOf(branch);
    if (choices) return choices.map((choice) => `\`${choice}\``).join(", ");
    if (def.type === "object") return isEmptyObject(def.shape) ? "map" : this.#link(def, path);
    if (def.type === "record") return `map of ${this.#members(def.valueType, path)}`;
    const limits = limitsOf(branch);
    if (limits.maxItems === 0) return "`[]`";
    if (def.type === "array")
      return `list${range(limits.minItems, limits.maxItems, limits.maxItems === 1 ? " item" : " items")} of ${this.#members(def.element, path)}`;
    if (def.type === "number")
      return (limits.type === "integer" ? "whole number" : "number") + range(limits.minimum, limits.maximum);
    return TYPE_WORDS[typeOf(branch)];
  }

  #members(schema: Schema, path: string): string {
    const type = this.#type(schema, path);
    return type.includes(", ") ? `(${type})` : type;
  }

  #link(def: z.core.$ZodObjectDef, path: string): string {
    let title = path;
    for (let count = 2; this.#bodies.has(title); count++) title = `${path}, form ${count}`;
    // Taking the place first puts a section before those of its own fields.
    this.#bodies.set(title, "");
    const body = this.fields(def, path);
    const earlier = this.#titles.get(body);
    if (earlier) this.#bodies.delete(title);
    else {
      this.#titles.set(body, title);
      this.#bodies.set(title, body);
    }
    return `[fields](#${(earlier ?? title).toLowerCase().replace(/[.,]/g, "").replaceAll(" ", "-")})`;
  }
}

const page = (blocks: string[]): string => `${[NOTICE, ...blocks].join("\n\n")}\n`;

export function kindPage(name: string, { description, fields, attributes }: KindSchema): string {
  const sections = new Sections();
  const own = shapeOf(fields).branches.map((branch) =>
    sections.fields(definitionOf(branch) as z.core.$ZodObjectDef, ""),
  );
  const readable = Object.entries(attributes).map(([path, attribute]) => [
    `\`${path.replace("*", "<name>")}\``,
    TYPE_WORDS[attribute.type],
    prose(attribute.description),
  ]);
  return page([
    `# ${name}`,
    prose(description),
    "## Attributes",
    "A [reference](../spec.md#references) can read these.",
    table(["Attribute", "Type", "Meaning"], readable),
    "## Fields",
    ...own,
    ...sections.all,
  ]);
}

export function indexPage(kinds: [string, KindSchema][]): string {
  const rows = kinds.map(([name, { description }]) => [
    `[${name}](${name}.md)`,
    prose(description.split(/(?<=\.) /)[0] ?? ""),
  ]);
  return page(["# Resource kinds", table(["Kind", "What it is"], rows)]);
}
