import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { requestsFor } from "../../../functions/trigger/route.ts";
import { executionName, requestForRedeploy, requestForUpload } from "../../../shared/contract/request.ts";
import { meaningOfKey } from "../../../shared/contract/stack-name.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { topics } from "../../../shared/store/subscriptions.ts";

describe("a key", () => {
  test.each([
    ["specs/prod/web.yaml", { type: "spec", stack: "prod/web" }],
    ["specs/Web.v2.YML", { type: "spec", stack: "Web.v2" }],
    ["specs/web.Json", { type: "spec", stack: "web" }],
    ["plans/prod/web/pr-7.yaml", { type: "plan", stack: "prod/web", planId: "pr-7" }],
  ])("%s is %o", (key, meaning) => expect(meaningOfKey(key)).toEqual(meaning));

  test.each(["specs/", "specs/prod/", "README.md", "other/web.yaml", "Specs/web.yaml"])("%s starts nothing", (key) =>
    expect(meaningOfKey(key)).toBeUndefined(),
  );

  test.each([
    "specs/web.txt",
    "specs/my web.yaml",
    "specs/../web.yaml",
    "specs//web.yaml",
    "specs/.yaml",
    "specs/wéb.yaml",
    "specs/a\nb.yaml",
    "plans/web.yaml",
    `specs/${"a".repeat(129)}.yaml`,
  ])("%j cannot name a stack", (key) => expect(meaningOfKey(key).type).toBe("invalid"));
});

test("an execution's name is always one that Step Functions takes, with room for a redrive's suffix", async () => {
  const property = fc.property(fc.string({ unit: "binary", maxLength: 300 }), (text) => {
    const requests = [
      requestForUpload({ key: `specs/${text}.yaml`, versionId: text }),
      requestForRedeploy({ stack: text }, text),
    ];
    const longest = { purpose: "deploy", stack: text, trigger: { type: "parameterChange" }, cause: text };
    for (const request of [...requests, longest]) expect(executionName(request)).toMatch(/^[\w-]{1,75}$/);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("stacks whose readable names collide still get executions of their own", () => {
  expect(executionName(requestForRedeploy({ stack: "a/b" }, "1"))).not.toBe(
    executionName(requestForRedeploy({ stack: "a-b" }, "1")),
  );
});

describe("routing", () => {
  const place = { accountId: "111111111111", region: "eu-west-1" };
  const subscribed = [topics.image(place, "shop", "live"), topics.parameter(place, "/ami"), topics.drift];
  const route = (source, type, detail, { account = place.accountId, head = {} } = {}) => {
    const store = {
      list: async (prefix) =>
        subscribed.some((topic) => stateKeys.subscribers(topic) === prefix) ? [{ key: `${prefix}web` }] : [],
      read: async () => ({ topics: subscribed, lastGood: { topics: subscribed }, ...head }),
    };
    const event = { id: "e1", source, "detail-type": type, account, region: place.region, detail };
    return requestsFor(event, { store, settings: { specBucket: "specs" } });
  };
  const push = { "action-type": "PUSH", result: "SUCCESS", "repository-name": "shop", "image-tag": "live" };

  test("a push reaches the stacks that use its tag in its account", async () => {
    const trigger = { type: "imagePush", subject: "shop:live" };
    expect(await route("aws.ecr", "ECR Image Action", push)).toMatchObject([{ stack: "web", trigger }]);
    expect(await route("aws.ecr", "ECR Image Action", push, { account: "222222222222" })).toEqual([]);
    expect(await route("my.app", "ECR Image Action", push)).toEqual([]);
  });

  test.each([
    { result: "FAILURE" },
    { "image-tag": "" },
    { "image-tag": undefined },
    { "image-tag": "dev" },
    { "action-type": "DELETE" },
  ])("an image event with %o starts nothing", async (fields) =>
    expect(await route("aws.ecr", "ECR Image Action", { ...push, ...fields })).toEqual([]),
  );

  test("a parameter's update counts, and its deletion does not", async () => {
    expect(await route("aws.ssm", "Parameter Store Change", { name: "/ami", operation: "Update" })).toHaveLength(1);
    expect(await route("aws.ssm", "Parameter Store Change", { name: "/ami", operation: "Delete" })).toEqual([]);
  });

  test("a stack that is being deployed gets a push, and no drift check", async () => {
    const head = { lease: {}, lastGood: undefined };
    expect(await route("aws.ecr", "ECR Image Action", push, { head })).toHaveLength(1);
    expect(await route("aws.events", "Scheduled Event", {}, { head })).toEqual([]);
    expect(await route("aws.events", "Scheduled Event", {})).toMatchObject([{ purpose: "driftCheck" }]);
  });

  test.each([
    null,
    "web",
    {},
    { stack: 7 },
    { stack: "../x" },
    { stack: "web", force: "yes" },
    { stack: "web", spec: "version: 1" },
  ])("the redeploy request %j is refused", async (detail) =>
    expect(await route("ci", "Redeploy Requested", detail)).toMatchObject([{ refusal: { code: "InvalidRequest" } }]),
  );
});
