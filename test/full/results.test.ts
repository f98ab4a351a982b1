import { execFile, execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { ECS } from "@aws-sdk/client-ecs";
import { afterAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { STAGING } from "../../local/environment.ts";
import { packagePath } from "../../shared/paths.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { aws, calls, cli } from "../support/cloud.ts";
import { ended, historyOf, until } from "../support/executions.ts";
import { newRepository } from "../support/images.ts";
import { service, specOf, store } from "../support/services.ts";
import { newStack, TestStack, unique } from "../support/stack.ts";

const cwd = mkdtempSync(join(tmpdir(), "landfall-results-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd,
    encoding: "utf8",
  });
git("init", "--quiet");
git("commit", "--allow-empty", "--message=Make the cart 50% faster");

function fileOf(spec) {
  const file = join(cwd, `${unique("spec")}.yaml`);
  writeFileSync(file, stringify(spec));
  return file;
}

test.concurrent("a result says what runs, and a crash's last lines reach the uploader and nothing else", async () => {
  const stack = await newStack("results");
  const repository = await newRepository();
  const image = `${repository.image}@${await repository.push("1", "live")}`;
  const good = await cli([
    "deploy",
    fileOf(specOf({ web: service(repository.image) })),
    "--stack",
    stack.name,
    "--json",
  ]);
  expect(JSON.parse(good.stdout)).toMatchObject({
    phase: "ended",
    target: { accountId: "123456789012", region: "us-east-1" },
    source: { commit: git("rev-parse", "HEAD").trim(), message: "Make the cart 50% faster" },
    resources: [{ name: "web", images: { container: image } }],
  });

  const LINE = "Fatal: the played process exits with status 1";
  const crashed = await cli(["deploy", fileOf(specOf({ web: service("app:crash") })), "--stack", stack.name]);
  for (const { stdout } of [crashed, await cli(["status", stack.name])]) {
    expect(stdout).toMatch(new RegExp(`ended with exit code 1.\\s+Image  app:crash.*\\| ${LINE}`, "s"));
  }
  const record = await stack.final(({ status }) => status === "ROLLED_BACK");
  expect(record).toMatchObject({
    resources: [{ images: { container: image } }],
    failedTasks: [
      {
        resource: "web",
        exitCode: 1,
        logGroup: expect.any(String),
        logStream: expect.stringMatching(/^container\/container\//),
      },
    ],
  });

  await ended(record.executionArn);
  const lines = stateKeys.lastLines(stack.name, record.deploymentId);
  const keys = (await store.list("")).map(({ key }) => key).filter((key) => key.includes(stack.name));
  const holding = await Promise.all(keys.map(async (key) => ((await store.readText(key))?.includes(LINE) ? key : [])));
  expect(holding.flat()).toEqual([lines]);
  const notifications = calls({ stack: stack.name, action: "Publish" });
  expect(notifications).toHaveLength(1);
  expect(JSON.stringify([await stack.events(), await historyOf(record.executionArn), notifications])).not.toContain(
    LINE,
  );
});

test.concurrent("the action's plan tells a reviewer the images, the restarts and what cannot be undone", async () => {
  const stack = await newStack("review");
  const web = (image, KEY) =>
    service(image, { taskDefinition: { cpu: 256, memory: 512, container: { image, environment: { KEY } } } });
  const { outputs } = await stack.deploy(
    specOf({ web: web("app:1", "old-value"), old: { kind: "SecurityGroup" } }, { outputs: { web: "${web.name}" } }),
  );
  await aws.client(ECS).updateService({ service: outputs.web, desiredCount: 4 });

  const INPUT_FILE = fileOf(specOf({ web: web("app:2", "new-value") }, { allowDestroy: ["old"] }));
  async function summaryOf(GITHUB_EVENT_NAME) {
    const GITHUB_STEP_SUMMARY = join(cwd, GITHUB_EVENT_NAME);
    const env = {
      ...process.env,
      GITHUB_EVENT_NAME,
      GITHUB_STEP_SUMMARY,
      GITHUB_REF: "refs/heads/main",
      DEFAULT_BRANCH: "main",
      INPUT_FILE,
      INPUT_STACK: stack.name,
    };
    await promisify(execFile)(packagePath("bin/action"), { env });
    return readFileSync(GITHUB_STEP_SUMMARY, "utf8");
  }
  const plan = await summaryOf("pull_request");
  expect(plan).toContain("| `web` | `container` | `app:1` | `app:2` |");
  expect(plan).toMatch(/#### Restarts\n\n- `web`\n\n#### What a rollback could not undo\n\n- `old: once it is deleted/);
  expect(plan).toContain("#### Changed outside Landfall\n\n- `web desiredCount: 1 → 4`\n\n");
  expect(plan).toContain(
    "`containerDefinitions.container.environment.KEY: changes (hidden)`<br>`containerDefinitions.container.image: app:1 → app:2` |",
  );
  expect(plan).not.toMatch(/-value/);
  expect(await summaryOf("push")).toMatch(/^### SUCCEEDED.*\| `web` \| `container` \| `app:2` \|/s);
});

test.concurrent("logs --app and run work in another account, with the caller's own profile", async () => {
  const stack = await TestStack.named(unique("staging/jobs"));
  await stack.deploy(specOf({ web: service("app:1") }));
  const refused = await cli(["logs", stack.name, "--app"]);
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining(`account ${STAGING.account}`)]);

  const env = { AWS_CONFIG_FILE: join(cwd, "config") };
  writeFileSync(
    env.AWS_CONFIG_FILE,
    `[profile staging]\nrole_arn = ${STAGING.adminRoleArn}\ncredential_source = Environment\n`,
  );
  const args = [packagePath("dist/cli.mjs"), "logs", stack.name, "--app", "--follow", "--profile=staging"];
  using following = spawn(process.execPath, args, { env: { ...process.env, ...env } });
  let followed = "";
  following.stdout.on("data", (chunk) => {
    followed += chunk;
  });
  await until(() => /web\/container \w{8} {2}Starting app:1/.test(followed));

  const ran = await cli(["run", stack.name, "web", "--profile=staging", "--", "sh", "-c", "sleep 2; exit 7"], { env });
  expect([ran.status, ran.stdout.split("\n")]).toEqual([
    7,
    ["Starting app:1", "Running sh -c sleep 2; exit 7", expect.stringContaining("status 7"), ""],
  ]);
  await until(() => followed.includes("status 7"));
  expect(followed.match(/Starting app:1/g)).toHaveLength(2);
});
