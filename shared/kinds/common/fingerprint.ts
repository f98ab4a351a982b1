import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

/** Eight hex digits that depend on the content and not on the order of keys. Parts are named by it: a stored format. */
export function fingerprint(value: string | object): string {
  return createHash("sha256").update(stringify(value)).digest("hex").slice(0, 8);
}
