import type { Stack } from "@pulumi/pulumi/automation/index.js";
import pMap from "p-map";
import { backendUrl } from "../../../shared/aws/backend-url.ts";
import type { StoredCheck } from "../../../shared/kinds/health.ts";
import { HEALTH } from "../../../shared/kinds/registry/health.ts";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import type { KindName } from "../../../shared/kinds/registry/schemas.ts";
import { type Entry, entriesOf, isManaged, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import type { Applied } from "../../../shared/store/release.ts";
import type { Result } from "../protocol.ts";
import { refresh } from "./operation.ts";
import { clearLocks, prepareState, refuseRemovals } from "./prepare.ts";
import type { Declaration } from "./program/program.ts";
import { ReplacedResourceWanted } from "./program/signals.ts";
import { guardFor, type Session } from "./session.ts";
import { applyGuard, inventoryOf, revive } from "./state/edits.ts";
import { type Completed, up } from "./up.ts";
import { openStack, saveEntries } from "./workspace.ts";

async function finishCheck(
  { name, kind, check, unchecked }: Declaration["checks"][number],
  { aws }: Session,
): Promise<StoredCheck> {
  if (check === undefined || check === "unchecked") return { name, kind, check };
  const finished = (await HEALTH[kind as KindName]?.afterApply?.(check, aws)) ?? check;
  return { name, kind, check: unchecked ? "unchecked" : finished };
}

async function record({ declaration, kept, deferred }: Completed, session: Session): Promise<Result> {
  const checks = await pMap(declaration.checks, (check) => finishCheck(check, session), { concurrency: 8 });
  const applied: Applied = { version: 1, checks, outputs: declaration.outputs, inventory: inventoryOf(kept, TYPES) };
  if (session.job.applied) await session.store.write(session.job.applied, applied);
  return { outcome: "applied", deferred, resources: kept.length, notes: declaration.notes };
}

async function reviveReplaced({ entry }: ReplacedResourceWanted, stack: Stack, session: Session): Promise<Entry[]> {
  const checkpoint = await readCheckpoint(session.store, session.job.stack);
  const stored = entriesOf(checkpoint);
  const old = stored.find(({ urn, id, delete: condemned }) => condemned && urn === entry.urn && id === entry.id);
  if (!checkpoint || !old) throw new Error(`${entry.id} has gone from the state.`);
  const revived = revive(stored, old);
  const entries = applyGuard(revived, guardFor(session, revived));
  await saveEntries(stack, checkpoint, entries);
  return entries;
}

/** Recovers, refreshes if asked to, and applies. Each step leaves the stored state fit for a later slice to go on. */
export async function apply(session: Session): Promise<Result> {
  const { job, store, settings, checkpoint, spec } = session;
  if (!checkpoint && spec.state === "absent") return { outcome: "applied", deferred: false, resources: 0, notes: [] };
  if (job.refresh) await clearLocks(session);
  const stack = await openStack(session, backendUrl(settings.stateBucket, settings.region, process.env));
  let entries = await prepareState(stack, session);
  if (!Array.isArray(entries)) return entries;

  if (job.refresh && entries.some(isManaged)) {
    const failure = await refresh(stack, session, entries);
    if (failure) return failure;
    entries = entriesOf(await readCheckpoint(store, job.stack));
  }
  refuseRemovals(session, entries);

  for (;;) {
    const ending = await up(stack, session, entries);
    if (!(ending instanceof ReplacedResourceWanted)) return "outcome" in ending ? ending : record(ending, session);
    entries = await reviveReplaced(ending, stack, session);
  }
}
