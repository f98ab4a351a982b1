import type { Request } from "../../shared/contract/request.ts";
import { meaningOfKey } from "../../shared/contract/stack-name.ts";
import { LandfallError } from "../../shared/errors.ts";
import { MAX_SPEC_BYTES } from "../../shared/spec/limits.ts";
import type { SpecFile, SpecFiles } from "../../shared/store/spec-files.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";

/** A stack keeps the file that it was last deployed from. Otherwise the oldest file is the stack's. */
function ownKey(keys: string[], { newest }: StackHead): string | undefined {
  return newest && keys.includes(newest.key) ? newest.key : keys[0];
}

/** The file that an upload, a plan or a redeploy request is about. */
export async function readSource(request: Request, head: StackHead, files: SpecFiles): Promise<SpecFile> {
  const { stack, spec } = request;
  if (!spec) {
    const key = ownKey(await files.keysOf(stack), head);
    const current = key === undefined ? undefined : await files.read({ key }, MAX_SPEC_BYTES);
    if (current) return current;
    throw new LandfallError("UnknownStack", `The stack ${stack} has no spec: upload specs/${stack}.yaml first`);
  }

  const meaning = meaningOfKey(spec.key);
  if (meaning?.type !== (request.purpose === "plan" ? "plan" : "spec") || meaning.stack !== stack) {
    throw new LandfallError("InvalidKey", `The key ${JSON.stringify(spec.key)} does not belong to the stack ${stack}`);
  }
  const [file, keys] = await Promise.all([
    files.read(spec, MAX_SPEC_BYTES),
    meaning.type === "spec" ? files.keysOf(stack) : [],
  ]);
  if (!file) throw new LandfallError("SpecNotFound", `Version ${spec.versionId} of ${spec.key} has been deleted`);
  const own = ownKey(keys, head);
  if (own !== undefined && own !== spec.key) {
    const remedy = `delete one of the two files, and upload the other again`;
    throw new LandfallError(
      "DuplicateSpec",
      `${own} already holds the spec of ${stack}, so ${spec.key} cannot: ${remedy}`,
    );
  }
  return file;
}

/** Whether the file is newer than the one that the head has on record. */
export async function isNewer(file: SpecFile, { newest, earlier = [] }: StackHead, files: SpecFiles): Promise<boolean> {
  if (newest?.versionId === file.versionId) return false;
  if (!newest || file.modified > newest.modified) return true;
  if (file.key === newest.key) {
    // Times have whole seconds, and the version on record may have been deleted, so the bucket's own order decides.
    return (await files.newestOf(file.key, [file.versionId, newest.versionId, ...earlier])) === file.versionId;
  }
  const meaning = meaningOfKey(file.key);
  return meaning?.type === "spec" && (await files.keysOf(meaning.stack)).includes(file.key);
}
