import type { DataProblem } from "./conform.ts";
import type { Attribute, KindSchema, KindSchemas, Path } from "./kind-schema.ts";
import { MAX_ERRORS } from "./limits.ts";
import { formatReference, NAME_PATTERN, referencesIn, wholeReference } from "./references.ts";
import { TYPE_NAMES } from "./shape.ts";
import type { Reference } from "./spec.ts";
import { childOf, keysOf, type Node } from "./tree.ts";
import { anyOf, clipped, quoted, suggestion } from "./wording.ts";

/** Such as `${ web.arn }` or `${net.subnets[0]}`: plain text by the rules, and probably not meant to be. */
const NEAR_MISS = new RegExp(`(?<!\\$)\\$\\{( *)(${NAME_PATTERN})\\.[\\w.-]*(.?)`, "g");

/** What the references of one document can name. */
export class Names {
  readonly imports: ReadonlySet<string>;
  readonly schemas: KindSchemas;
  readonly #resources: Node | undefined;
  #complaints = 0;

  constructor(root: Node, schemas: KindSchemas) {
    this.schemas = schemas;
    this.imports = new Set(keysOf(childOf(root, "imports")));
    this.#resources = childOf(root, "resources");
  }

  kindOf(resource: Node | undefined): { name: string; schema: KindSchema } | undefined {
    const kind = childOf(resource, "kind");
    const schema = kind?.type === "scalar" ? this.schemas.get(kind.text) : undefined;
    return kind?.type === "scalar" && schema ? { name: kind.text, schema } : undefined;
  }

  isResource(name: string): boolean {
    return childOf(this.#resources, name) !== undefined;
  }

  attribute({ name, attribute }: Reference): Attribute | undefined {
    const resource = childOf(this.#resources, name);
    const steps = attribute.split(".");
    const field = childOf(resource, steps[0] ?? "");
    // The keys of a field that is itself a reference are not known yet.
    const hasKey = (key: string): boolean =>
      field?.type === "scalar" ? field.text.startsWith("${") : !!childOf(field, key);
    return Object.entries(this.kindOf(resource)?.schema.attributes ?? {}).find(([pattern]) => {
      const wanted = pattern.split(".");
      return (
        wanted.length === steps.length &&
        steps.every((step, at) => (wanted[at] === "*" ? hasKey(step) : wanted[at] === step))
      );
    })?.[1];
  }

  /** What is wrong with the references in one text. */
  check(text: string, path: Path): DataProblem[] {
    const inText = wholeReference(text) === undefined;
    const messages = new Set(referencesIn(text).map((reference) => this.#complaint(reference, inText)));
    const problems: DataProblem[] = [...messages]
      .filter((message) => message !== undefined)
      .map((message) => ({ path, message }));
    for (const [, spaces, name = "", next] of text.matchAll(NEAR_MISS)) {
      if ((spaces || next !== "}") && (this.isResource(name) || this.imports.has(name))) {
        const message = `This mentions ${quoted(name)} but stays plain text. A reference is \${name.attribute}, with no spaces or brackets.`;
        return [...problems, { path, message, warning: true }];
      }
    }
    return problems;
  }

  #complaint(reference: Reference, inText: boolean): string | undefined {
    const { name } = reference;
    if (this.imports.has(name)) return undefined;
    const resource = childOf(this.#resources, name);
    const kind = this.kindOf(resource);
    const shown = clipped(formatReference(reference));
    const type = this.attribute(reference)?.type;
    if (type) {
      const isCollection = type === "list" || type === "object";
      return inText && isCollection ? `${shown} is ${TYPE_NAMES[type]}, so it cannot be part of a text.` : undefined;
    }
    // An unknown kind is reported where it stands.
    if (resource && !kind) return undefined;
    // Finding a suggestion reads every name, which is not worth it for errors that will only be counted.
    if (this.#complaints++ > MAX_ERRORS) return `${shown} refers to nothing.`;
    if (!kind) {
      const hint = suggestion(name, [...keysOf(this.#resources), ...this.imports]);
      return `No resource or import is named ${quoted(name)}.${hint} For the text itself, write $${shown}.`;
    }
    const known = Object.keys(kind.schema.attributes).flatMap((pattern) =>
      pattern.includes("*")
        ? keysOf(childOf(resource, pattern.split(".")[0] ?? "")).map((key) => pattern.replace("*", () => clipped(key)))
        : pattern,
    );
    const hint = suggestion(reference.attribute, known) || ` Use ${anyOf(known)}.`;
    return `The ${kind.name} ${quoted(name)} has no attribute ${quoted(reference.attribute)}.${hint}`;
  }
}
