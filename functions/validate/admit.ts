import { assume } from "../../shared/aws/target.ts";
import type { Code } from "../../shared/contract/codes.ts";
import type { SpecVersion } from "../../shared/contract/record.ts";
import { digest } from "../../shared/digest.ts";
import { LandfallError } from "../../shared/errors.ts";
import { readSpec } from "../../shared/kinds/registry/schemas.ts";
import { accountOf, type Target } from "../../shared/settings.ts";
import { readAttribute } from "../../shared/spec/attributes.ts";
import type { Problem } from "../../shared/spec/kind-schema.ts";
import { externalsOf, withImports } from "../../shared/spec/resolve.ts";
import type { Spec } from "../../shared/spec/spec.ts";
import type { Release, Resolutions } from "../../shared/store/release.ts";
import type { StackHead } from "../../shared/store/stack-head.ts";
import { notAllowed } from "../../statemachine/guard.ts";
import type { Admitted } from "../../statemachine/run.ts";
import type { Services } from "../common/services.ts";
import { missingAlarms, type Reader, resolveExternals, topicsOf } from "./externals.ts";
import { refuseIfImported, resolveImports } from "./imports.ts";
import { Rejection } from "./rejection.ts";

export interface Candidate {
  spec: SpecVersion;
  bytes: Uint8Array;
  /** Drift is measured and repaired against what the last good deployment resolved, not against today's tags. */
  pinned?: Resolutions;
  /** A plan lists what the guard would refuse, and is not refused itself. */
  previewOnly: boolean;
}

const MAX_WARNINGS = 20;

function refuseMove({ stack, place }: StackHead, reader: Reader): void {
  if (!place || (place.accountId === reader.accountId && place.region === reader.region)) return;
  const from = `account ${place.accountId} in ${place.region}`;
  const to = `account ${reader.accountId} in ${reader.region}`;
  const remedy = "restore the target, destroy the stack there, and then change the target";
  throw new LandfallError("TargetChanged", `${stack} is deployed to ${from}, but its target is now ${to}: ${remedy}`);
}

/** The engine enforces the guard. Refusing the plain case here keeps such an upload from superseding a good one. */
function refuseRemovals(spec: Spec, { guarded }: StackHead): void {
  const removed = guarded.filter((name) => !Object.hasOwn(spec.resources, name) && !spec.allowDestroy.includes(name));
  if (removed.length > 0) throw new LandfallError("DestroyNotAllowed", notAllowed("delete", removed));
}

/** Decides, without changing anything, whether a spec may be deployed, and pins down all that it refers to. */
export async function admit(
  { spec: version, bytes, pinned, previewOnly }: Candidate,
  head: StackHead,
  target: Target,
  services: Services,
): Promise<{ admitted: Admitted; release: Release }> {
  const read = readSpec(bytes);
  if (!read.valid) throw new Rejection("InvalidSpec", read.errors);
  const insist = (code: Code, problems: Problem[]): void => {
    const errors = problems.filter(({ warning }) => !warning).map(({ path, message }) => read.locate(path, message));
    if (errors.length > 0) throw new Rejection(code, errors);
  };
  const reader: Reader = {
    accountId: accountOf(target).accountId,
    region: target.region,
    in: (region) => assume(services.aws, target.readRoleArn, region),
  };
  refuseMove(head, reader);

  const { spec: written } = read;
  const absent = written.state === "absent";
  const specHash = digest(written.canonical, 32);
  const resolutions: Resolutions = pinned ?? { imports: {}, externals: {} };
  let spec = written;
  let topics: string[] = [];
  if (absent) {
    await refuseIfImported(head.stack, services.store);
  } else {
    // Returning to the last good spec may delete what was made since, as a rollback may.
    if (!previewOnly && specHash !== head.lastGood?.specHash) refuseRemovals(written, head);
    if (!pinned) {
      const imports = await resolveImports(written, head.stack, target, services);
      insist("InvalidImport", imports.problems);
      resolutions.imports = imports.values;
    }
    const filled = withImports(written, ({ name, attribute }) => readAttribute(resolutions.imports[name], attribute));
    insist("InvalidSpec", filled.problems);
    spec = filled.spec;
    const externals = externalsOf(spec);
    if (!pinned) {
      const [resolved, alarms] = await Promise.all([resolveExternals(externals, reader), missingAlarms(spec, reader)]);
      insist("Unresolved", [...resolved.problems, ...alarms]);
      resolutions.externals = resolved.values;
    }
    topics = topicsOf(spec, externals, reader);
  }

  const fingerprint = digest([specHash, resolutions], 32);
  const warnings = read.warnings.slice(0, MAX_WARNINGS);
  const source = new TextDecoder().decode(bytes);
  return {
    admitted: { generation: head.generation, specHash, fingerprint, absent, rollout: spec.rollout, topics, warnings },
    release: { version: 1, spec: version, source, resolutions, imports: spec.imports, drift: spec.redeployOn.drift },
  };
}
