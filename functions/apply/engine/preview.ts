import { DEFAULTS } from "../../../shared/kinds/registry/defaults.ts";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { accountOf } from "../../../shared/settings.ts";
import { entriesOf, isManaged } from "../../../shared/store/checkpoint.ts";
import type { Result } from "../protocol.ts";
import { inspectState } from "./inspect.ts";
import { describeSteps } from "./plan/steps.ts";
import { asOne, foresee } from "./preflight.ts";
import { Scratch } from "./scratch.ts";
import { guardFor, type Session } from "./session.ts";
import { restore } from "./state/edits.ts";

export async function preview(session: Session): Promise<Result> {
  const { job, spec, target, checkpoint, lastApplied } = session;
  const stored = entriesOf(checkpoint);
  const { forget, stale } = await inspectState(session, stored);
  const own = stored.filter((entry) => !forget.includes(entry));
  const scratch = await Scratch.open(session, job.undoing && lastApplied ? restore(own, lastApplied.inventory) : own);
  const beforeRefresh = [...scratch.entries, ...forget];
  const failure = (job.refresh || stale) && own.some(isManaged) ? await scratch.refresh() : undefined;
  const steps = failure ?? (await scratch.preview());
  if (!Array.isArray(steps)) return steps;
  const refusal = asOne((await foresee(steps, scratch.entries, session)).refusals)?.reason;
  const described = describeSteps(steps, {
    types: TYPES,
    defaults: DEFAULTS,
    account: accountOf(target),
    guard: guardFor(session, scratch.entries),
    kindOf: (name) =>
      spec.resources[name]?.kind ?? lastApplied?.checks.find((check) => check.name === name)?.kind ?? "",
    stored: beforeRefresh,
    refreshed: scratch.entries,
    partlyKnown: scratch.declaration.partlyKnown,
  });
  return { outcome: "previewed", ...described, refusal, notes: scratch.declaration.notes.toSorted() };
}
