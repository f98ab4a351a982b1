import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";
import { packagePath } from "../../../shared/paths.ts";
import { ENV } from "./fake-installation.ts";

const cwd = mkdtempSync(join(tmpdir(), "landfall-program-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const SEALED = { HOME: cwd, AWS_EC2_METADATA_DISABLED: "true", AWS_ENDPOINT_URL: "http://127.0.0.1:1" };

function landfall(args, env = {}) {
  return spawnSync(process.execPath, [packagePath("dist/cli.mjs"), ...args], {
    cwd,
    env: { ...SEALED, ...env },
    encoding: "utf8",
  });
}

test("init writes valid specs that point at the schema, and overwrites nothing", () => {
  landfall(["init"]);
  landfall(["init", "deep/app.json"]);
  expect(landfall(["validate", "app.yaml", "deep/app.json"])).toMatchObject({
    status: 0,
    stdout: "app.yaml is valid.\ndeep/app.json is valid.\n",
  });
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  expect(existsSync(resolve(cwd, /\$schema=(.*)/.exec(read("app.yaml"))[1]))).toBe(true);
  expect(existsSync(resolve(cwd, "deep", JSON.parse(read("deep/app.json")).$schema))).toBe(true);
  expect(landfall(["init"])).toMatchObject({ status: 2, stderr: expect.stringContaining("exists already") });
});

test("validate prints every error with its position", () => {
  writeFileSync(join(cwd, "bad.yaml"), "version: 2\nstate: gone\nresources: {}\n");
  expect(landfall(["validate", "bad.yaml"])).toMatchObject({
    status: 1,
    stdout: "bad.yaml:1:10: version must be 1. (version)\nbad.yaml:2:8: state must be present or absent. (state)\n",
  });
  expect(JSON.parse(landfall(["validate", "--json", "bad.yaml"]).stdout)).toMatchObject([
    { file: "bad.yaml", valid: false, errors: [{ line: 1 }, { line: 2 }] },
  ]);
});

test.each([
  [["validate", "nowhere.yaml"], {}, /Cannot read nowhere.yaml: no such file/],
  [["deploi"], {}, /Did you mean deploy/],
  [["plan", "app.yaml", "--json", "--markdown"], {}, /cannot be used with/],
  [["history", "../web"], {}, /cannot name a stack/],
  [["status", "--json"], {}, /Set LANDFALL_STATE_BUCKET/],
  [["render", packagePath("examples/environments.yaml")], {}, /Set LANDFALL_STATE_BUCKET.* Or give --set tag=VALUE/],
  [["status"], ENV, /No AWS region is set/],
  [["status"], { ...ENV, AWS_REGION: "us-east-1" }, /No AWS credentials/],
])("%j is wrong usage, and says why", (args, env, message) => {
  expect(landfall(args, env)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});
