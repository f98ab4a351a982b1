import { mkdir, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import type { PlanStep } from "../../../shared/contract/plan.ts";
import { resourceNameOf } from "../../../shared/kinds/names.ts";
import { type Entry, entriesOf, isManaged, logicalNameOf } from "../../../shared/store/checkpoint.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import type { Result } from "../protocol.ts";
import { CHANGES, Operation, refresh } from "./operation.ts";
import { declareResources } from "./program/program.ts";
import { ReplacedResourceWanted } from "./program/signals.ts";
import { contextFor, guardFor, type Session } from "./session.ts";
import { inDependencyOrder, restore, revive } from "./state/edits.ts";
import type { Guard } from "./state/guard.ts";
import { openStack } from "./workspace.ts";

/** A backend in the temporary folder with a copy of the state, so that a preview can neither lock nor alter it. */
class Scratch {
  readonly folder = join(tmpdir(), "backend");
  readonly #session: Session;
  readonly #file: string;

  constructor(session: Session) {
    this.#session = session;
    this.#file = join(this.folder, stateKeys.checkpoint(session.job.stack));
  }

  /** Nothing in the copy is protected, so that the plan is whole and can say what the guard would refuse. */
  async write(entries: readonly Entry[]): Promise<void> {
    await mkdir(dirname(this.#file), { recursive: true });
    await writeFile(join(this.folder, ".pulumi/meta.yaml"), "version: 1\n");
    const stored = this.#session.checkpoint;
    if (!stored) return;
    const resources = inDependencyOrder(entries).map((entry) => ({ ...entry, protect: false }));
    const latest = stored.checkpoint.latest && { ...stored.checkpoint.latest, resources, pending_operations: [] };
    await writeFile(this.#file, JSON.stringify({ ...stored, checkpoint: { ...stored.checkpoint, latest } }));
  }

  async read(): Promise<Entry[]> {
    return entriesOf(JSON.parse(await readFile(this.#file, "utf8")));
  }
}

function summarise(seen: StepEventMetadata[], guard: Guard, { spec, lastApplied }: Session): Result {
  const states = seen.flatMap((step) => step.new ?? step.old ?? []);
  const parents = new Map(states.map(({ urn, parent }) => [urn, parent]));
  const managed = seen.filter((step) => isManaged(step.new ?? step.old ?? step));
  const steps = managed.flatMap(({ op, urn, type, detailedDiff, diffs = [], keys = [] }): PlanStep[] => {
    const action = CHANGES[op];
    if (!action) return [];
    const name = resourceNameOf({ urn, parent: parents.get(urn) }, parents);
    const logicalName = logicalNameOf(urn);
    const kind = spec.resources[name]?.kind ?? lastApplied?.checks.find((check) => check.name === name)?.kind ?? "";
    const detailed = Object.keys(detailedDiff ?? {});
    const fields = [...new Set(detailed.length > 0 ? detailed : [...diffs, ...keys])].filter(
      (field) => !field.startsWith("tagsAll"),
    );
    const refused = (action === "delete" || action === "replace") && guard.protects(type, logicalName, name);
    return [{ name, kind, logicalName, type, action, fields: fields.sort(), refused }];
  });
  return { outcome: "previewed", steps, same: managed.filter(({ op }) => op === "same").length };
}

export async function preview(session: Session): Promise<Result> {
  const { job, checkpoint, lastApplied } = session;
  const scratch = new Scratch(session);
  let entries = entriesOf(checkpoint);
  if (job.undoing && lastApplied) entries = restore(entries, lastApplied.inventory);
  await scratch.write(entries);
  const stack = await openStack(session, `file://${scratch.folder}`);
  if (job.refresh && entries.some(isManaged)) {
    const failure = await refresh(stack, session, entries);
    if (failure) return failure;
    entries = await scratch.read();
  }

  for (;;) {
    const operation = new Operation(session, entries);
    const context = contextFor(session, entries, { protects: () => false }, operation.onError);
    const seen: StepEventMetadata[] = [];
    try {
      await stack.preview({
        ...operation.options(({ resourcePreEvent }) => resourcePreEvent && seen.push(resourcePreEvent.metadata)),
        program: operation.program(async () => void (await declareResources(context))),
      });
      return summarise(seen, guardFor(session, entries), session);
    } catch (error) {
      if (!(operation.thrown instanceof ReplacedResourceWanted)) return operation.explain(error);
      entries = revive(entries, operation.thrown.entry);
      await scratch.write(entries);
    }
  }
}
