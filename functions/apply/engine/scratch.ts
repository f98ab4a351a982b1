import { mkdir, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Stack, StepEventMetadata } from "@pulumi/pulumi/automation/index.js";
import { type Entry, entriesOf, parseCheckpoint } from "../../../shared/store/checkpoint.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import type { Result } from "../protocol.ts";
import { Operation, refresh } from "./operation.ts";
import { type Declaration, declareResources } from "./program/program.ts";
import { ReplacedResourceWanted } from "./program/signals.ts";
import { contextFor, type Session } from "./session.ts";
import { inDependencyOrder, revive } from "./state/edits.ts";
import { openStack } from "./workspace.ts";

const folder = (): string => join(tmpdir(), "backend");
const fileOf = ({ job }: Session): string => join(folder(), stateKeys.checkpoint(job.stack));

/** Nothing in the copy is protected, so that a preview is whole and can say what the guard would refuse. */
async function write(session: Session, entries: readonly Entry[]): Promise<void> {
  await mkdir(dirname(fileOf(session)), { recursive: true });
  await writeFile(join(folder(), ".pulumi/meta.yaml"), "version: 1\n");
  const stored = session.checkpoint;
  if (!stored) return;
  const resources = inDependencyOrder(entries).map((entry) => ({ ...entry, protect: false }));
  const latest = stored.checkpoint.latest && { ...stored.checkpoint.latest, resources, pending_operations: [] };
  await writeFile(fileOf(session), JSON.stringify({ ...stored, checkpoint: { ...stored.checkpoint, latest } }));
}

/** A backend in the temporary folder with a copy of the state, so that a preview can neither lock nor alter it. */
export class Scratch {
  entries: Entry[];
  /** What the program had to say in the last preview. */
  declaration: Pick<Declaration, "notes" | "partlyKnown"> = { notes: [], partlyKnown: new Map() };
  readonly #session: Session;
  readonly #stack: Stack;

  static async open(session: Session, entries: Entry[]): Promise<Scratch> {
    await write(session, entries);
    return new Scratch(session, await openStack(session, `file://${folder()}`), entries);
  }

  private constructor(session: Session, stack: Stack, entries: Entry[]) {
    this.#session = session;
    this.#stack = stack;
    this.entries = entries;
  }

  /** Returns a result only if it failed. */
  async refresh(): Promise<Result | undefined> {
    const failure = await refresh(this.#stack, this.#session, this.entries);
    if (!failure) this.entries = entriesOf(parseCheckpoint(await readFile(fileOf(this.#session), "utf8")));
    return failure;
  }

  /** The steps that an apply would take, in order, or why there are none to show. */
  async preview(): Promise<StepEventMetadata[] | Result> {
    for (;;) {
      const operation = new Operation(this.#session, this.entries);
      const context = contextFor(this.#session, this.entries, { protects: () => false }, operation.onError);
      const seen: StepEventMetadata[] = [];
      try {
        await this.#stack.preview({
          ...operation.options(({ resourcePreEvent }) => resourcePreEvent && seen.push(resourcePreEvent.metadata)),
          program: operation.program(async () => {
            this.declaration = await declareResources(context);
          }),
        });
        return seen;
      } catch (error) {
        if (!(operation.thrown instanceof ReplacedResourceWanted)) return operation.explain(error);
        this.entries = revive(this.entries, operation.thrown.entry);
        await write(this.#session, this.entries);
      }
    }
  }
}
