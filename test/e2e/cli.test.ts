import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { packagePath } from "../../shared/paths.ts";
import { cli } from "../support/cloud.ts";
import { until } from "../support/executions.ts";
import { newStack, unique } from "../support/stack.ts";

const cwd = mkdtempSync(join(tmpdir(), "landfall-cli-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const hello = readFileSync(packagePath("examples/hello.yaml"), "utf8");
const landfall = (...args) => cli(args, { cwd });

async function json(...args) {
  const { status, stdout, stderr } = await landfall(...args, "--json");
  if (stdout === "") throw new Error(stderr);
  return { exit: status, printed: JSON.parse(stdout) };
}

test.concurrent("a stack's life, from the command line alone", async ({ expect }) => {
  const stack = await newStack("cli");
  const { name } = stack;
  writeFileSync(join(cwd, `${name}.yml`), hello);
  writeFileSync(join(cwd, "hangs.yaml"), hello.replace("nginx:1.27", "nginx:hang"));

  const deployed = await landfall("deploy", `${name}.yml`);
  expect(deployed).toMatchObject({ status: 0, stdout: expect.stringContaining(`\nSUCCEEDED ${name}: `) });
  const first = await stack.final(({ status }) => status === "SUCCEEDED");
  expect((await json("status", name)).printed).toEqual(first);
  expect((await landfall("status")).stdout).toMatch(new RegExp(`^${name} +SUCCEEDED`, "m"));
  expect((await landfall("logs", name)).stdout).toContain("aws:ecs");

  const planned = await landfall("plan", "hangs.yaml", "--stack", name, "--markdown");
  expect(planned).toMatchObject({ status: 0, stdout: expect.stringContaining("| update | `web` | `ecs Service` |") });

  const { printed: ticket } = await json("deploy", "hangs.yaml", "--stack", name, "--no-wait");
  expect(ticket.spec.key).toBe(`specs/${name}.yml`);
  await until(async () => {
    const { deploymentId, resources } = (await json("status", name)).printed;
    return deploymentId === ticket.deploymentId && resources.some(({ health }) => health === "pending");
  });
  expect(await json("cancel", name)).toMatchObject({
    exit: 0,
    printed: { deploymentId: ticket.deploymentId, status: "FAILED", code: "Cancelled" },
  });

  expect(await json("rollback", name)).toMatchObject({ exit: 0, printed: { status: "SUCCEEDED" } });
  expect(await json("destroy", name, "--yes")).toMatchObject({ exit: 0, printed: { status: "DESTROYED" } });
  const { printed: history } = await json("history", name);
  expect(history.map(({ status }) => status)).toEqual(["DESTROYED", "SUCCEEDED", "FAILED", "SUCCEEDED"]);
});

test.concurrent("redeploy follows its own request, and fails with it", async ({ expect }) => {
  expect(await json("redeploy", unique("nobody"), "--force")).toMatchObject({
    exit: 1,
    printed: { status: "REJECTED", code: "UnknownStack", trigger: { type: "request", force: true } },
  });
});

test.concurrent("an error that only the deployer can find points into the local file", async ({ expect }) => {
  writeFileSync(join(cwd, "imports.yaml"), `version: 1\nresources: {}\nimports:\n  net: ${unique("nowhere")}\n`);
  expect(await landfall("deploy", "imports.yaml", "--stack", unique("cli"))).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^REJECTED .*\nimports\.yaml:4:8: /m),
  });
});
