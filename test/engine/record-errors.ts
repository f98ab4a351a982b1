// node bin/with-tools.mjs node test/engine/record-errors.ts [FOLDER]...
// Makes each CLI fail in each way, and writes what it said to test/fixtures/engine-errors/. Run it after a new version.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { LocalWorkspace, PulumiCommand } from "@pulumi/pulumi/automation/index.js";
import { DeletionsDeferred } from "../../functions/apply/engine/program/signals.ts";
import { stackWithoutExtraCommands } from "../../functions/apply/engine/sdk/unsupported.ts";
import { awsVariables } from "../../local/environment.ts";
import { toolPath } from "../../local/tools.ts";
import { backendUrl } from "../../shared/aws/backend-url.ts";
import { packagePath } from "../../shared/paths.ts";
import { buildCli } from "./cli.ts";

const thing =
  (size = 1, options = {}) =>
  async () =>
    void new pulumi.CustomResource("troubled:index:Thing", "web", { size }, options);
const PROTECTED = thing(1, { protect: true });

const busy = createServer((_request, response) => response.writeHead(503).end());
await new Promise((resolve) => busy.listen(0, "127.0.0.1", resolve));
const busyAws = awsVariables(`http://127.0.0.1:${busy.address().port}`);

const PLUGIN_TROUBLES = [
  "refuses",
  "finds a bad input",
  "dies",
  "exits",
  "is silent",
  "kills the engine",
  "breaks the backend",
];
const SCENARIOS = {
  ...Object.fromEntries(PLUGIN_TROUBLES.map((TROUBLE) => [`the plugin ${TROUBLE}`, { env: { TROUBLE } }])),
  "a protected resource is replaced": { first: PROTECTED, program: thing(2, { protect: true }) },
  "a protected resource is deleted": { first: PROTECTED, program: async () => {} },
  "the program ends the pass": { program: () => Promise.reject(new pulumi.RunError(new DeletionsDeferred().message)) },
  "the stack is locked": { locked: true },
  "the backend is unavailable": { env: { ...busyAws, PULUMI_BACKEND_URL: backendUrl("state", "us-east-1", busyAws) } },
};

async function record(pulumiCommand, { env, first, program = thing(), locked }) {
  const dir = mkdtempSync(join(tmpdir(), "landfall-errors-"));
  const plugin = `#!/bin/sh\nexec node "${import.meta.dirname}/troubled-provider.ts"\n`;
  writeFileSync(join(dir, "pulumi-resource-troubled"), plugin, { mode: 0o755 });
  const workspace = await LocalWorkspace.create({
    pulumiCommand,
    workDir: dir,
    pulumiHome: join(dir, "home"),
    projectSettings: { name: "landfall", runtime: "nodejs" },
    envVars: {
      PATH: [dir, process.env.PATH].join(delimiter),
      BACKEND: dir,
      PULUMI_BACKEND_URL: `file://${dir}`,
      PULUMI_CONFIG_PASSPHRASE: "",
      PULUMI_SKIP_UPDATE_CHECK: "true",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    },
  });
  const stack = await stackWithoutExtraCommands("shop", workspace, false);
  if (first) await stack.up({ program: first });
  if (locked) {
    const locks = join(dir, ".pulumi/locks/organization/landfall/shop");
    mkdirSync(locks, { recursive: true });
    const lock = { pid: 1, username: "landfall", hostname: "lambda", timestamp: "2026-01-01T00:00:00Z" };
    writeFileSync(join(locks, "1.json"), JSON.stringify(lock));
  }
  Object.assign(workspace.envVars, env);

  const events = [];
  const onEvent = ({ diagnosticEvent }) => diagnosticEvent?.severity === "error" && events.push({ diagnosticEvent });
  const { message } = await stack
    .up({ program, onEvent, color: "never", suppressProgress: true })
    .catch((error) => error);
  rmSync(dir, { recursive: true });
  // Of the SDK's message, which repeats all that the CLI printed, only the last lines about errors are kept.
  const said = message
    .split("\n")
    .filter((line) => /error: |killed/.test(line))
    .slice(-2)
    .join("\n");
  return JSON.parse(JSON.stringify({ events, said }).replaceAll(dir, "/tmp/engine").replaceAll(packagePath("."), ""));
}

// As in the engine's process, the Outputs of a failed pass reject with nobody listening.
process.on("unhandledRejection", () => {});
const { PATH } = process.env;
const given = process.argv.slice(2);
for (const folder of given.length > 0 ? given : [toolPath("bin"), buildCli()]) {
  process.env.PATH = [folder, PATH].join(delimiter);
  const command = await PulumiCommand.get();
  const recorded = {};
  for (const [name, scenario] of Object.entries(SCENARIOS)) recorded[name] = await record(command, scenario);
  const file = packagePath(`test/fixtures/engine-errors/${command.version}.json`);
  mkdirSync(join(file, ".."), { recursive: true });
  writeFileSync(file, `${JSON.stringify(recorded, null, 2)}\n`);
}
process.exit(0);
