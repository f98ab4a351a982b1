import { digest } from "../../shared/digest.ts";
import { readSpec } from "../../shared/kinds/registry/schemas.ts";
import { readHistory, readRecord } from "../../shared/store/history.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { type Release, release } from "../../shared/store/release.ts";
import type { Store } from "../../shared/store/store.ts";
import { exitBy, type FollowOptions, watch } from "../follow.ts";
import { Installation } from "../installation.ts";
import { extensionOf } from "../stack-name.ts";
import { requireHead } from "../stacks.ts";
import { uploadSpec } from "../upload.ts";

interface Good extends Release {
  deploymentId: string;
}

/** Equal for two specs that differ only in comments or layout. */
function meaningOf({ source }: Release): string {
  const result = readSpec(Buffer.from(source));
  return digest(result.valid ? result.spec.canonical : source, 32);
}

async function releaseOf(store: Store, stack: string, deploymentId: string): Promise<Good> {
  return { ...(await store.require(stateKeys.release(stack, deploymentId), release)), deploymentId };
}

async function chosen(store: Store, stack: string, deploymentId: string): Promise<Good> {
  const record = await readRecord(store, stack, deploymentId);
  if (record?.status === "SUCCEEDED") return releaseOf(store, stack, deploymentId);
  throw new Error(`--to needs a deployment of ${stack} that SUCCEEDED. "landfall history ${stack}" lists them.`);
}

/** The last good spec if the stack has left it, and otherwise the good one before that. */
async function previous(store: Store, stack: string): Promise<Good> {
  const { lastGood, dirty } = await requireHead(store, stack);
  if (!lastGood) throw new Error(`The stack ${stack} has no good deployment to return to.`);
  const current = { ...(await store.require(lastGood.release, release)), deploymentId: lastGood.deploymentId };
  if (dirty) return current;
  const running = meaningOf(current);
  for (const { status, deploymentId } of await readHistory(store, stack)) {
    if (status !== "SUCCEEDED") continue;
    const candidate = await releaseOf(store, stack, deploymentId);
    if (meaningOf(candidate) !== running) return candidate;
  }
  throw new Error(`The stack ${stack} runs the only good spec that it has had, so there is nothing to return to.`);
}

export async function rollback(
  stack: string,
  options: FollowOptions & { to?: string },
  installation = new Installation(),
): Promise<void> {
  const { store } = installation;
  const good = await (options.to ? chosen(store, stack, options.to) : previous(store, stack));
  const ticket = await uploadSpec(installation, stack, good.source, extensionOf(good.spec.key));
  exitBy(await watch(installation, ticket, `Uploaded the spec of ${good.deploymentId} again.`, options));
}
