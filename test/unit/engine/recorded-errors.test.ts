// What each CLI really said when it was made to fail. test/engine/record-errors.ts makes the recordings.
import { readFileSync } from "node:fs";
import { CommandError } from "@pulumi/pulumi/automation/index.js";
import { describe, expect, test } from "vitest";
import { engineErrorOf, resultOfEngineErrors } from "../../../functions/apply/engine/errors.ts";
import { packagePath } from "../../../shared/paths.ts";
import { builtVersion } from "../../engine/cli.ts";

const toolsVersion = /pulumi-core=(\S+)/.exec(readFileSync(packagePath("environment.yml"), "utf8"))[1];
const recordingOf = (version: string) =>
  JSON.parse(readFileSync(packagePath(`test/fixtures/engine-errors/${version}.json`), "utf8"));

const errorsOf = (events) => events.flatMap((event) => engineErrorOf(event) ?? []);
const meaningOf = ({ events, said }) => resultOfEngineErrors(new CommandError(said), errorsOf(events), () => "web");

const failed = (code: string, words: string) => ({ outcome: "failed", code, reason: expect.stringContaining(words) });
const interrupted = (words: string) => ({ outcome: "interrupted", why: expect.stringContaining(words) });

const MEANINGS = {
  "the plugin refuses": failed("ApplyFailed", "InvalidParameterException"),
  "the plugin finds a bad input": failed("ApplyFailed", "expected size to be at most 0"),
  "the plugin dies": interrupted("error reading from server"),
  "the plugin exits": interrupted("could not read plugin"),
  "the plugin is silent": interrupted("did not begin responding"),
  "the plugin kills the engine": interrupted("SIGKILL"),
  "the plugin breaks the backend": interrupted("failed to save"),
  "a protected resource is replaced": failed("DestroyNotAllowed", "allowDestroy: [web]"),
  "a protected resource is deleted": failed("DestroyNotAllowed", "allowDestroy: [web]"),
  "the stack is locked": interrupted("currently locked"),
  "the backend is unavailable": interrupted("ServiceUnavailable"),
};

describe.each([toolsVersion, builtVersion()])("Pulumi %s", (version) => {
  const recording = recordingOf(version);

  test.each(Object.entries(MEANINGS))("%s", (scenario, meaning) => {
    expect(meaningOf(recording[scenario])).toMatchObject(meaning);
  });

  test("a pass that the program ends on purpose has no errors", () => {
    const { events } = recording["the program ends the pass"];
    expect(events).not.toEqual([]);
    expect(errorsOf(events)).toEqual([]);
  });
});

test("a plugin that gives its reason and then exits has failed, and one that only exits is tried again", () => {
  const recording = recordingOf(builtVersion());
  const gone = recording["the plugin dies"].events.filter((event) => JSON.stringify(event).includes("prematurely"));
  const refused = recording["the plugin refuses"];
  expect(meaningOf({ ...refused, events: [...refused.events, ...gone] })).toEqual(meaningOf(refused));
  expect(meaningOf({ ...refused, events: gone })).toMatchObject(interrupted("exited prematurely"));
});
