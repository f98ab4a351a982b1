// npm run test:engine [-- FILE... vitest's options]
// Runs the end-to-end tests, those that need a new CLI and a short fault campaign on the Pulumi CLI that the image ships.
import { spawnSync } from "node:child_process";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { down, up } from "../../local/cloud.ts";
import { packagePath } from "../../shared/paths.ts";
import { buildCli, builtVersion } from "./cli.ts";

const filters = process.argv.slice(2);
const CAMPAIGN = ["--rounds=1", "--kind=SecurityGroup", "--kind=EcsTaskDefinition", "--kind=EcsService"];
const VITEST = ["vitest", "run", "--project=e2e", "--project=full", "--project=audit"];
const commands =
  filters.length > 0
    ? [[...VITEST, ...filters]]
    : [
        [...VITEST, "test/e2e/", "test/full/eks/variations", "test/audit/"],
        ["node", "test/faults/run.ts", ...CAMPAIGN],
      ];

const cli = buildCli();
const dir = await mkdtemp(join(tmpdir(), "landfall-test-"));
console.log(`Starting a local cloud on Pulumi ${builtVersion()}. Its logs are in ${join(dir, "logs")}`);
// Ctrl-C ends the command that is running, and this process lives on to stop the cloud.
const stopping = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stopping.abort());

try {
  // The folder of plugins comes first on the cloud's PATH, so the CLI in it is the one that runs.
  await up({ dir, plugins: cli, signal: stopping.signal });
  const env = { ...process.env, LANDFALL_TEST_CLOUD: dir, PATH: [cli, process.env.PATH].join(delimiter) };
  const passed = commands.every(
    ([command, ...args]) => spawnSync(command, args, { cwd: packagePath("."), env, stdio: "inherit" }).status === 0,
  );
  process.exitCode = passed ? 0 : 1;
} finally {
  await down(dir);
}
