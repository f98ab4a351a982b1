import { expect, test } from "vitest";
import { withImports } from "../../../shared/spec/resolve.ts";
import { read } from "./reading.ts";

const launchTemplate = { imageId: "ami-1", instanceType: "t3.micro" };
const group = (minSize, more = {}) => ({ kind: "AutoScalingGroup", minSize, maxSize: 500, launchTemplate, ...more });
const refreshed = (size, preferences) => group(size, { instanceRefresh: { preferences } });
const service = (deploymentConfiguration, more = {}) => ({
  kind: "EcsService",
  taskDefinition: "web:1",
  deploymentConfiguration,
  ...more,
});
const readOf = (it, rest = {}) => read(JSON.stringify({ version: 1, resources: { it }, ...rest }));

test.each([
  ["a small group", group(2), 30],
  ["a group of ten, one at a time", group(10), 100],
  ["a group of a hundred, ten at a time", group(100), 100],
  ["the desired capacity", group(1, { desiredCapacity: 10 }), 100],
  ["the group's warm-up", group(10, { defaultInstanceWarmup: 120, healthCheckGracePeriod: 900 }), 40],
  ["the grace period", group(10, { defaultInstanceWarmup: -1, healthCheckGracePeriod: 600 }), 200],
  ["a refresh in one batch", refreshed(10, { minHealthyPercentage: 100, maxHealthyPercentage: 200 }), 30],
  ["a checkpoint", refreshed(10, { instanceWarmup: 0, checkpointPercentages: [50, 100] }), 120],
  ["a group that is not waited for", group(10, { waitForCapacityTimeout: "0" }), 30],
  ["linear steps", service({ strategy: "LINEAR", linearConfiguration: { stepPercent: 10 } }), 108],
  ["a canary", service({ strategy: "CANARY", bakeTimeInMinutes: 20 }), 60],
  ["a long bake", service({ strategy: "BLUE_GREEN", bakeTimeInMinutes: 60 }), 120],
  ["the limit", service({ strategy: "BLUE_GREEN", bakeTimeInMinutes: 300 }), 360],
  ["a service that is not waited for", service({ bakeTimeInMinutes: 60 }, { waitForSteadyState: false }), 30],
])("the default timeout allows for %s", (_, resource, minutes) => {
  expect(readOf(resource)).toMatchObject({ spec: { rollout: { timeoutSeconds: minutes * 60 } }, warnings: [] });
});

test("a given timeout stands, with a warning if the rollout cannot meet it", () => {
  expect(readOf(group(10), { rollout: { timeout: "51m" } }).warnings).toEqual([]);
  const { spec, warnings } = readOf(group(10), { rollout: { timeout: "30m" } });
  expect(spec.rollout.timeoutSeconds).toBe(1800);
  expect(warnings).toMatchObject([
    {
      path: "rollout.timeout",
      message:
        "An update of it takes more than 50m, as an instance refresh has 10 batches with a warm-up of 300 s, " +
        "so it would time out. Raise the timeout, or leave it out.",
    },
  ]);
});

test("a rollout that no timeout covers gets a warning", () => {
  const { spec, warnings } = readOf(service({ strategy: "BLUE_GREEN", bakeTimeInMinutes: 1440 }));
  expect(spec.rollout.timeoutSeconds).toBe(6 * 3600);
  expect(warnings).toMatchObject([{ path: "resources.it", message: expect.stringContaining("limit of 6h") }]);
});

test("the canonical form, and so the spec's hash, holds the plain default", () => {
  expect(readOf(group(10)).spec.canonical).toEqual(readOf(group(10), { rollout: { timeout: "30m" } }).spec.canonical);
});

test.each([
  [{}, 6000],
  [{ timeout: "30m" }, 1800],
])("an imported size counts once it is known, with the rollout %j", (rollout, seconds) => {
  const { spec } = readOf(group("${plan.size}"), { imports: { plan: "plan" }, rollout });
  expect(spec.rollout.timeoutSeconds).toBe(1800);
  expect(withImports(spec, () => 10).spec.rollout.timeoutSeconds).toBe(seconds);
});
