import type { KindSchema } from "../kind.ts";

export const SCHEMAS = {} satisfies Record<string, KindSchema>;

export type KindName = keyof typeof SCHEMAS;
export type SpecOf<Kind extends KindName> = (typeof SCHEMAS)[Kind] extends KindSchema<infer Spec> ? Spec : never;

export function schemaOf(kind: string): KindSchema | undefined {
  return Object.hasOwn(SCHEMAS, kind) ? SCHEMAS[kind as KindName] : undefined;
}
