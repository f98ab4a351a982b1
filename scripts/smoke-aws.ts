// A live test in a real AWS account. It costs a few cents, and runs only when it is told the account's id.
import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ListExecutionsCommand, SFNClient } from "@aws-sdk/client-sfn";
import { imageTag } from "../infra/image/stage.ts";
import type { Installed } from "../infra/program.ts";
import { connect } from "../shared/aws/clients.ts";
import { packagePath } from "../shared/paths.ts";
import { CHECKS } from "./smoke/checks.ts";
import { hasPassed, reportOf } from "./smoke/report.ts";
import { runSmoke } from "./smoke/run.ts";
import { shortenSlices } from "./smoke/short-slices.ts";
import { landfall, Site, until } from "./smoke/site.ts";

const NGINX = "public.ecr.aws/docker/library/nginx";

const [account = ""] = process.argv.slice(2);
if (!/^\d{12}$/.test(account)) {
  console.error(
    "Usage: npm run smoke:aws -- ACCOUNT_ID\n" +
      "It installs Landfall as landfall-smoke in that real account, runs services on EC2 and Fargate in the default VPC, " +
      "removes all of it, and prints a report.",
  );
  process.exit(2);
}

// One Ctrl-C arrives several times, through npm and the launcher, so none of them ends the clean-up.
const interrupt = new AbortController();
interrupt.signal.addEventListener("abort", () =>
  console.error("\nInterrupted. Cleaning up, which takes some minutes."),
);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt.abort());
// After SIGHUP there is no terminal to write to.
process.stderr.on("error", () => {});

using folder = mkdtempDisposableSync(join(tmpdir(), "landfall-smoke-"));
const settings = join(folder.path, "settings.json");
// With `account` set, install and uninstall refuse credentials of any other.
writeFileSync(settings, JSON.stringify({ name: "smoke", account }));

async function install(signal: AbortSignal): Promise<Site> {
  return new Site(connect(), await landfall<Installed>(["install", "--settings", settings], signal), folder.path);
}

async function uninstall(site: Site | undefined, signal: AbortSignal): Promise<string> {
  if (site) {
    // The final record comes a moment before its execution ends, and uninstall refuses while one runs.
    const list = new ListExecutionsCommand({
      stateMachineArn: site.installed.stateMachineArn,
      statusFilter: "RUNNING",
    });
    await until(async () => !(await site.aws.client(SFNClient).send(list)).executions?.length, signal);
  }
  // An install that was interrupted may have left its lock.
  const args = ["uninstall", "--settings", settings, "--yes", ...(site ? [] : ["--unlock"])];
  return `Kept: ${(await landfall<{ kept: string[] }>(args, signal)).kept.join(", ")}`;
}

const containers = {
  first: { image: `${NGINX}:1.27` },
  second: { image: `${NGINX}:1.28` },
  exiting: { image: `${NGINX}:1.28`, command: ["sh", "-c", "sleep 5; exit 1"] },
  broken: { image: `${NGINX}:no-such-tag` },
};
const onStep = (title: string): void => console.error(`\n> ${title}`);
const steps = await runSmoke(
  { checks: CHECKS, prefix: "smoke", containers, shortenSlices, install, uninstall, onStep },
  interrupt.signal,
);

const { version, dependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
console.log(
  reportOf(steps, {
    Landfall: `${version}, image ${imageTag()}`,
    Pulumi: `${dependencies["@pulumi/pulumi"]}, aws plugin ${dependencies["@pulumi/aws"]}`,
    Region: await connect()
      .client(SFNClient)
      .config.region()
      .catch(() => "not set"),
    Machine: `${process.platform} ${process.arch}, Node ${process.version}`,
  }),
);
process.exitCode = hasPassed(steps) ? 0 : 1;
