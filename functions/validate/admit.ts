import type { Code } from "../../shared/contract/codes.ts";
import type { SpecVersion } from "../../shared/contract/record.ts";
import { isPinned, type Request, usesLastGood } from "../../shared/contract/request.ts";
import { ROLLBACK_TO, type RollbackUpload } from "../../shared/contract/rollback-upload.ts";
import { digest } from "../../shared/digest.ts";
import { LandfallError } from "../../shared/errors.ts";
import { accountOf, type Target } from "../../shared/settings.ts";
import { readAttribute } from "../../shared/spec/attributes.ts";
import type { External, Problem } from "../../shared/spec/kind-schema.ts";
import { externalsOf, withImports } from "../../shared/spec/resolve.ts";
import type { ReadResult, Spec, SpecError } from "../../shared/spec/spec.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import {
  externalKey,
  imagesIn,
  type Release,
  type Resolutions,
  release,
  restorable,
} from "../../shared/store/release.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import type { Place } from "../../shared/store/subscriptions.ts";
import { shorten } from "../../shared/text.ts";
import type { Candidate } from "../../statemachine/deployment.ts";
import {
  ALLOW_BY_FLAG,
  type Allowance,
  EVERYTHING,
  forwardAllowance,
  notAllowed,
  refusedRemovals,
} from "../../statemachine/guard.ts";
import { readReleasesInUse } from "../common/heads.ts";
import type { Services } from "../common/services.ts";
import type { Assess } from "../common/target-reader.ts";
import { topicsOf } from "./externals.ts";
import { findImporters, refuseIfNeeded, resolveImports } from "./imports.ts";
import { findNeverHealthy } from "./never-healthy.ts";
import { heldBackAfterRollback, holdBack, suspectsOf } from "./pins.ts";
import { SpecErrors } from "./spec-errors.ts";

/** What validation needs of the kinds, and reads in a target. */
export interface Inspector {
  readSpec(bytes: Uint8Array, options: { stored: boolean }): ReadResult;
  /** Resolves the externals, and checks that whatever else the spec names outside itself is there. */
  lookUp(
    spec: Spec,
    externals: External[],
    target: Target,
    services: Services,
  ): Promise<{ values: Resolutions["externals"]; problems: Problem[] }>;
  /** The roles, secrets and log groups that the spec names, and that its tasks and instances could not use. */
  missing?(spec: Spec, target: Target, services: Services): Promise<Problem[]>;
  assess: Assess;
}

export interface Submission {
  request: Request;
  spec: SpecVersion;
  bytes: Uint8Array;
  rollback?: RollbackUpload | undefined;
}

export interface Admission {
  candidate: Candidate;
  release: Release;
  blockedBy?: string | undefined;
  warnings: SpecError[];
  notes: string[];
}

interface Case extends Submission {
  head: StackHead;
  target: Target;
  inspector: Inspector;
  services: Services;
  /** The release of the last good deployment. */
  running: Release | undefined;
  /** Throws if any of the problems is an error, with its place in the file. */
  insist(code: Code, problems: Problem[]): void;
}

type Resolved = { externals: Resolutions["externals"]; heldBack: string[]; notes: string[] };

const MAX_WARNINGS = 20;
const MAX_IMAGES = 20;

function refuseMove({ stack, place }: StackHead, now: Place): void {
  if (!place || (place.accountId === now.accountId && place.region === now.region)) return;
  const from = `account ${place.accountId} in ${place.region}`;
  const to = `account ${now.accountId} in ${now.region}`;
  const remedy = "restore the target, destroy the stack there, and then change the target";
  throw new LandfallError("TargetChanged", `${stack} is deployed to ${from}, but its target is now ${to}: ${remedy}`);
}

/** A plan lists what the guard would refuse, and is not refused itself. */
async function allowanceOf(
  spec: Spec,
  specHash: string,
  { request, rollback, head, inspector, services }: Case,
): Promise<Allowance> {
  const asked = { specHash, allowDestroy: rollback?.allowDestroy ?? [], neverHealthy: [] };
  const dropped = refusedRemovals(forwardAllowance(request, asked, head), spec, head);
  const neverHealthy = await findNeverHealthy(dropped, head, inspector.assess, services);
  const allowance = forwardAllowance(request, { ...asked, neverHealthy }, head);
  const refused = refusedRemovals(allowance, spec, head);
  if (refused.length === 0 || request.purpose !== "deploy") return allowance;
  throw new LandfallError("DestroyNotAllowed", notAllowed("delete", refused) + (rollback ? `. ${ALLOW_BY_FLAG}` : ""));
}

/** The release that a rollback's upload names. The metadata is the uploader's word, so it must fit the file. */
async function releaseToRestore({ to }: RollbackUpload, { head, bytes, services }: Case): Promise<Release> {
  const found = /^[\w-]+$/.test(to) ? await services.store.read(stateKeys.release(head.stack, to), release) : undefined;
  if (found?.source === new TextDecoder().decode(bytes)) return found;
  throw new LandfallError(
    "InvalidRequest",
    `The file's metadata ${ROLLBACK_TO} names ${shorten(to, 100)}, which is no deployment of this spec in ${head.stack}. Upload it without that`,
  );
}

/** An image is looked up by its digest, which may have expired. What else is pinned needs no look-up. */
async function resolveForRollback(
  spec: Spec,
  externals: External[],
  restored: Release,
  inHand: Case,
): Promise<Resolved> {
  const { head, target, inspector, services } = inHand;
  const pinned = restorable(restored.resolutions.externals);
  const toLookUp = externals.flatMap((external) => {
    const value = pinned[externalKey(external.type, external.id)];
    return value === undefined ? [external] : external.type === "image" ? [{ ...external, id: value }] : [];
  });
  const { values, problems } = await inspector.lookUp(spec, toLookUp, target, services);
  inHand.insist("Unresolved", problems);
  const keys = externals.map(({ type, id }) => externalKey(type, id));
  const resolved = Object.fromEntries(keys.map((key) => [key, pinned[key] ?? values[key] ?? ""]));
  const left = (await readReleasesInUse(services.store, head)).map(({ resolutions }) => resolutions.externals);
  return { externals: resolved, heldBack: heldBackAfterRollback(head.heldBack ?? [], left, resolved), notes: [] };
}

async function resolveFor(spec: Spec, externals: External[], inHand: Case): Promise<Resolved> {
  const { request, rollback, head, running, target, inspector, services } = inHand;
  const marks = head.heldBack ?? [];
  if (running && isPinned(request)) return { externals: running.resolutions.externals, heldBack: marks, notes: [] };
  // Once a rollback has run, a redeploy of its file must not undo the pushes that have been deployed since.
  const hasRun = request.trigger.type !== "upload" && head.lastGood?.spec.versionId === inHand.spec.versionId;
  if (rollback && !hasRun) return resolveForRollback(spec, externals, await releaseToRestore(rollback, inHand), inHand);

  const { values, problems } = await inspector.lookUp(spec, externals, target, services);
  inHand.insist("Unresolved", problems);
  const isHeld = rollback !== undefined || usesLastGood(request);
  return holdBack(values, running?.resolutions.externals ?? {}, isHeld ? marks : []);
}

/** Decides, without changing anything, whether a spec may be deployed, and pins down all that it refers to. */
export async function admit(
  submission: Submission,
  head: StackHead,
  target: Target,
  inspector: Inspector,
  services: Services,
): Promise<Admission> {
  const { request, spec: version, bytes, rollback } = submission;
  const { store } = services;
  const read = inspector.readSpec(bytes, { stored: usesLastGood(request) });
  if (!read.valid) throw new SpecErrors("InvalidSpec", read.errors);
  const insist = (code: Code, problems: Problem[]): void => {
    const errors = problems.filter(({ warning }) => !warning).map(({ path, message }) => read.locate(path, message));
    if (errors.length > 0) throw new SpecErrors(code, errors);
  };
  const place = { accountId: accountOf(target).accountId, region: target.region };
  refuseMove(head, place);
  const [importers, running] = await Promise.all([
    findImporters(head.stack, store),
    head.lastGood && store.require(head.lastGood.release, release),
  ]);
  refuseIfNeeded(head.stack, read.spec, importers);

  const inHand: Case = { ...submission, head, target, inspector, services, running, insist };
  const absent = read.spec.state === "absent";
  const specHash = digest(read.spec.canonical, 32);
  const found = absent ? undefined : await admitPresent(read.spec, specHash, inHand);
  const { spec = read.spec, imports = {}, externals = {}, wanted = [], heldBack = [], notes = [] } = found ?? {};
  const resolutions: Resolutions = { imports, externals };
  const isSameSpec = specHash === head.lastGood?.specHash;
  const candidate: Candidate = {
    spec: version,
    specHash,
    fingerprint: digest([specHash, resolutions], 32),
    absent,
    rollout: spec.rollout,
    topics: absent ? [] : topicsOf(spec, wanted, place),
    images: imagesIn(resolutions).slice(0, MAX_IMAGES),
    allowance: found?.allowance ?? EVERYTHING,
    byRollbackCommand: rollback !== undefined,
    heldBack,
    suspects: isSameSpec && running ? suspectsOf(request.trigger, externals, running.resolutions.externals) : [],
  };
  // What runs already has what it needs, so an unchanged spec costs no further reads.
  const isNews = candidate.fingerprint !== head.lastGood?.fingerprint || request.trigger.force;
  if (!absent && isNews) insist("Unresolved", (await inspector.missing?.(spec, target, services)) ?? []);
  const stored: Release = {
    version: 1,
    spec: version,
    source: new TextDecoder().decode(bytes),
    resolutions,
    imports: spec.imports,
    drift: spec.redeployOn.drift,
    returnsTo: rollback?.to,
    usedByOthers: importers.uses,
  };
  return {
    candidate,
    release: stored,
    blockedBy: found?.blockedBy,
    warnings: read.warnings.slice(0, MAX_WARNINGS),
    notes,
  };
}

interface Present extends Resolved {
  /** With its imports filled in. */
  spec: Spec;
  imports: Resolutions["imports"];
  wanted: External[];
  allowance: Allowance;
  blockedBy: string | undefined;
}

async function admitPresent(written: Spec, specHash: string, inHand: Case): Promise<Present> {
  const { request, head, target, running, services, insist } = inHand;
  const allowance = await allowanceOf(written, specHash, inHand);
  const { values, problems, blockedBy } =
    running && isPinned(request)
      ? { values: running.resolutions.imports, problems: [], blockedBy: undefined }
      : await resolveImports(written, head, target, services);
  insist("InvalidImport", problems);
  const filled = withImports(written, ({ name, attribute }) => readAttribute(values[name], attribute));
  insist("InvalidSpec", filled.problems);
  const wanted = externalsOf(filled.spec);
  return {
    ...(await resolveFor(filled.spec, wanted, inHand)),
    spec: filled.spec,
    imports: values,
    wanted,
    allowance,
    blockedBy,
  };
}
