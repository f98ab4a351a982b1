import { SCHEMAS } from "../../shared/kinds/registry/schemas.ts";
import type { KindSchema } from "../../shared/spec/kind-schema.ts";
import { eventsSchema } from "./events-schema.ts";
import { indexPage, kindPage } from "./kind-page.ts";
import { specSchema } from "./spec-schema.ts";

/** Everything in this folder is generated. */
export const KIND_PAGES = "docs/kinds";

const LONGEST_LINE = 400;

/** JSON with about one field of a schema on each line, so that a change to a kind is a small diff. */
function layOut(value: unknown, indent = ""): string {
  const flat = JSON.stringify(value);
  if (flat.length <= LONGEST_LINE || typeof value !== "object" || value === null) return flat;
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(
      ([key, member]) =>
        `${indent}  ${Array.isArray(value) ? "" : `${JSON.stringify(key)}: `}${layOut(member, `${indent}  `)}`,
    );
  return `${flat[0]}\n${members.join(",\n")}\n${indent}${flat.at(-1)}`;
}

const json = (value: unknown): string => `${layOut(value)}\n`;

/** The text of each generated file, by its path in the project. */
export function generatedFiles(): Map<string, string> {
  const kinds = Object.entries<KindSchema>(SCHEMAS).sort(([a], [b]) => (a < b ? -1 : 1));
  return new Map([
    ["schemas/spec.schema.json", json(specSchema(kinds))],
    ["schemas/events.schema.json", json(eventsSchema())],
    [`${KIND_PAGES}/README.md`, indexPage(kinds)],
    ...kinds.map(([name, kind]) => [`${KIND_PAGES}/${name}.md`, kindPage(name, kind)] as const),
  ]);
}
