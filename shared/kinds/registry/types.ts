import type { ResourceType, ResourceTypes } from "../resource-type.ts";
import type { KindName } from "./schemas.ts";

const TYPES_BY_KIND: Record<KindName, ResourceTypes> = {};

export const TYPES: ResourceTypes = Object.assign({}, ...Object.values(TYPES_BY_KIND));

export function typeOf(token: string): ResourceType | undefined {
  return TYPES[token];
}
