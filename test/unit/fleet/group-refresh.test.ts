import { omit } from "es-toolkit";
import { afterEach, expect, test, vi } from "vitest";
import { isRunning } from "../../../shared/kinds/auto-scaling-group/check.ts";
import { groupHealth } from "../../../shared/kinds/auto-scaling-group/health.ts";
import { endBlockingRefresh } from "../../../shared/kinds/auto-scaling-group/refresh.ts";
import { at, awsError, fakeAws, STARTED } from "./fakes.ts";
import { check, group, instance, oldInstance, refresh, template } from "./group-fixtures.ts";

const behind = { Instances: [instance("i-1"), oldInstance("i-2")] };
const earlier = (more = {}) => refresh("InProgress", { StartTime: at(-60), ...more });
const matching = { Preferences: { SkipMatching: true } };

/** A group that runs one refresh at a time. A cancelled one ends after `cancelTakes` readings. */
function cloud({ live = {}, refreshes = [], versionMade = at(-120), cancelTakes = 0 }) {
  const listed = structuredClone(refreshes);
  let readings = 0;
  return fakeAws({
    DescribeAutoScalingGroups: { AutoScalingGroups: [group(live)] },
    DescribeLaunchTemplateVersions: { LaunchTemplateVersions: [{ CreateTime: versionMade }] },
    DescribeInstanceRefreshes: () => {
      if (listed[0]?.Status === "Cancelling" && ++readings >= cancelTakes) listed[0].Status = "Cancelled";
      return { InstanceRefreshes: structuredClone(listed) };
    },
    CancelInstanceRefresh: () => Object.assign(listed[0], { Status: cancelTakes ? "Cancelling" : "Cancelled" }),
    StartInstanceRefresh: ({ Preferences }) => {
      if (listed.some(isRunning)) throw awsError("InstanceRefreshInProgressFault");
      listed.unshift(refresh("InProgress", { InstanceRefreshId: "new", Preferences }));
      return { InstanceRefreshId: "new" };
    },
  });
}

afterEach(() => vi.useRealTimers());

test.each([
  ["nothing to do", {}, undefined, 0],
  ["old instances and no refresh, as after a kill", { live: behind }, "new", 0],
  ["a retry after an earlier refresh failed", { live: behind, refreshes: [earlier({ Status: "Failed" })] }, "new", 0],
  [
    "a retry that leaves instances of a dropped type",
    { asked: { instanceTypes: ["m7i.large"] }, live: { Instances: [instance("i-1", { InstanceType: "m5.large" })] } },
    "new",
    0,
  ],
  ["the provider's refresh is followed", { live: behind, refreshes: [refresh("InProgress")] }, "r-1", 0],
  ["this deployment's failure is not papered over", { live: behind, refreshes: [refresh("Failed")] }, "r-1", 0],
  ["a success that left instances behind", { live: behind, refreshes: [refresh("Successful")] }, "new", 0],
  ["an earlier refresh to the same version is followed", { live: behind, refreshes: [earlier()] }, "r-1", 0],
  [
    "one from before the version existed is cancelled",
    { live: behind, refreshes: [earlier()], versionMade: at(1) },
    "new",
    1,
  ],
  [
    "one with another goal is cancelled",
    { refreshes: [earlier({ DesiredConfiguration: { LaunchTemplate: template("3") } })] },
    "new",
    1,
  ],
  [
    "a rollback cancels the failed release's",
    { asked: { rollingBack: true }, live: behind, refreshes: [earlier()] },
    "new",
    1,
  ],
  ["someone's harmless refresh is left alone", { refreshes: [earlier()] }, undefined, 0],
  ["force", { asked: { force: true, refresh: { preferences: { SkipMatching: true } } } }, "new", 0],
  [
    "force is not met by a refresh that skips",
    { asked: { force: true }, refreshes: [refresh("InProgress", matching)] },
    "new",
    1,
  ],
  ["force is met once", { asked: { force: true }, refreshes: [refresh("Successful")] }, "r-1", 0],
  ["force spares a group made just now", { asked: { force: true }, live: { CreatedTime: at(3) } }, undefined, 0],
])("%s, however often it is called", async (_title, { asked, ...scenario }, followed, cancels) => {
  const aws = cloud(scenario);
  for (const _pass of [1, 2]) expect((await groupHealth.afterApply(check(asked), aws)).refreshId).toBe(followed);
  expect(aws.sent("StartInstanceRefresh")).toHaveLength(followed === "new" ? 1 : 0);
  expect(aws.sent("CancelInstanceRefresh")).toHaveLength(cancels);
});

test("the spec's preferences are used, and AutoRollback gets the goal that it needs", async () => {
  const aws = cloud({ live: behind });
  const preferences = { MinHealthyPercentage: 75, AutoRollback: true };
  await groupHealth.afterApply(check({ refresh: { preferences } }), aws);
  const [{ Preferences, DesiredConfiguration }] = aws.sent("StartInstanceRefresh");
  expect(Preferences).toEqual(preferences);
  expect(DesiredConfiguration).toEqual({ LaunchTemplate: omit(template(), ["LaunchTemplateName"]) });
});

test("a goal names each template of a mixed policy by its id alone", async () => {
  const policy = (LaunchTemplateSpecification) => ({
    LaunchTemplate: {
      LaunchTemplateSpecification,
      Overrides: [{ InstanceType: "m7g.large", LaunchTemplateSpecification }],
    },
  });
  const both = { ...template(), LaunchTemplateName: "web" };
  const aws = cloud({ live: { ...behind, LaunchTemplate: undefined, MixedInstancesPolicy: policy(both) } });
  await groupHealth.afterApply(check({ refresh: { preferences: { AutoRollback: true } } }), aws);
  expect(aws.sent("StartInstanceRefresh")[0].DesiredConfiguration).toEqual({
    MixedInstancesPolicy: policy(omit(both, ["LaunchTemplateName"])),
  });
});

test.each([
  [3, { refreshId: "new" }],
  [1000, { code: "ApplyFailed", message: expect.stringContaining("has not ended") }],
])("a cancel that takes %i readings is waited for, within a limit", async (cancelTakes, outcome) => {
  vi.useFakeTimers();
  const aws = cloud({ live: behind, refreshes: [earlier()], cancelTakes });
  const result = groupHealth.afterApply(check({ rollingBack: true }), aws).catch((error) => error);
  await vi.runAllTimersAsync();
  expect(await result).toMatchObject(outcome);
  expect(aws.sent("CancelInstanceRefresh")).toHaveLength(1);
});

test.each([
  [{ min: 2, max: 4, desired: 3 }, 0, [{ MinSize: 2, MaxSize: 4, DesiredCapacity: 3 }]],
  [{ min: 2, max: 4 }, 0, [{ MinSize: 2, MaxSize: 4, DesiredCapacity: 2 }]],
  [{ min: 2, max: 4 }, 1, []],
  [{ min: 0, max: 4, desired: 3 }, 0, []],
])("for the sizes %j, a live desired capacity of %i leads to the updates %j", async (sizes, DesiredCapacity, sent) => {
  const aws = fakeAws({
    DescribeAutoScalingGroups: { AutoScalingGroups: [group({ MinSize: 0, DesiredCapacity, Instances: [] })] },
    DescribeInstanceRefreshes: {},
    UpdateAutoScalingGroup: {},
  });
  await groupHealth.afterApply(check({ sizes }), aws);
  expect(aws.sent("UpdateAutoScalingGroup")).toMatchObject(sent);
});

test("a hook that a kill kept the provider from adding is added", async () => {
  const aws = fakeAws({
    DescribeLifecycleHooks: { LifecycleHooks: [{ LifecycleHookName: "first" }] },
    PutLifecycleHook: {},
    DescribeInstanceRefreshes: {},
    DescribeAutoScalingGroups: { AutoScalingGroups: [group()] },
  });
  await groupHealth.afterApply(
    check({ hooks: [{ LifecycleHookName: "first" }, { LifecycleHookName: "second" }] }),
    aws,
  );
  expect(aws.sent("PutLifecycleHook")).toEqual([{ AutoScalingGroupName: "web", LifecycleHookName: "second" }]);
});

test.each([
  ["an earlier refresh with a goal is ended", earlier({ DesiredConfiguration: {} }), 1],
  ["one without a goal is no obstacle", earlier(), 0],
  ["this deployment's own goes on", refresh("InProgress", { DesiredConfiguration: {} }), 0],
])("before the update, %s", async (_title, running, cancels) => {
  vi.useFakeTimers();
  const aws = cloud({ refreshes: [running], cancelTakes: 3 });
  await Promise.all([endBlockingRefresh("web", STARTED, aws), vi.runAllTimersAsync()]);
  expect(aws.sent("CancelInstanceRefresh")).toHaveLength(cancels);
  expect(aws.sent("DescribeInstanceRefreshes")).toHaveLength(1 + 3 * cancels);
});

test("a forced refresh remembers the instances that it may pass over", async () => {
  const aws = cloud({ live: { Instances: [instance("i-1"), instance("i-2", { ProtectedFromScaleIn: true })] } });
  expect((await groupHealth.afterApply(check({ force: true }), aws)).mustLeave).toEqual(["i-2"]);
});
