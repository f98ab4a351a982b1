import type { KindSchema } from "../../shared/kinds/kind.ts";
import { SCHEMAS } from "../../shared/kinds/registry/schemas.ts";
import { eventsSchema } from "./events-schema.ts";
import { indexPage, kindPage } from "./kind-page.ts";
import { specSchema } from "./spec-schema.ts";

/** Everything in this folder is generated. */
export const KIND_PAGES = "docs/kinds";

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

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
