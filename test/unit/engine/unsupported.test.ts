// Each test pins what one unsupported use expects of Pulumi's SDK. A script stands in for the CLI.
import { AsyncLocalStorage } from "node:async_hooks";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { Role } from "@pulumi/aws/iam/index.js";
import * as pulumi from "@pulumi/pulumi";
import { LocalWorkspace } from "@pulumi/pulumi/automation/index.js";
import { leakedPromises } from "@pulumi/pulumi/runtime/debuggable.js";
import { getResourceModule } from "@pulumi/pulumi/runtime/rpc.js";
import { getStore, withLocalStorage } from "@pulumi/pulumi/runtime/state.js";
import { expect, onTestFinished, test } from "vitest";
import {
  cliOfVersion,
  runTransformsWithProgramStore,
  serialised,
  stackWithoutExtraCommands,
  tokenOf,
} from "../../../functions/apply/engine/sdk/unsupported.ts";
import { UNKNOWN } from "../../../shared/spec/unknown.ts";
import { builtVersion } from "../../engine/cli.ts";

/** The command lines that the SDK runs for an update and a refresh. */
async function commandsOn(version: string, exists = true): Promise<string[]> {
  const workDir = mkdtempSync(join(tmpdir(), "landfall-sdk-"));
  onTestFinished(() => rmSync(workDir, { recursive: true }));
  writeFileSync(join(workDir, "pulumi"), '#!/bin/sh\necho "$*" >> commands\n', { mode: 0o755 });
  const workspace = await LocalWorkspace.create({
    workDir,
    pulumiCommand: cliOfVersion(version),
    envVars: { PATH: [workDir, process.env.PATH].join(delimiter) },
  });
  expect(workspace.pulumiVersion).toBe(version);
  const stack = await stackWithoutExtraCommands("web", workspace, exists);
  await stack.up({ onEvent() {} });
  await stack.refresh({ onEvent() {} });
  return readFileSync(join(workDir, "commands"), "utf8").trim().split("\n");
}

/** Runs `work` as the SDK runs an inline program, with a preview's settings. */
function inProgram(work: () => Promise<unknown>) {
  const fallback = globalThis.globalStore;
  onTestFinished(() => void Object.assign(globalThis, { globalStore: fallback }));
  return withLocalStorage(() => {
    getStore().settings.options.dryRun = true;
    getStore().supportsSecrets = true;
    return work();
  });
}

test("the SDK takes the version that it is told, and chooses by it how to receive events", async () => {
  expect((await commandsOn(builtVersion()))[0]).toContain("--event-log tcp://127.0.0.1:");
  expect((await commandsOn("3.125.0"))[0]).toMatch(/--event-log \/\S+eventlog/);
});

test("each operation starts the CLI once", async () => {
  const verbs = async (exists: boolean) => (await commandsOn(builtVersion(), exists)).map((line) => line.split(" ")[0]);
  expect(await verbs(true)).toEqual(["up", "refresh"]);
  expect(await verbs(false)).toEqual(["stack", "up", "refresh"]);
});

test("code that is called from outside the program gets the program's settings, and keeps the loaded classes", async () => {
  const outside = AsyncLocalStorage.snapshot();
  const seen = () =>
    outside(async () => ({
      preview: pulumi.runtime.isDryRun(),
      keepsSecrets: (await serialised(pulumi.secret("key"))).holdsSecret,
    }));
  await inProgram(async () => {
    // Should the SDK ever pass its store on by itself, the use can go.
    expect(outside(getStore)).not.toBe(getStore());
    runTransformsWithProgramStore();
    expect(await seen()).toEqual({ preview: true, keepsSecrets: true });
    expect(outside(getStore).settings).toBe(getStore().settings);
    expect(outside(() => getResourceModule("aws", "iam/role"))).toBeDefined();

    const waiting = new Promise(() => {});
    getStore().leakCandidates.add(waiting);
    expect(outside(leakedPromises)[0].has(waiting)).toBe(false);
  });
});

test("a resource class knows its token", () => {
  expect(tokenOf(Role)).toBe("aws:iam/role:Role");
});

test("serialising waits for Outputs, marks what a preview does not know, and shows a secret", () =>
  inProgram(async () => {
    const value = { known: [pulumi.output(Promise.resolve(1))], later: pulumi.output(pulumi.unknown) };
    expect(await serialised(value)).toEqual({ plain: { known: [1], later: UNKNOWN }, holdsSecret: false });
    expect((await serialised({ key: pulumi.secret("key") })).holdsSecret).toBe(true);
  }));
