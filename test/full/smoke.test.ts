// The checks of `npm run smoke:aws`, on the install that the tests share. test/install covers installing and uninstalling.
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKS } from "../../scripts/smoke/checks.ts";
import { hasPassed, reportOf } from "../../scripts/smoke/report.ts";
import { runSmoke } from "../../scripts/smoke/run.ts";
import { Site } from "../../scripts/smoke/site.ts";
import { inCloud } from "../faults/inventory.ts";
import { aws, cloud } from "../support/cloud.ts";
import { inject } from "../support/faults.ts";
import { unique } from "../support/stack.ts";

test("every check of the smoke test passes, and it leaves nothing behind", async () => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "landfall-smoke-"));
  const prefix = unique("smoke");
  // The second is slow, so that its deployment is still running when it is stopped.
  const [first, second, exiting, broken] = ["1", "slow-10", "exit", "crash"].map((tag) => ({ image: `app:${tag}` }));
  const smoke = {
    checks: CHECKS,
    prefix,
    containers: { first, second, exiting, broken },
    // Lowering the function's own limit would cut the other tests' slices too.
    shortenSlices: (_, stack) => inject({ on: "invocation", function: "landfall-apply", stack, timeoutSeconds: 3 }),
    install: async () => new Site(aws, cloud.installed, folder.path),
    uninstall: async () => "",
    onStep() {},
  };
  const steps = await runSmoke(smoke, new AbortController().signal);

  const report = reportOf(steps, {});
  expect(hasPassed(steps), report).toBe(true);
  // The breaker counts only the second of these, so they end in different ways.
  expect(report).toMatch(/then exits\n.*keep crashing.*\n.*never starts\n.*ECS rolled back/);
  expect([...(await inCloud(`${prefix}-hosts`)), ...(await inCloud(`${prefix}-web`))]).toEqual([]);
});
