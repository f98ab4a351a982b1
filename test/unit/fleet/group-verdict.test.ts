import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { groupHealth } from "../../../shared/kinds/auto-scaling-group/health.ts";
import { at, awsError, fakeAws } from "./fakes.ts";
import { check, group, instance, oldInstance, refresh, template } from "./group-fixtures.ts";

const CLOCK = { since: at(10), now: at(70) };

function judge({ asked = {}, live = {}, clock = CLOCK, ...seen }) {
  const observation = { group: group(live), refreshes: [], activities: [], balancers: [], ...seen };
  return groupHealth.judge(check(asked), observation, clock);
}

function verdicts(rows) {
  test.each(rows)("%s", (_title, scenario, status, message) => {
    expect(judge(scenario)).toMatchObject({ status, message: expect.stringContaining(message) });
  });
}

const short = { Instances: [instance("i-1")] };
const emptied = { DesiredCapacity: 0, Instances: [] };
const failure = (StatusMessage: string, more = {}) => ({
  StatusCode: "Failed",
  StatusMessage,
  StartTime: at(20),
  ...more,
});
const shortage = (zone: string) =>
  failure(
    `We currently do not have sufficient m5.large capacity in the Availability Zone you requested (${zone}). Try others.`,
  );
const balancer = (name: string, health: Record<string, boolean>) => ({
  name,
  instances: Object.entries(health).map(([id, healthy]) => ({ id, healthy, reason: "Health checks failed" })),
});

describe("capacity", () => {
  const weighted = (...weights) => weights.map((weight, index) => instance(`i-${index}`, { WeightedCapacity: weight }));
  const beside = (more) => ({ live: { Instances: [instance("i-1"), instance("i-2", more)] } });
  verdicts([
    ["all in service", {}, "healthy", "2 of 2 instances are healthy and in service on launch template version 2"],
    ["more than desired", { live: { DesiredCapacity: 1 } }, "healthy", "2 of 1"],
    ["the minimum is not enough", { live: short }, "pending", "1 of 2"],
    ["an unhealthy instance", beside({ HealthStatus: "Unhealthy" }), "pending", "1 of 2"],
    ["a starting instance", beside({ LifecycleState: "Pending" }), "pending", "1 of 2"],
    ["a warm instance", beside({ LifecycleState: "Warmed:Running" }), "pending", "1 of 2"],
    [
      "weights add up, 1 where absent",
      { live: { DesiredCapacity: 5, Instances: weighted("4", undefined) } },
      "healthy",
      "5 of 5 capacity units",
    ],
    ["weights fall short", { live: { DesiredCapacity: 8, Instances: weighted("4", "2") } }, "pending", "6 of 8"],
    ["0 is a real value", { live: { DesiredCapacity: 0, Instances: [] } }, "healthy", "no instance was verified"],
    [
      "0 where the spec allows it",
      { asked: { sizes: { min: 0, max: 4 } }, live: { MinSize: 0, ...emptied } },
      "healthy",
      "no instance was verified",
    ],
    [
      "0 where the spec does not",
      { asked: { sizes: { min: 1, max: 4 } }, live: { MinSize: 0, ...emptied } },
      "pending",
      "below the spec's minimum of 1",
    ],
    ["a group that is not visible", { group: undefined }, "pending", "not visible"],
    ["a group being deleted", { live: { Status: "Delete in progress" } }, "failed", "being deleted"],
    [
      "sizes from before the update",
      { asked: { sizes: { min: 1, max: 4, desired: 4 } }, clock: { since: at(10), now: at(11) } },
      "pending",
      "requested sizes",
    ],
    [
      "the live desired capacity wins in the end",
      { asked: { sizes: { min: 1, max: 4, desired: 4 } } },
      "healthy",
      "not the spec's but 1 to 4, with 2 desired",
    ],
    ["within waitForCapacityTimeout", { asked: { capacityTimeoutSeconds: 61 }, live: short }, "pending", "1 of 2"],
    ["past it, with the cause", { asked: { capacityTimeoutSeconds: 59 }, live: short }, "failed", "59 s: 1 of 2"],
    [
      "it does not limit a refresh",
      { asked: { capacityTimeoutSeconds: 5 }, live: short, refreshes: [refresh("InProgress")] },
      "pending",
      "refresh",
    ],
    [
      "it counts from the refresh's end",
      { asked: { capacityTimeoutSeconds: 5 }, live: short, refreshes: [refresh("Successful", { EndTime: at(68) })] },
      "pending",
      "1 of 2",
    ],
  ]);
});

describe("templates and refreshes", () => {
  const mixedUp = { Instances: [instance("i-1"), oldInstance("i-2")] };
  const ended = (status: string) => ({
    refreshes: [refresh(status, { StatusReason: "Instances failed their checks." })],
  });
  const two = {
    templates: [
      { id: "lt-1", version: "2" },
      { name: "arm", version: "7" },
    ],
  };
  const arm = (Version: string) => ({ LaunchTemplateId: "lt-2", LaunchTemplateName: "arm", Version });
  const policy = (version: string) => ({
    LaunchTemplate: undefined,
    MixedInstancesPolicy: {
      LaunchTemplate: {
        LaunchTemplateSpecification: template(),
        Overrides: [{}, { LaunchTemplateSpecification: arm(version) }],
      },
    },
    Instances: [instance("i-1"), instance("i-2", { LaunchTemplate: arm("7") })],
  });
  const typed = (...types) => ({
    asked: { instanceTypes: ["m7i.large", "c7i.large"] },
    live: { Instances: types.map((InstanceType, index) => instance(`i-${index}`, { InstanceType })) },
  });
  const configured = (name: string) => ({ LaunchTemplate: undefined, LaunchConfigurationName: name });
  verdicts([
    ["an old instance with no refresh", { live: mixedUp }, "pending", "1 instance is not on launch template version 2"],
    [
      "an old instance after a successful refresh",
      { live: mixedUp, ...ended("Successful") },
      "pending",
      "not on launch",
    ],
    [
      "the same version of another template",
      { live: { Instances: [instance("i-1"), instance("i-2", { LaunchTemplate: template("2", "lt-9") })] } },
      "pending",
      "not on launch",
    ],
    [
      "a protected old instance",
      { live: { Instances: [instance("i-1"), oldInstance("i-2", { ProtectedFromScaleIn: true })] } },
      "pending",
      "1 protected from scale-in",
    ],
    [
      "an old instance on its way out",
      { live: { Instances: [...group().Instances, oldInstance("i-3", { LifecycleState: "Terminating" })] } },
      "healthy",
      "2 of 2",
    ],
    [
      "an empty group read before the update",
      { live: { LaunchTemplate: template("1"), DesiredCapacity: 0, Instances: [] } },
      "pending",
      "not set to launch template version 2",
    ],
    [
      "$Latest",
      { asked: { templates: [{ name: "web", version: "$Latest" }] }, live: mixedUp },
      "healthy",
      "their version is not verified",
    ],
    ["a template for each override", { asked: two, live: policy("7") }, "healthy", "requested launch templates"],
    ["types that the overrides list", typed("m7i.large", "c7i.large"), "healthy", "2 of 2"],
    ["a type that they no longer list", typed("m7i.large", "m5.large"), "pending", "1 instance is not of a type that"],
    ["an override's old template", { asked: two, live: policy("6") }, "pending", "not set to"],
    [
      "an old launch configuration",
      {
        asked: { templates: [], launchConfiguration: "new" },
        live: {
          ...configured("new"),
          Instances: [instance("i-1", configured("new")), instance("i-2", configured("old"))],
        },
      },
      "pending",
      "not on launch configuration new",
    ],
    [
      "a running refresh, though all looks well",
      { refreshes: [refresh("InProgress", { PercentageComplete: 50 })] },
      "pending",
      "50% done",
    ],
    [
      "a refresh that has not begun",
      { refreshes: [refresh("Pending", { StartTime: undefined })] },
      "pending",
      "0% done",
    ],
    [
      "a forced refresh that passed over a protected instance",
      { asked: { mustLeave: ["i-2"] }, ...ended("Successful") },
      "pending",
      "1 instance is not replaced yet",
    ],
    ["a baking refresh", ended("Baking"), "pending", "baking"],
    ["a successful refresh", ended("Successful"), "healthy", "2 of 2"],
    [
      "a refresh that is not listed yet",
      { asked: { refreshId: "r-2" }, ...ended("Successful") },
      "pending",
      "not visible yet",
    ],
    ["a failed refresh", ended("Failed"), "failed", "refresh failed: Instances failed their checks"],
    ["a cancelled refresh", ended("Cancelled"), "failed", "was cancelled"],
    ["a refresh being cancelled", ended("Cancelling"), "failed", "was cancelled"],
    ["a refresh being rolled back", ended("RollbackInProgress"), "failed", "being rolled back"],
    ["a refresh that was rolled back", ended("RollbackSuccessful"), "failed", "was rolled back"],
    ["a failed rollback", ended("RollbackFailed"), "failed", "so did its rollback"],
    [
      "an earlier deployment's failed refresh",
      { refreshes: [refresh("Failed", { StartTime: at(-5) })] },
      "healthy",
      "2 of 2",
    ],
    [
      "an earlier refresh that this one took over",
      { asked: { refreshId: "r-1" }, refreshes: [refresh("Failed", { StartTime: at(-5) })] },
      "failed",
      "failed",
    ],
  ]);
});

describe("scaling activities", () => {
  const quota = failure("You have requested more vCPU capacity than your limit allows.");
  const unassumed = (role: string) =>
    failure(`Access denied when attempting to assume role arn:aws:iam::1:role/${role}.`);
  const spot = failure("Could not launch Spot Instances. InsufficientInstanceCapacity - none left", {
    Details: '{"Availability Zone":"eu-west-1a"}',
  });
  verdicts([
    ["a failure, in AWS's words", { live: short, activities: [quota] }, "failed", "more vCPU capacity"],
    ["a failure although capacity is reached", { activities: [quota] }, "failed", "more vCPU capacity"],
    [
      "an ignored failure is still the cause",
      { asked: { ignoreFailedActivities: true }, live: short, activities: [quota] },
      "pending",
      "more vCPU capacity",
    ],
    [
      "an ignored failure at capacity",
      { asked: { ignoreFailedActivities: true }, activities: [quota] },
      "healthy",
      "2 of 2",
    ],
    ["a failure before the deployment", { activities: [{ ...quota, StartTime: at(-1) }] }, "healthy", "2 of 2"],
    [
      "a failure of the template being replaced",
      { activities: [{ ...quota, StartTime: at(2) }], refreshes: [refresh("Successful")] },
      "healthy",
      "2 of 2",
    ],
    [
      "a profile that has not propagated",
      { live: short, activities: [failure("Value (x) is invalid. Invalid IAM Instance Profile name.")] },
      "pending",
      "Invalid IAM Instance Profile",
    ],
    [
      "a profile whose role has not propagated",
      { live: short, activities: [failure("Authentication Failure. Launching EC2 instance failed.")] },
      "pending",
      "Authentication Failure",
    ],
    [
      "the role of an account's first group",
      {
        live: short,
        activities: [unassumed("aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling")],
      },
      "pending",
      "assume role",
    ],
    [
      "any other role that cannot be assumed",
      { live: short, activities: [unassumed("hooks")] },
      "failed",
      "assume role",
    ],
    [
      "one zone is short",
      { live: short, activities: [shortage("eu-west-1a")] },
      "pending",
      "sufficient m5.large capacity",
    ],
    ["one zone is short of Spot", { live: short, activities: [spot] }, "pending", "Spot"],
    [
      "the only zone is short",
      { live: { ...short, AvailabilityZones: ["eu-west-1a"] }, activities: [shortage("eu-west-1a")] },
      "failed",
      "eu-west-1a",
    ],
    [
      "every zone is short",
      { live: short, activities: [shortage("eu-west-1a"), shortage("eu-west-1b")] },
      "failed",
      "sufficient",
    ],
    [
      "a short zone that must be served",
      {
        live: { ...short, AvailabilityZoneDistribution: { CapacityDistributionStrategy: "balanced-only" } },
        activities: [shortage("eu-west-1a")],
      },
      "failed",
      "eu-west-1a",
    ],
    ["a shortage that passed", { activities: [shortage("eu-west-1a"), shortage("eu-west-1b")] }, "healthy", "2 of 2"],
    [
      "a shortage does not hide another failure",
      { live: short, activities: [shortage("eu-west-1a"), quota] },
      "failed",
      "vCPU",
    ],
  ]);
});

describe("load balancers", () => {
  const atLeast = (count: number) => ({ elbCapacity: { count, exact: false } });
  const exactly = (count: number) => ({ elbCapacity: { count, exact: true } });
  const both = balancer("a", { "i-1": true, "i-2": true });
  verdicts([
    ["more than the minimum", { asked: atLeast(1), balancers: [both] }, "healthy", "2 of 2"],
    [
      "healthy in only one of two",
      { asked: atLeast(2), balancers: [both, balancer("b", { "i-1": true, "i-2": false })] },
      "pending",
      "i-2 in b: Health checks failed",
    ],
    [
      "not listed is not healthy",
      { asked: atLeast(2), balancers: [balancer("a", { "i-1": true })] },
      "pending",
      "i-2 is not registered with a",
    ],
    [
      "others' targets do not count",
      { asked: atLeast(1), balancers: [balancer("a", { "i-9": true })] },
      "pending",
      "0 healthy",
    ],
    ["no balancer is visible", { asked: atLeast(1) }, "pending", "no load balancer"],
    ["exactly", { asked: exactly(2), balancers: [both] }, "healthy", "2 of 2"],
    [
      "more than exactly",
      { asked: exactly(1), balancers: [both] },
      "pending",
      "2 healthy in every load balancer, where exactly 1",
    ],
    [
      "weights count here too",
      { asked: exactly(4), live: { Instances: [instance("i-1", { WeightedCapacity: "4" })] }, balancers: [both] },
      "healthy",
      "4 of 2",
    ],
  ]);

  test.each([
    [{}, { TargetGroupARNs: ["arn:a"] }, true],
    [{}, { TrafficSources: [{ Type: "vpc-lattice" }] }, true],
    [{}, { TargetGroupARNs: [] }, false],
    [atLeast(1), { TargetGroupARNs: ["arn:a"] }, false],
  ])("with %j and %j, the message says that targets were not read: %s", (asked, live, says) => {
    const { status, message } = judge({ asked, live, balancers: [both] });
    expect([status, message.includes("targets is not verified")]).toEqual(["healthy", says]);
  });
});

describe("what holds a group back", () => {
  const suspended = (...names) => ({ SuspendedProcesses: names.map((ProcessName) => ({ ProcessName })) });
  verdicts([
    [
      "suspended launches",
      { live: { ...short, ...suspended("Launch") } },
      "pending",
      "the Launch process is suspended",
    ],
    [
      "a suspended refresh",
      { live: suspended("InstanceRefresh"), refreshes: [refresh("InProgress")] },
      "pending",
      "InstanceRefresh process is suspended",
    ],
    [
      "suspended registration",
      { asked: { elbCapacity: { count: 1 } }, live: suspended("AddToLoadBalancer"), balancers: [balancer("a", {})] },
      "pending",
      "AddToLoadBalancer process",
    ],
    [
      "a hook",
      { live: { Instances: [instance("i-1"), instance("i-2", { LifecycleState: "Pending:Wait" })] } },
      "pending",
      "1 instance waits for a lifecycle hook",
    ],
    ["nothing, at capacity", { live: suspended("Launch", "Terminate") }, "healthy", "2 of 2"],
  ]);

  test("a suspended process that is beside the point is not blamed", () => {
    expect(judge({ live: { ...short, ...suspended("AZRebalance") } }).message).not.toContain("suspended");
  });
});

describe("judged again for an unchanged spec", () => {
  const asked = { refreshId: "r-1", sizes: { min: 1, max: 4 }, elbCapacity: { count: 2, exact: false } };
  const first = judge({
    asked,
    refreshes: [refresh("Successful")],
    balancers: [balancer("a", { "i-1": true, "i-2": true })],
  });
  const later = { asked: JSON.parse(JSON.stringify(first.check)), clock: { since: at(9e6), now: at(9e6) } };
  verdicts([
    [
      "an expired refresh, old failures and minElbCapacity no longer count",
      { ...later, activities: [failure("No", { StartTime: at(8e6) })] },
      "healthy",
      "2 of 2",
    ],
    ["other sizes are told at once", { ...later, live: { MaxSize: 9 } }, "healthy", "not the spec's but 1 to 9"],
    ["an emptied group is not unchanged", { ...later, live: { MinSize: 0, ...emptied } }, "pending", "minimum of 1"],
    ["capacity does", { ...later, live: short }, "pending", "1 of 2"],
    [
      "the template does",
      { ...later, live: { Instances: [instance("i-1"), oldInstance("i-2")] } },
      "pending",
      "not on launch",
    ],
    [
      "waitForElbCapacity does",
      { ...later, asked: { ...later.asked, elbCapacity: { count: 2, exact: true } } },
      "pending",
      "load balancer",
    ],
  ]);
});

describe("observing", () => {
  const quiet = { DescribeInstanceRefreshes: {}, DescribeScalingActivities: {} };

  test("names go 50 at a time, pages are followed, and the order is the checks'", async () => {
    const aws = fakeAws({
      ...quiet,
      DescribeAutoScalingGroups: ({ AutoScalingGroupNames: names, NextToken }) => ({
        AutoScalingGroups: (NextToken ? names.slice(0, 5) : names.slice(5))
          .filter((name) => name !== "g7")
          .map((name) => group({ AutoScalingGroupName: name })),
        NextToken: NextToken ? undefined : "more",
      }),
    });
    const names = range(60).map((index) => `g${index}`);
    const seen = await groupHealth.observe(
      names.map((name) => check({ name })),
      aws,
    );
    expect(seen.map((each) => each.group?.AutoScalingGroupName)).toEqual(names.with(7, undefined));
    expect(aws.sent("DescribeAutoScalingGroups").map((input) => input.AutoScalingGroupNames.length)).toEqual([
      50, 50, 10, 10,
    ]);
  });

  test("activities are paged back to the deployment's start and no further", async () => {
    const pages = [at(30), at(-30), at(-60)].map((time, index) => ({
      Activities: [{ StartTime: time, EndTime: time }],
      NextToken: `${index + 1}`,
    }));
    const aws = fakeAws({
      ...quiet,
      DescribeAutoScalingGroups: { AutoScalingGroups: [group()] },
      DescribeScalingActivities: ({ NextToken = 0 }) => pages[NextToken],
    });
    expect((await groupHealth.observe([check()], aws))[0].activities).toHaveLength(2);
  });

  test("each attached balancer is read once, and a missing one lists nobody", async () => {
    const arn = "arn:aws:elasticloadbalancing:eu-west-1:1:targetgroup/web/1";
    const TrafficSources = [
      { Type: "elbv2", Identifier: arn },
      { Type: "elb", Identifier: "classic" },
      { Type: "vpc-lattice", Identifier: "other" },
    ];
    const aws = fakeAws({
      ...quiet,
      DescribeAutoScalingGroups: { AutoScalingGroups: [group({ TargetGroupARNs: [arn], TrafficSources })] },
      DescribeInstanceHealth: {
        InstanceStates: [
          { InstanceId: "i-1", State: "InService" },
          { InstanceId: "i-2", State: "OutOfService" },
        ],
      },
      DescribeTargetHealth: () => Promise.reject(awsError("TargetGroupNotFoundException")),
    });
    expect((await groupHealth.observe([check({ elbCapacity: { count: 1 } })], aws))[0].balancers).toMatchObject([
      {
        name: "classic",
        instances: [
          { id: "i-1", healthy: true },
          { id: "i-2", healthy: false },
        ],
      },
      { name: "web", instances: [] },
    ]);
  });
});

describe.each([
  "UnfulfillableCapacity - Unable to fulfill capacity due to your request configuration.",
  "InsufficientInstanceCapacity - There is no Spot capacity available that matches your request.",
])("a Spot shortage that names no zone: %s", (cause) => {
  const activities = [failure(`Could not launch Spot Instances. ${cause}`)];
  const starting = { Instances: [instance("i-1"), instance("i-2", { LifecycleState: "Pending" })] };
  verdicts([
    ["passes at capacity", { activities }, "healthy", "2 of 2"],
    ["is waited out once the rest has been launched", { activities, live: starting }, "pending", "1 of 2"],
    ["fails a group that is short", { activities, live: short }, "failed", "Could not launch Spot"],
  ]);
});
