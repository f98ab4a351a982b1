// test/install runs the same check through the real workflow.
import { expect, test } from "vitest";
import { awaitFirstResult } from "../../../infra/account/readiness.ts";
import { layoutOf } from "../../../infra/layout.ts";
import { parseInstallSettings } from "../../../infra/settings.ts";
import { NO_CHANGES } from "../../../shared/contract/record.ts";
import { executionName, requestForUpload } from "../../../shared/contract/request.ts";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { awsError, fakeAws } from "../fleet/fakes.ts";

const APART = { prefix: "staging/", account: "222222222222" };
const PLANNED = { status: "PLANNED", reason: "" };
const DENIED = { status: "FAILED", reason: "The role is not authorized to perform: sts:AssumeRole." };

/** Uploads before `eventsFrom` seconds start nothing. Each later one gets the next of `results` after `takes` seconds. */
function install({ eventsFrom = 0, takes = 0, results = [PLANNED], targets = [{ prefix: "" }] }) {
  const seen = { seconds: 0, planned: [], lines: [] };
  const objects = new Map();
  const aws = fakeAws({
    PutObject: ({ Key, Body }) => {
      const spec = { key: Key, versionId: `v${seen.seconds}` };
      if (seen.seconds < eventsFrom) return { VersionId: spec.versionId };
      const request = requestForUpload(spec);
      const { stack, planId } = request;
      expect(readSpec(Buffer.from(Body))).toMatchObject({ valid: true, warnings: [] });
      const ending = results[seen.planned.push(stack) - 1] ?? results.at(-1);
      const result = { version: 1, stack, planId, spec, changes: NO_CHANGES, steps: [], errors: [], ...ending };
      objects.set(stateKeys.previewed(stack, executionName(request)), { from: seen.seconds, content: {} });
      objects.set(stateKeys.plan(stack, planId), { from: seen.seconds + takes, content: result });
      return { VersionId: spec.versionId };
    },
    GetObject: ({ Key }) => {
      const { from = Infinity, content } = objects.get(Key) ?? {};
      if (seen.seconds < from) throw awsError("NoSuchKey");
      return { ETag: "1", Body: { transformToString: async () => JSON.stringify(content) } };
    },
  });
  const layout = layoutOf(parseInstallSettings({ region: "eu-west-1", targets }), "aws", "111111111111");
  const pause = async (milliseconds) => (seen.seconds += milliseconds / 1000);
  return awaitFirstResult(aws, layout, (line) => seen.lines.push(line), pause).then(() => seen);
}

test("an upgrade is ready at the first look", async () => {
  expect(await install({})).toMatchObject({ seconds: 2, planned: ["install-check"] });
});

test("a first install uploads again until S3 sends events, and not while a slow plan runs", async () => {
  expect(await install({ eventsFrom: 290, takes: 100 })).toMatchObject({ seconds: 400, planned: ["install-check"] });
});

test("an install whose uploads start nothing fails, and says where to look", async () => {
  await expect(install({ eventsFrom: Infinity })).rejects.toThrow(/in 15 minutes.*landfall-dead-letters/);
});

test.each(["FAILED", "REJECTED"])("an install whose plan is %s gives the cause", async (status) => {
  await expect(install({ results: [{ status, reason: "No pulumi." }] })).rejects.toThrow(/does not work.*No pulumi/);
});

test("a new role gets time to spread, but not for ever", async () => {
  expect((await install({ results: [DENIED, PLANNED] })).planned).toHaveLength(2);
  await expect(install({ results: [DENIED] })).rejects.toThrow(/does not work.*not authorized/);
});

test("the plan is for a target whose roles this install has made, if there is one", async () => {
  expect((await install({ targets: [APART, { prefix: "prod/" }] })).planned).toEqual(["prod/install-check"]);
  const { lines } = await install({ targets: [APART], results: [DENIED] });
  expect(lines.at(-1)).toContain("until a target's account is installed");
});
