// A live test in a real AWS account. It costs a few cents, and runs only when it is told the account's id.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import type { Installed } from "../infra/program.ts";
import type { DeploymentRecord, Status } from "../shared/contract/record.ts";
import { packagePath } from "../shared/paths.ts";

const NGINX = "public.ecr.aws/docker/library/nginx";

const [account = ""] = process.argv.slice(2);
if (!/^\d{12}$/.test(account)) {
  console.error(
    "Usage: npm run smoke:aws -- ACCOUNT_ID\n" +
      "It installs Landfall as landfall-smoke in that real account, deploys a Fargate service in the default VPC, and removes both.",
  );
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), "landfall-smoke-"));
const [settings, spec] = [join(folder, "settings.json"), join(folder, "smoke.yaml")];
const env = { ...process.env };

function landfall<Result>(...args: string[]): Result {
  console.error(`\n> landfall ${args.join(" ")}`);
  const command = [packagePath("bin/landfall"), ...args, "--json"];
  const { stdout } = spawnSync(process.execPath, command, {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  if (!stdout) throw new Error(`landfall ${args[0]} failed.`);
  return JSON.parse(stdout);
}

function expectStatus(expected: Status, ...args: string[]): void {
  const { status, reason } = landfall<DeploymentRecord>(...args);
  console.error(`${status}: ${reason}`);
  if (status !== expected) throw new Error(`Expected ${expected}.`);
}

function deploy(container: object, expected: Status): void {
  const taskDefinition = { cpu: 256, memory: 512, container };
  const web = { kind: "EcsService", cluster: "${cluster.arn}", launchType: "FARGATE", taskDefinition };
  writeFileSync(spec, stringify({ version: 1, resources: { cluster: { kind: "EcsCluster" }, web } }));
  expectStatus(expected, "deploy", spec);
}

try {
  // With `account` set, the install refuses credentials of any other.
  writeFileSync(settings, JSON.stringify({ name: "smoke", account }));
  const installed = landfall<Installed>("install", "--settings", settings);
  Object.assign(env, {
    LANDFALL_SPEC_BUCKET: installed.specBucket,
    LANDFALL_STATE_BUCKET: installed.stateBucket,
    LANDFALL_EVENT_BUS: installed.eventBus,
    LANDFALL_STATE_MACHINE: installed.stateMachineArn,
  });
  try {
    deploy({ image: `${NGINX}:1.27` }, "SUCCEEDED");
    deploy({ image: `${NGINX}:1.27` }, "UNCHANGED");
    deploy({ image: `${NGINX}:1.28` }, "SUCCEEDED");
    deploy({ image: `${NGINX}:no-such-tag` }, "ROLLED_BACK");
  } finally {
    // If this fails, Landfall stays installed, so that the stack can still be looked at and destroyed.
    expectStatus("DESTROYED", "destroy", "smoke", "--yes");
    // The final record comes a moment before its execution ends, and uninstall refuses while one runs.
    await sleep(15_000);
    console.error("Kept:", landfall<{ kept: string[] }>("uninstall", "--settings", settings, "--yes").kept.join(", "));
  }
  console.error("The smoke test passed.");
} finally {
  rmSync(folder, { recursive: true });
}
