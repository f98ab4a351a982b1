import { groupBy, isEqual } from "es-toolkit";
import type { Aws } from "../../shared/aws/clients.ts";
import { isAccessDenied, isTransient } from "../../shared/aws/errors.ts";
import type { ResourceHealth } from "../../shared/contract/record.ts";
import { messageOf } from "../../shared/errors.ts";
import { type Clock, type KindHealth, type StoredCheck, type Verdict, worst } from "../../shared/kinds/health.ts";
import { shorten } from "../../shared/text.ts";

export interface Assessment extends Verdict {
  resources: ResourceHealth[];
  /** The checks, where a verdict has added something to remember. */
  changedChecks?: StoredCheck[];
}

type Judged = Verdict & { check?: unknown };

export function verdictOnError(error: unknown): Verdict {
  if (isTransient(error)) return { status: "pending", message: `AWS did not answer: ${messageOf(error)}` };
  if (isAccessDenied(error)) return { status: "failed", message: `Landfall may not read it: ${messageOf(error)}` };
  throw error;
}

async function judgeAll(health: KindHealth, checks: unknown[], aws: Aws, clock: Clock): Promise<Judged[]> {
  try {
    const observations = await health.observe(checks, aws);
    return checks.map((check, index) => health.judge(check, observations[index], clock));
  } catch (error) {
    return checks.map(() => verdictOnError(error));
  }
}

function summaryOf(resources: ResourceHealth[], watched: ReadonlySet<string>): Verdict {
  const verdicts = resources.flatMap(({ name, health, message }) =>
    watched.has(name) && health !== "unchecked" ? [{ status: health, message: `${name}: ${message}` }] : [],
  );
  return verdicts.length > 0 ? worst(verdicts) : { status: "healthy", message: "there is no rollout to wait for" };
}

/** One look at every resource of a stack. The worst verdict wins. */
export async function assess(
  checks: StoredCheck[],
  kinds: Readonly<Record<string, KindHealth | null>>,
  aws: Aws,
  clock: Clock,
): Promise<Assessment> {
  const watched = checks.filter(({ check }) => check !== undefined && check !== "unchecked");
  const judged = new Map<string, Judged | undefined>();
  await Promise.all(
    Object.entries(groupBy(watched, ({ kind }) => kind)).map(async ([kind, group]) => {
      const health = kinds[kind];
      if (!health) throw new Error(`The kind ${kind} has a check but no verdict.`);
      const verdicts = await judgeAll(
        health,
        group.map(({ check }) => check),
        aws,
        clock,
      );
      for (const [index, { name }] of group.entries()) judged.set(name, verdicts[index]);
    }),
  );

  const resources = checks.map(({ name, kind, check }): ResourceHealth => {
    const verdict = judged.get(name);
    if (verdict) return { name, kind, health: verdict.status, message: shorten(verdict.message, 1000) };
    if (check === undefined) return { name, kind, health: "healthy", message: "ready once applied" };
    return { name, kind, health: "unchecked", message: "not waited for" };
  });
  const remembered = checks.map((stored) => ({ ...stored, check: judged.get(stored.name)?.check ?? stored.check }));
  const changed = remembered.some(({ check }, index) => !isEqual(check, checks[index]?.check));
  return {
    ...summaryOf(resources, new Set(judged.keys())),
    resources,
    changedChecks: changed ? remembered : undefined,
  };
}
