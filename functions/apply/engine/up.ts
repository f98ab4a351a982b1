import type { EngineEvent, Stack } from "@pulumi/pulumi/automation/index.js";
import { notAllowed } from "../../../shared/deployment/guard.ts";
import { sentence } from "../../../shared/deployment/run.ts";
import { LandfallError } from "../../../shared/errors.ts";
import { TYPES } from "../../../shared/kinds/registry/types.ts";
import { type Declaration, declareResources } from "../../../shared/program/program.ts";
import { DeletionsHeld, StillThere } from "../../../shared/program/signals.ts";
import {
  type Entry,
  entriesOf,
  isManaged,
  keyOfEntry,
  logicalNameOf,
  readCheckpoint,
} from "../../../shared/state/checkpoint.ts";
import type { Guard } from "../../../shared/state/guard.ts";
import { investigate } from "../../../shared/state/recovery.ts";
import type { Result } from "../protocol.ts";
import { asPending, writeDoubts } from "./doubts.ts";
import { CHANGES, Operation } from "./operation.ts";
import { guardFor, passFor, type Session } from "./session.ts";

export interface Completed {
  declaration: Declaration;
  /** The managed resources that the spec now consists of. */
  kept: Entry[];
  held: boolean;
}

async function currentEntries({ store, job }: Session): Promise<Entry[]> {
  return entriesOf(await readCheckpoint(store, job.stack));
}

/** With every resource declared, the state shows what the engine would delete next. */
async function takeStock(declaration: Declaration, guard: Guard, session: Session): Promise<Completed> {
  const entries = await currentEntries(session);
  const isKept = (entry: Entry): boolean => !entry.delete && declaration.declared.has(keyOfEntry(entry));
  const managed = entries.filter(isManaged);
  const condemned = managed.filter((entry) => !isKept(entry));
  const refused = condemned.filter((entry) => guard.protectsEntry(entry));
  if (refused.length > 0) {
    const names = [...new Set(refused.map((entry) => guard.resourceOf(entry)))];
    const parts = refused
      .map(({ urn, id }) => `${logicalNameOf(urn)} (${id})`)
      .slice(0, 5)
      .join(", ");
    throw new LandfallError("DestroyNotAllowed", notAllowed("delete", names, `${parts} of `));
  }
  const held = session.job.operation === "apply" && condemned.some(({ type }) => !TYPES[type]?.retained);
  const kept = managed.filter(isKept);
  session.report({ type: "guarded", names: guard.preciousIn(entries) });
  return { declaration, kept, held };
}

/** A failure stands unless one of the failed creates took effect after all, as when a retry meets its own first try. */
async function reconsider(result: Result, failedCreates: Entry[], session: Session): Promise<Result> {
  if (result.outcome !== "failed" || failedCreates.length === 0) return result;
  const { owner, aws } = session;
  const { orphans, busy } = await investigate(asPending(failedCreates), await currentEntries(session), {
    types: TYPES,
    owner,
    aws,
  });
  if (orphans.length > 0)
    return { outcome: "interrupted", why: sentence(`A create took effect although it failed: ${result.reason}`) };
  await writeDoubts(
    session,
    failedCreates.filter(({ urn }) => busy.includes(logicalNameOf(urn))),
  );
  return result;
}

/** One `pulumi up`. */
export async function up(stack: Stack, session: Session, entries: Entry[]): Promise<Completed | StillThere | Result> {
  const guard = guardFor(session, entries);
  const operation = new Operation(session, entries);
  const failedCreates: Entry[] = [];
  let doubtsWritten = Promise.resolve();
  let completed: Completed | undefined;
  let engineFinished = false;

  const onEvent = ({ resourcePreEvent, resOutputsEvent, resOpFailedEvent, summaryEvent }: EngineEvent): void => {
    if (summaryEvent) engineFinished = true;
    const step = (resourcePreEvent ?? resOutputsEvent ?? resOpFailedEvent)?.metadata;
    const state = step?.new ?? step?.old;
    if (!step || !state || !isManaged(state) || ["same", "read", "discard"].includes(step.op)) return;
    const change = CHANGES[step.op];
    if (resourcePreEvent) session.report({ type: "touched" });
    if (resOutputsEvent && change) session.report({ type: "changed", change });
    if (resOpFailedEvent && (change === "create" || change === "replace")) {
      const { urn, type, inputs, parent, provider } = state;
      failedCreates.push({ urn, type, custom: true, inputs, parent, provider });
      doubtsWritten = doubtsWritten.then(() => writeDoubts(session, failedCreates));
    }
  };
  const program = operation.program(async () => {
    const declaration = await declareResources(passFor(session, entries, guard, operation.onError));
    completed = await takeStock(declaration, guard, session);
    if (completed.held) throw new DeletionsHeld();
  });

  try {
    await stack.up({ ...operation.options(onEvent), program });
    if (!completed) throw new Error("The engine finished without running the whole program.");
    if (session.job.operation === "remove")
      session.report({ type: "guarded", names: guard.preciousIn(await currentEntries(session)) });
    return completed;
  } catch (error) {
    await doubtsWritten;
    const { thrown } = operation;
    const onPurpose = engineFinished && !operation.hasFailedStep && !session.stopped.aborted;
    if (onPurpose && thrown instanceof DeletionsHeld && completed) return completed;
    if (onPurpose && thrown instanceof StillThere) return thrown;
    // An engine that was killed proves nothing, whatever the program threw as it went.
    if (!engineFinished) return operation.explainDeath(error);
    return reconsider(operation.explain(error), failedCreates, session);
  }
}
