/**
 * How an upload says that it is a rollback. It does so in the object's metadata, so that the file is the old spec byte
 * for byte, and the right to write the file is still all that it takes.
 */
export interface RollbackUpload {
  /** The deployment whose spec this is, and whose images and parameters are to return. */
  to: string;
  /** Resources that it may delete or replace, besides those that the spec names. */
  allowDestroy: string[];
}

export const ROLLBACK_TO = "landfall-rollback-to";
const ALLOW_DESTROY = "landfall-allow-destroy";

export function toMetadata({ to, allowDestroy }: RollbackUpload): Record<string, string> {
  return { [ROLLBACK_TO]: to, ...(allowDestroy.length > 0 && { [ALLOW_DESTROY]: allowDestroy.join(" ") }) };
}

export function fromMetadata(metadata: Record<string, string> = {}): RollbackUpload | undefined {
  const to = metadata[ROLLBACK_TO];
  return to === undefined ? undefined : { to, allowDestroy: metadata[ALLOW_DESTROY]?.match(/[^\s,]+/g) ?? [] };
}
