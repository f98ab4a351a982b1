// The messages of tfplugin5.proto as they are decoded, and Terraform's values.
import { ExtData } from "@msgpack/msgpack";

export type TfValue = null | boolean | number | string | ExtData | TfValue[] | TfObject;
export interface TfObject {
  [name: string]: TfValue;
}

/** A value that is only known after apply. Terraform sends it as a msgpack extension. */
export const TF_UNKNOWN = new ExtData(0, new Uint8Array(1));

export function isUnknown(value: unknown): value is ExtData {
  return value instanceof ExtData;
}

export function isTfObject(value: TfValue | undefined): value is TfObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isUnknown(value);
}

/** A resource's state, with the bytes that the provider keeps for itself. */
export interface Instance {
  state: TfObject;
  private: Buffer;
}

/** Attribute names, map keys and list indexes, from the top of a resource. */
export type TfPath = (string | number)[];

export interface Problem {
  message: string;
  path: TfPath;
}

export interface Attribute {
  name: string;
  /** A `TfType` as JSON. */
  type: string;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
}

export type TfType =
  "string" | "number" | "bool" | "dynamic" | ["list" | "set" | "map", TfType] | ["object", Record<string, TfType>];

export interface NestedBlock {
  name: string;
  block: Block;
  /** 1 single, 2 list, 3 set. */
  nesting: number;
  maxItems?: number;
}

export interface Block {
  attributes: Attribute[];
  blocks: NestedBlock[];
}

export interface Schemas {
  provider: { block: Block };
  resources: Record<string, { block: Block }>;
  dataSources: Record<string, { block: Block }>;
}
