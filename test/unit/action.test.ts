import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../shared/paths.ts";

const dir = mkdtempSync(join(tmpdir(), "landfall-action-"));
afterAll(() => rmSync(dir, { recursive: true }));

cpSync(packagePath("bin/action"), join(dir, "action"));
writeFileSync(join(dir, "landfall"), '#!/bin/sh\nprintf "%s\\n" "$@"\necho progress >&2\nexit "${STATUS:-0}"\n', {
  mode: 0o755,
});

/** Runs the script beside a command line that prints its arguments. */
function step(env) {
  const summary = join(dir, "summary.md");
  writeFileSync(summary, "");
  const usual = {
    GITHUB_EVENT_NAME: "push",
    GITHUB_REF: "refs/heads/main",
    DEFAULT_BRANCH: "main",
    INPUT_FILE: "web.yaml",
    INPUT_STACK: "prod/web",
  };
  const { status, stdout } = spawnSync(join(dir, "action"), {
    env: { PATH: process.env.PATH, GITHUB_STEP_SUMMARY: summary, ...usual, ...env },
    encoding: "utf8",
  });
  return { status, stdout, args: readFileSync(summary, "utf8").split("\n").slice(0, -1) };
}

test.each([
  [{}, "deploy"],
  [{ GITHUB_EVENT_NAME: "pull_request", GITHUB_REF: "refs/pull/1/merge" }, "plan"],
  [{ GITHUB_EVENT_NAME: "pull_request_target" }, "plan"],
  [{ GITHUB_REF: "refs/heads/feature" }, "plan"],
  [{ GITHUB_REF: "refs/tags/v1", INPUT_COMMAND: "deploy" }, "deploy"],
  [{ INPUT_COMMAND: "destroy" }, undefined],
])("with %j the command is %s", (env, command) => {
  expect(step(env).args[0]).toBe(command);
});

test("inputs stay text, and the step fails as the command does", () => {
  const { status, stdout, args } = step({
    INPUT_SET: "tag=1.10\r\n\n  note=$(id) `id` \\n *\n",
    INPUT_FILE: "-a b.yaml",
    STATUS: "1",
  });
  const values = ["--set=tag=1.10", "--set=note=$(id) `id` \\n *"];
  expect(args).toEqual([
    "deploy",
    "--markdown",
    "--stack=prod/web",
    "--require-verified",
    ...values,
    "--",
    "-a b.yaml",
  ]);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/^::stop-commands::([\w-]{36})\n.*progress.*\n::\1::\n$/s),
  ]);
});

test("actionlint accepts the action, its steps and the workflow in the docs", () => {
  const [, workflow] = /```yaml\n(.*?)```/s.exec(readFileSync(packagePath("docs/ci.md"), "utf8"));
  const text = readFileSync(packagePath("action.yml"), "utf8");
  const { inputs, runs } = parse(text);
  // actionlint reads an action's inputs but not its steps, so those are checked as a workflow's.
  const on = { workflow_dispatch: { inputs } };
  mkdirSync(join(dir, ".git"));
  mkdirSync(join(dir, ".github/workflows"), { recursive: true });
  writeFileSync(join(dir, "action.yml"), text);
  writeFileSync(join(dir, ".github/workflows/docs.yml"), workflow.replace(/OWNER\/landfall@\w+/, "./"));
  writeFileSync(
    join(dir, ".github/workflows/steps.yml"),
    JSON.stringify({ on, jobs: { it: { "runs-on": "ubuntu-latest", steps: runs.steps } } }),
  );
  const { status, stdout, stderr } = spawnSync("actionlint", { cwd: dir, encoding: "utf8" });
  expect([status, stdout + stderr]).toEqual([0, ""]);
});
