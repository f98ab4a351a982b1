import type { EngineEvent, Stack } from "@pulumi/pulumi/automation/index.js";
import { RunError } from "@pulumi/pulumi/errors.js";
import { messageOf } from "../../../shared/errors.ts";
import { resourceNameOf } from "../../../shared/kinds/names.ts";
import type { Entry } from "../../../shared/store/checkpoint.ts";
import type { Change, Result } from "../protocol.ts";
import { type EngineError, engineErrorOf, resultOfEngineErrors, resultOfError } from "./errors.ts";
import { runTransformsWithProgramStore } from "./sdk/unsupported.ts";
import type { Session } from "./session.ts";
import { commonOptions } from "./workspace.ts";

/** A replacement is several steps, of which the create is counted. */
export const CHANGES: Partial<Record<string, Change>> = {
  create: "create",
  update: "update",
  "create-replacement": "replace",
  delete: "delete",
};

/** Watches one command of the engine, so that a failure can be explained. */
export class Operation {
  /** The first error that Landfall's own program threw. */
  thrown: unknown;
  readonly #errors: EngineError[] = [];
  readonly #session: Session;
  readonly #entries: readonly Entry[];

  constructor(session: Session, entries: readonly Entry[]) {
    this.#session = session;
    this.#entries = entries;
  }

  readonly onError = (error: unknown): void => {
    this.thrown ??= error;
  };

  options(
    onEvent?: (event: EngineEvent) => void,
  ): ReturnType<typeof commonOptions> & { onEvent(event: EngineEvent): void } {
    const seen = new Set<string>();
    return {
      ...commonOptions(this.#session),
      onEvent: (event) => {
        // With an older CLI the SDK tails a file of events, and can read its end twice.
        const line = JSON.stringify(event);
        if (seen.has(line)) return;
        seen.add(line);
        const reported = engineErrorOf(event);
        if (reported) this.#errors.push(reported);
        onEvent?.(event);
      },
    };
  }

  program(body: () => Promise<void>): () => Promise<void> {
    return () => {
      runTransformsWithProgramStore();
      return body().catch((error: unknown) => {
        // When a step fails, what the engine reports is the cause, and what the program then throws only follows from it.
        if (!isFromEngine(error)) this.onError(error);
        throw new RunError(messageOf(error));
      });
    };
  }

  /** Whether a step failed, beside whatever the program threw. */
  get hasFailedStep(): boolean {
    return this.#errors.some(({ urn }) => urn && !urn.includes("pulumi:pulumi:Stack::"));
  }

  explainDeath(error: unknown): Result {
    return this.#errors.length > 0 && !isKilled(error) ? this.explain(error) : resultOfError(error);
  }

  explain(error: unknown): Result {
    if (this.#session.stopped.aborted) return { outcome: "interrupted", why: "The engine was asked to stop." };
    if (this.thrown !== undefined && !this.hasFailedStep) return resultOfError(this.thrown);
    const parents = new Map(this.#entries.map(({ urn, parent }) => [urn, parent]));
    return resultOfEngineErrors(error, this.#errors, (urn) =>
      resourceNameOf({ urn, parent: parents.get(urn) }, parents),
    );
  }
}

function isKilled(error: unknown): boolean {
  return /was killed with SIG/.test(messageOf(error));
}

function isFromEngine(error: unknown): boolean {
  const isGrpc = error instanceof Error && "code" in error && typeof error.code === "number";
  return (
    isGrpc || /failed to register new resource|resource monitor (is terminating|shut down)/i.test(messageOf(error))
  );
}

/** Brings the state in line with AWS. Returns a result only if that failed. */
export async function refresh(stack: Stack, session: Session, entries: readonly Entry[]): Promise<Result | undefined> {
  const operation = new Operation(session, entries);
  return stack.refresh(operation.options()).then(
    () => undefined,
    (error: unknown) => operation.explain(error),
  );
}
