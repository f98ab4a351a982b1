import * as fc from "fast-check";
import { expect, test } from "vitest";
import { diffsOf } from "../../../functions/apply/engine/plan/diffs.ts";
import { describeSteps } from "../../../functions/apply/engine/plan/steps.ts";
import { DEFAULTS } from "../../../shared/kinds/registry/defaults.ts";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { SIGNATURE } from "../../../shared/spec/engine-markers.ts";
import { UNKNOWN } from "../../../shared/spec/unknown.ts";
import { keyOf } from "../../../shared/store/checkpoint.ts";

const containers = (before, after) => diffsOf("containerDefinitions", JSON.stringify(before), JSON.stringify(after));
const app = (fields = {}) => ({ name: "app", image: "app:1", ...fields });
const env = (values) => ({ environment: Object.entries(values).map(([name, value]) => ({ name, value })) });

test("containers and variables are compared by name, and a variable's value is hidden", () => {
  const after = [{ name: "proxy", image: "envoy" }, app({ image: "app:2", ...env({ A: "new", B: "2", C: "3" }) })];
  expect(containers([app(env({ B: "1", C: "3" }))], after)).toEqual([
    { path: "containerDefinitions.app.environment.A", before: null, after: "(hidden)" },
    { path: "containerDefinitions.app.environment.B", before: "(hidden)", after: "(hidden)" },
    { path: "containerDefinitions.app.image", before: "app:1", after: "app:2" },
    { path: "containerDefinitions.proxy.image", before: null, after: "envoy" },
  ]);
});

test("a container with nothing but an image, and a command in another order, are changes", () => {
  expect(containers([app({ command: ["a", "b"] })], [app({ command: ["b", "a"] })])).toEqual([
    { path: "containerDefinitions.app.command", before: ["a", "b"], after: ["b", "a"] },
  ]);
  expect(diffsOf("subnets", ["a", "b"], ["b", "a"])).toEqual([]);
});

test("no value of an environment reaches a diff, whatever it is compared with", () => {
  const name = fc.constantFrom("app", "a.b", "image", "__proto__", "environment");
  const variables = fc.array(fc.record({ name, value: fc.nat().map((number) => `secret-${number}`) }), {
    maxLength: 3,
  });
  const list = fc.array(fc.record({ name, image: fc.constant("x"), environment: variables }), { maxLength: 3 });
  const side = fc.oneof(list.map(JSON.stringify), fc.constantFrom(undefined, UNKNOWN, "[secret]"));
  fc.assert(
    fc.property(side, side, (before, after) => {
      expect(JSON.stringify(diffsOf("containerDefinitions", before, after))).not.toContain("secret-");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("user data and Pulumi's secrets are hidden too", () => {
  const hidden = { before: "(hidden)", after: "(hidden)" };
  expect(diffsOf("userData", "b2xk", "bmV3")).toMatchObject([hidden]);
  expect(diffsOf("token", { [SIGNATURE]: "1", ciphertext: "x" }, "[secret]")).toMatchObject([hidden]);
});

/** One step on one resource, whose live outputs have `byHand` laid over those that Landfall left. */
function described(type, op, before, after, { byHand = {}, partly = {} } = {}) {
  const entry = { urn: `urn:pulumi:s::p::${type}::it`, type, custom: true, inputs: before, outputs: before };
  const diffs = Object.keys({ ...after, ...byHand }).filter(
    (field) => after[field] !== before[field] || field in byHand,
  );
  const { steps, drift } = describeSteps([{ ...entry, op, diffs, new: { ...entry, inputs: after } }], {
    types: TYPES,
    defaults: DEFAULTS,
    account: { partition: "aws", accountId: "123456789012" },
    guard: { protects: () => false },
    kindOf: () => "Any",
    stored: [entry],
    refreshed: [{ ...entry, outputs: { ...before, ...byHand } }],
    partlyKnown: new Map([[keyOf(type, "it"), partly]]),
  });
  return { ...steps[0], drift };
}

const SERVICE = "aws:ecs/service:Service";
const GROUP = "aws:autoscaling/group:Group";
const LOGS = "aws:cloudwatch/logGroup:LogGroup";
const REVISION = "aws:ecs/taskDefinition:TaskDefinition";

test.each([
  [SERVICE, "update", { desiredCount: 1 }, { desiredCount: 2 }, false, true],
  [SERVICE, "update", { taskDefinition: "a:1" }, { taskDefinition: UNKNOWN }, true, true],
  [SERVICE, "update", { desiredCount: 1 }, { desiredCount: 2, forceNewDeployment: true }, true, true],
  [SERVICE, "create-replacement", { cluster: "a" }, { cluster: "b" }, true, false],
  [REVISION, "create-replacement", { cpu: "256" }, { cpu: "512" }, false, true],
  [GROUP, "update", { maxSize: 1 }, { maxSize: 2 }, false, true],
  [GROUP, "update", { launchTemplate: { version: "1" } }, { launchTemplate: { version: UNKNOWN } }, true, true],
  [LOGS, "update", { retentionInDays: 30 }, { retentionInDays: 7 }, false, false],
  [LOGS, "update", { retentionInDays: 30 }, { retentionInDays: 0 }, false, true],
  ["aws:eks/cluster:Cluster", "update", { version: "1.33" }, { version: "1.34" }, false, false],
  [GROUP, "update", {}, { vpcZoneIdentifiers: ["subnet-1"] }, false, false],
])("%s, %s from %j to %j: restarts is %s and reversible is %s", (type, op, before, after, restarts, reversible) => {
  expect(described(type, op, before, after)).toMatchObject({ restarts, reversible });
});

test("a change by hand is listed apart, and its step starts from the live value", () => {
  const step = described(SERVICE, "update", { desiredCount: 2 }, { desiredCount: 3 }, { byHand: { desiredCount: 9 } });
  expect(step.diffs).toEqual([{ path: "desiredCount", before: 9, after: 3 }]);
  expect(step.drift).toMatchObject([{ missing: false, diffs: [{ path: "desiredCount", before: 2, after: 9 }] }]);
});

test("an image shows although a variable beside it is not known yet", () => {
  const partly = {
    containerDefinitions: JSON.stringify([app({ image: "app:2", ...env({ URL: `http://${UNKNOWN}` }) })]),
  };
  const before = { containerDefinitions: JSON.stringify([app()]) };
  expect(
    described(REVISION, "create-replacement", before, { containerDefinitions: UNKNOWN }, { partly }).diffs,
  ).toEqual([
    { path: "containerDefinitions.app.environment.URL", before: null, after: "(hidden)" },
    { path: "containerDefinitions.app.image", before: "app:1", after: "app:2" },
  ]);
});
