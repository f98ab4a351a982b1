import { expect, test } from "vitest";
import { rollback } from "../../../cli/commands/rollback.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { awsError, captured, fakeInstallation, record } from "./fake-installation.ts";

const [one, two, bad] = ["one", "two", "bad"].map((text) => `version: 1\nresources: {}\noutputs: {note: ${text}}\n`);

/** Deployments web-0, web-1… of these specs and images. The last one's spec is the current file. */
function stackWith(deployments, head = {}) {
  const cloud = fakeInstallation();
  const { spec } = record();
  let lastGood = {};
  for (const [index, [status, source, image = "app@a"]] of deployments.entries()) {
    const [deploymentId, time] = [`web-${index}`, `2026-01-01T10:0${index}:00.000Z`];
    const release = stateKeys.release("web", deploymentId);
    const resolutions = { imports: {}, externals: { "image app": image } };
    cloud.addRecord({ deploymentId, status, startedAt: time, finishedAt: time });
    cloud.store(release, { version: 1, spec, source, resolutions, imports: {} });
    cloud.objects.set(`specs/${spec.key}`, source);
    const unused = { applied: "", specHash: "", fingerprint: "", timeoutSeconds: 1, topics: [] };
    if (status === "SUCCEEDED") lastGood = { deploymentId, spec, release, verifiedAt: time, ...unused };
    cloud.addHead({ lastGood, latest: deploymentId, ...head });
  }
  return cloud;
}

const run = (cloud, options) => captured(() => rollback("web", { wait: false, ...options }, cloud.installation));
const uploads = (cloud) =>
  cloud.sent("PutObject").map(({ Body, Metadata }) => [Buffer.from(Body).toString(), Metadata]);

const past = [
  ["SUCCEEDED", one],
  ["ROLLED_BACK", bad],
  ["SUCCEEDED", `# a comment\n${two}`],
  ["SUCCEEDED", two],
];

test.each([
  ["a verified stack goes to the good spec before, past failures and redeployments", [], {}, {}, [one, "web-0"]],
  ["a half-applied stack goes to the last good spec", [["FAILED", bad]], { dirty: true }, {}, [two, "web-3"]],
  ["a stack that rolled back by itself stays", [["ROLLED_BACK", bad]], {}, {}, [two, "web-3"]],
  ["a stack whose file was rejected stays", [["REJECTED", bad]], {}, {}, [two, "web-3"]],
  ["a pushed image is a version of its own", [["SUCCEEDED", two, "app@b"]], {}, {}, [two, "web-3"]],
  ["--to picks one", [], {}, { to: "web-0" }, [one, "web-0"]],
])("%s", async (_, more, head, options, [source, to]) => {
  const cloud = stackWith([...past, ...more], head);
  await run(cloud, options);
  expect(uploads(cloud)).toEqual([[source, { "landfall-rollback-to": to }]]);
});

test("a caller who may not read the file gets the same", async () => {
  const cloud = stackWith(past);
  const { GetObject } = cloud.answers;
  cloud.answers.GetObject = (input) =>
    input.Bucket === "specs" ? Promise.reject(awsError("AccessDenied")) : GetObject(input);
  await run(cloud);
  expect(uploads(cloud)[0][0]).toBe(one);
});

test("it says which image it goes from and to", async () => {
  const { stderr } = await run(stackWith([...past, ["SUCCEEDED", two, "app@b"]]));
  expect(stderr).toContain("This returns web to web-3.\n  from   app@b\n  to     app@a\n");
});

test("it names what would be deleted, and uploads only once that is allowed", async () => {
  const cloud = stackWith(past, { guarded: ["api", "db"] });
  await expect(run(cloud, { allowDestroy: ["db"] })).rejects.toThrow(/lacks api.*add: --allow-destroy api$/);
  expect(uploads(cloud)).toEqual([]);
  expect((await run(cloud, { allowDestroy: ["api", "db"] })).stderr).toContain("  delete api\n  delete db\n");
  expect(uploads(cloud)[0][1]["landfall-allow-destroy"]).toBe("api db");
});

test("it refuses where there is no good spec to go to", async () => {
  await expect(run(stackWith([["SUCCEEDED", one]]))).rejects.toThrow(/nothing to return to/);
  await expect(run(stackWith(past), { to: "web-1" })).rejects.toThrow(/that SUCCEEDED/);
});
