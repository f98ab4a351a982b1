import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

/** A hash of plain data that ignores the order of keys. Names are made from it, so it is a stored format. */
export function digest(value: unknown, length: number): string {
  return createHash("sha256")
    .update(stringify(value) ?? "")
    .digest("hex")
    .slice(0, length);
}
