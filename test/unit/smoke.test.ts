// What `npm run smoke:aws` does when things go wrong. test/full runs its checks.
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { hasPassed, reportOf } from "../../scripts/smoke/report.ts";
import { runSmoke } from "../../scripts/smoke/run.ts";
import { shortenSlices } from "../../scripts/smoke/short-slices.ts";
import { fakeAws } from "./fleet/fakes.ts";

const pass = async () => "fine";
const fail = () => Promise.reject(new Error("It broke."));

/** Two checks of the stack `hosts`, of which `first` is one, and then one of `web`. */
async function run({ first = pass, install = pass, destroyed = "DESTROYED" }) {
  const interrupt = new AbortController();
  const deploy = async (_stack, spec, signal) => {
    signal.throwIfAborted();
    expect(spec).toEqual({ state: "absent" });
    return { status: destroyed, reason: "" };
  };
  const checks = [
    { title: "one", stack: "hosts", run: ({ signal }) => first(interrupt, signal) },
    { title: "two", stack: "hosts", run: pass },
    { title: "three", stack: "web", run: pass },
  ];
  const smoke = {
    checks,
    prefix: "s",
    install: (signal) => install(interrupt, signal).then(() => ({ deploy })),
    uninstall: async (_site, signal) => signal.throwIfAborted() ?? "",
    onStep() {},
  };
  const steps = await runSmoke(smoke, interrupt.signal);
  expect(hasPassed(steps)).toBe(false);
  return steps.map(({ title, outcome }) => `${title} ${outcome}`).join(", ");
}

const interrupted = (interrupt, signal) => Promise.all([sleep(60_000, "", { signal }), interrupt.abort()]);

test.each([
  [
    "a failure skips the rest of its stack only",
    { first: fail },
    "Install passed, one failed, two skipped, three passed, Destroy s-hosts passed, Destroy s-web passed, Uninstall passed",
  ],
  [
    "an interrupt ends the checks, and not the clean-up",
    { first: interrupted },
    "Install passed, one interrupted, two skipped, three skipped, Destroy s-hosts passed, Uninstall passed",
  ],
  [
    "half an install is removed",
    { install: interrupted },
    "Install interrupted, one skipped, two skipped, three skipped, Uninstall passed",
  ],
  [
    "Landfall stays while a stack does",
    { destroyed: "FAILED" },
    "Install passed, one passed, two passed, three passed, Destroy s-hosts failed, Destroy s-web failed, Uninstall skipped",
  ],
])("%s", async (_, scenario, expected) => {
  expect(await run(scenario)).toBe(expected);
});

test("the report names neither the account nor who ran it", () => {
  const detail =
    "arn:aws:sts::210987654321:assumed-role/Admin/someone@example.com and ASIAEXAMPLEEXAMPLE12 may not\n" +
    `read s3://landfall-state-210987654321-eu-west-1, ${homedir()}/.aws or http://me:secret@proxy. Ask ops@example.com`;
  expect(reportOf([{ title: "Install", outcome: "failed", seconds: 3, detail }], { Region: "eu-west-1" })).toBe(
    "Landfall's smoke test did not pass.\nRegion: eu-west-1\n\nfailed         3 s  Install\n" +
      "                    arn:aws:sts::ACCOUNT:assumed-role/CALLER and ACCESS-KEY may not " +
      "read s3://landfall-state-ACCOUNT-eu-west-1, ~/.aws or http://proxy. Ask EMAIL",
  );
});

test("the apply function's time limit is lowered, and then put back", async () => {
  const aws = fakeAws({
    GetFunctionConfiguration: { Timeout: 900, LastUpdateStatus: "Successful" },
    UpdateFunctionConfiguration: {},
  });
  const short = await shortenSlices({ aws, installed: { stateMachineArn: "arn:stateMachine:landfall-smoke" } });
  await short[Symbol.asyncDispose]();
  expect(aws.sent("UpdateFunctionConfiguration")).toEqual([
    { FunctionName: "landfall-smoke-apply", Timeout: 15 },
    { FunctionName: "landfall-smoke-apply", Timeout: 900 },
  ]);
});
