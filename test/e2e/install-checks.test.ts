// What `install` and `uninstall` refuse before they change anything. `npm run test:install` runs them in full.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { calls, cli } from "../support/cloud.ts";

const folder = mkdtempSync(join(tmpdir(), "landfall-install-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Nothing is on this PATH, Docker included. */
const run = (args: string[], env: NodeJS.ProcessEnv = {}) =>
  cli(args, { cwd: folder, env: { PATH: folder, HOME: folder, ...env } });

test("install names all that is missing at once", async () => {
  const unset = {
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
    AWS_REGION: undefined,
    AWS_DEFAULT_REGION: undefined,
  };
  const { status, stderr } = await run(["install"], unset);
  expect(status).toBe(1);
  expect(stderr).toMatch(/Cannot use your AWS credentials.*\n.*No region is set.*\n.*Docker is not on PATH/);
});

test("install refuses credentials of another account than the settings name", async () => {
  writeFileSync(join(folder, "other.yaml"), "name: refused\naccount: 999999999999\n");
  const { status, stderr } = await run(["install", "--settings", "other.yaml", "--image", "any"]);
  expect(status).toBe(1);
  expect(stderr).toContain(
    "These credentials are for account 123456789012, but the settings put Landfall in 999999999999",
  );
  expect(calls({ contains: "landfall-refused" })).toEqual([]);
});

test("uninstall says when there is nothing to remove", async () => {
  const { status, stderr } = await run(["uninstall", "--name", "absent", "--yes"]);
  expect(status).toBe(1);
  expect(stderr).toContain("There is no install of landfall-absent in account 123456789012");
});
