import type { Path } from "./kind-schema.ts";

export interface ScalarNode {
  type: "scalar";
  offset: number;
  /** The characters as typed, without quotes. A text field takes these, so `1.10` stays `1.10`. */
  text: string;
  /** What YAML makes of them. Undefined where nothing was typed, which differs from `null`. */
  value: string | number | boolean | null | undefined;
}

interface ListNode {
  type: "list";
  offset: number;
  items: Node[];
}

export interface MapNode {
  type: "map";
  offset: number;
  entries: Map<string, { offset: number; node: Node }>;
}

/** A document with its aliases and merge keys expanded. Offsets count characters from the start of the file. */
export type Node = ScalarNode | ListNode | MapNode;

/** Plain data as a tree, so that it is converted and checked just as a file is. */
export function treeOf(data: unknown, offset = 0): Node {
  if (Array.isArray(data)) return { type: "list", offset, items: data.map((item) => treeOf(item, offset)) };
  if (typeof data === "object" && data !== null) {
    const present = Object.entries(data).filter(([, value]) => value !== undefined);
    const entries = new Map(present.map(([key, value]) => [key, { offset, node: treeOf(value, offset) }]));
    return { type: "map", offset, entries };
  }
  return { type: "scalar", offset, text: String(data), value: data as ScalarNode["value"] };
}

/** A tree as plain data. What YAML would alter, such as `1.10`, `0012` or `True`, stays text as it was typed. */
export function dataOf(node: Node): unknown {
  if (node.type === "list") return node.items.map(dataOf);
  if (node.type === "map")
    return Object.fromEntries([...node.entries].map(([key, entry]) => [key, dataOf(entry.node)]));
  return node.value === null || String(node.value) === node.text ? node.value : node.text;
}

export function withEntries(node: MapNode, keep: (key: string) => boolean): MapNode {
  return { ...node, entries: new Map([...node.entries].filter(([key]) => keep(key))) };
}

export function childOf(node: Node | undefined, key: string): Node | undefined {
  return node?.type === "map" ? node.entries.get(key)?.node : undefined;
}

export function keysOf(node: Node | undefined): string[] {
  return node?.type === "map" ? [...node.entries.keys()] : [];
}

/** Where to point for `path`: at a scalar itself, at the key of a map or list, or at the nearest thing that exists. */
export function offsetOf(root: Node, path: Path, atKey = false): number {
  let node = root;
  let offset = root.offset;
  for (const step of path) {
    const item = node.type === "list" ? node.items[Number(step)] : undefined;
    const entry = node.type === "map" ? node.entries.get(String(step)) : item && { offset: item.offset, node: item };
    if (!entry) break;
    ({ node, offset } = entry);
  }
  return node.type === "scalar" && node.value !== undefined && !atKey ? node.offset : offset;
}
