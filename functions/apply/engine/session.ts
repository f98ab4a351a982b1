import { groupBy } from "es-toolkit";
import type { Aws } from "../../../shared/aws/clients.ts";
import { assume, requireTarget } from "../../../shared/aws/target.ts";
import { LandfallError } from "../../../shared/errors.ts";
import type { Owner } from "../../../shared/kinds/names.ts";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";
import type { Settings, Target } from "../../../shared/settings.ts";
import { readAttribute } from "../../../shared/spec/attributes.ts";
import { withImports } from "../../../shared/spec/resolve.ts";
import type { Spec } from "../../../shared/spec/spec.ts";
import { type Checkpoint, type Entry, keyOfEntry, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { type Applied, applied, type Release, release } from "../../../shared/store/release.ts";
import type { Store } from "../../../shared/store/store.ts";
import type { Job, Report } from "../protocol.ts";
import type { ProgramContext } from "./program/context.ts";
import { Guard } from "./state/guard.ts";

export interface Surroundings {
  settings: Settings;
  own: Aws;
  store: Store;
  report(message: Report): void;
  stopped: AbortSignal;
}

/** One job, with all that it reads before the engine starts. */
export interface Session extends Surroundings {
  job: Job;
  spec: Spec;
  release: Release;
  lastApplied: Applied | undefined;
  checkpoint: Checkpoint | undefined;
  owner: Owner;
  target: Target;
  /** The target, with the deploy role. */
  aws: Aws;
}

function specOf({ source, resolutions }: Release): Spec {
  const read = readSpec(new TextEncoder().encode(source), { stored: true });
  if (!read.valid) throw new LandfallError("InvalidSpec", `The stored spec is not valid: ${read.errors[0]?.message}`);
  if (read.spec.state === "absent") return { ...read.spec, resources: {}, outputs: {} };
  return withImports(read.spec, ({ name, attribute }) => readAttribute(resolutions.imports[name], attribute)).spec;
}

export async function openSession(job: Job, surroundings: Surroundings): Promise<Session> {
  const { settings, own, store } = surroundings;
  const target = requireTarget(settings, job.stack);
  const [stored, lastApplied, checkpoint] = await Promise.all([
    store.require(job.release, release),
    job.lastApplied === undefined ? undefined : store.require(job.lastApplied, applied),
    readCheckpoint(store, job.stack),
  ]);
  return {
    ...surroundings,
    job,
    spec: specOf(stored),
    release: stored,
    lastApplied,
    checkpoint,
    owner: { install: settings.install, stack: job.stack },
    target,
    aws: assume(own, target.roleArn, target.region),
  };
}

export function guardFor({ job, spec, lastApplied }: Session, entries: readonly Entry[]): Guard {
  // The last good spec's allowDestroy was meant for its own deployment, not for a return to it.
  const names = spec.state === "absent" ? "all" : job.rollingBack ? [] : spec.allowDestroy;
  return new Guard(TYPES, { names, keeping: job.undoing ? lastApplied?.inventory : undefined }, entries);
}

export function contextFor(
  session: Session,
  entries: readonly Entry[],
  guard: ProgramContext["guard"],
  onError: ProgramContext["onError"],
): ProgramContext {
  const { job, spec, owner, target, aws } = session;
  return {
    spec,
    resolutions: session.release.resolutions,
    owner,
    target,
    aws,
    types: TYPES,
    stored: new Map(Object.entries(groupBy(entries, keyOfEntry))),
    guard,
    established: new Set(session.lastApplied?.checks.map(({ name }) => name)),
    startedAt: job.startedAt,
    force: job.force,
    rollingBack: job.rollingBack,
    onError,
  };
}
