import { messageOf } from "../../shared/errors.ts";
import type { Check, Means } from "./checks.ts";
import type { Site } from "./site.ts";

export interface Step {
  title: string;
  outcome: "passed" | "failed" | "interrupted" | "skipped";
  seconds: number;
  detail: string;
}

export interface Smoke extends Means {
  checks: Check[];
  /** Starts the names of the stacks. */
  prefix: string;
  install(signal: AbortSignal): Promise<Site>;
  /** Says what is kept. There is no site if the install did not finish. */
  uninstall(site: Site | undefined, signal: AbortSignal): Promise<string>;
  onStep(title: string): void;
}

/** Longer than a deployment's timeout and its rollback's together. */
const STEP_LIMIT_MS = 75 * 60_000;

/** Runs the checks, and then removes what they made, also after a failure or an interrupt. It never throws. */
export async function runSmoke(smoke: Smoke, interrupted: AbortSignal): Promise<Step[]> {
  const steps: Step[] = [];
  const skip = (title: string, detail: string): number => steps.push({ title, outcome: "skipped", seconds: 0, detail });
  const step = async (
    title: string,
    work: (signal: AbortSignal) => Promise<string>,
    ...stops: AbortSignal[]
  ): Promise<boolean> => {
    smoke.onStep(title);
    const began = Date.now();
    const limit = AbortSignal.timeout(STEP_LIMIT_MS);
    const ending = await work(AbortSignal.any([limit, ...stops])).then(
      (detail) => ({ outcome: "passed" as const, detail }),
      (error) =>
        stops.some(({ aborted }) => aborted)
          ? { outcome: "interrupted" as const, detail: "" }
          : { outcome: "failed" as const, detail: limit.aborted ? "It did not end in time." : messageOf(error) },
    );
    steps.push({ title, seconds: Math.round((Date.now() - began) / 1000), ...ending });
    return ending.outcome === "passed";
  };

  let installed: Site | undefined;
  const install = async (signal: AbortSignal): Promise<string> => {
    installed = await smoke.install(signal);
    return "";
  };
  await step("Install", install, interrupted);
  const site = installed;

  /** Each stack that was uploaded, and whether all of its checks have passed. */
  const stacks = new Map<string, boolean>();
  for (const { title, stack: suffix, run } of smoke.checks) {
    const stack = `${smoke.prefix}-${suffix}`;
    if (!site || interrupted.aborted || stacks.get(stack) === false) skip(title, "");
    else stacks.set(stack, await step(title, (signal) => run({ ...smoke, site, stack, signal }), interrupted));
  }

  const left: string[] = [];
  for (const stack of stacks.keys()) {
    // An upload, unlike `landfall destroy`, also takes the place of a first deployment that has not begun.
    const destroy = async (signal: AbortSignal): Promise<string> => {
      const { status, reason } = (await site?.deploy(stack, { state: "absent" }, signal)) ?? {};
      if (status !== "DESTROYED" && status !== "UNCHANGED") throw new Error(`${status}: ${reason}`);
      return "";
    };
    if (!(await step(`Destroy ${stack}`, destroy))) left.push(stack);
  }
  if (left.length === 0) await step("Uninstall", (signal) => smoke.uninstall(site, signal));
  else skip("Uninstall", `Landfall stays installed, so that you can still destroy ${left.join(" and ")}.`);
  return steps;
}
