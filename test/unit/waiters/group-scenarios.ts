import { at, DENIED, THROTTLED } from "./replay.ts";

const TARGET_GROUP = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/1";
const template = (Version) => ({ LaunchTemplateId: "lt-1", LaunchTemplateName: "web", Version });
const asked = { name: "web", startedAt: at(0).toISOString(), templates: [{ id: "lt-1", version: "2" }] };
const refreshing = { ...asked, refreshId: "refresh-1" };

const NEW = { LifecycleState: "InService", HealthStatus: "Healthy", LaunchTemplate: template("2") };
const OLD = { ...NEW, LaunchTemplate: template("1") };
const STARTING = { ...NEW, LifecycleState: "Pending" };
const weighing = (WeightedCapacity) => ({ ...NEW, WeightedCapacity });

function reading(instances, { refresh, activity, targets = [], ...fields } = {}) {
  const group = {
    AutoScalingGroupName: "web",
    MinSize: 2,
    MaxSize: 10,
    DesiredCapacity: 2,
    AvailabilityZones: ["us-east-1a", "us-east-1b"],
    LaunchTemplate: template("2"),
    TargetGroupARNs: [TARGET_GROUP],
    Instances: instances.map((instance, index) => ({ InstanceId: `i-${index}`, ...instance })),
    ...fields,
  };
  return {
    DescribeAutoScalingGroups: { AutoScalingGroups: [group] },
    DescribeInstanceRefreshes: {
      InstanceRefreshes: refresh ? [{ InstanceRefreshId: "refresh-1", StartTime: at(20), ...refresh }] : [],
    },
    DescribeScalingActivities: {
      Activities: activity ? [{ StartTime: at(25), StatusCode: "Failed", StatusMessage: activity }] : [],
    },
    DescribeTargetHealth: {
      TargetHealthDescriptions: targets.map((State, index) => ({
        Target: { Id: `i-${index}` },
        TargetHealth: { State },
      })),
    },
  };
}

const READY = reading([NEW, NEW]);
const UNHEALTHY_REFRESH = "Instances failed their health checks.";

export const groupScenarios = [
  {
    title: "A new group reaches its capacity",
    right: "success",
    readings: [reading([]), reading([NEW, STARTING]), READY],
  },
  {
    title: "A refresh replaces every instance",
    right: "success",
    check: refreshing,
    readings: [
      reading([OLD, OLD], { refresh: { Status: "Pending", StartTime: undefined } }),
      reading([NEW, NEW], { refresh: { Status: "InProgress" } }),
      reading([NEW, NEW], { refresh: { Status: "Successful" } }),
    ],
  },
  {
    title: "The first reading is from before the update",
    right: "success",
    readings: [reading([OLD, OLD], { LaunchTemplate: template("1") }), READY],
  },
  {
    title: "The group is not visible at first",
    right: "success",
    readings: [{ DescribeAutoScalingGroups: { AutoScalingGroups: [] } }, READY],
  },
  {
    title: "The desired capacity is above the minimum",
    right: "success",
    readings: [reading([NEW, NEW, STARTING], { DesiredCapacity: 3 }), reading([NEW, NEW, NEW], { DesiredCapacity: 3 })],
  },
  {
    title: "Two instances of weight 4 make a capacity of 8",
    right: "success",
    readings: [reading([weighing("4"), weighing("4")], { MinSize: 8, DesiredCapacity: 8 })],
  },
  {
    title: "The desired capacity is 0",
    right: "success",
    says: /no instance was verified/,
    readings: [reading([], { MinSize: 0, DesiredCapacity: 0 })],
  },
  {
    title: "One zone is short of capacity, and another serves",
    right: "success",
    readings: [
      reading([NEW], {
        activity:
          "We currently do not have sufficient m5.large capacity in the Availability Zone you requested (us-east-1a).",
      }),
      READY,
    ],
  },
  { title: "Reads are throttled for a while", right: "success", readings: [THROTTLED, THROTTLED, READY] },
  {
    title: "A refresh fails",
    right: "failure",
    check: refreshing,
    says: /failed their health checks/,
    readings: [reading([NEW, OLD], { refresh: { Status: "Failed", StatusReason: UNHEALTHY_REFRESH } })],
  },
  {
    title: "A refresh is rolled back",
    right: "failure",
    check: refreshing,
    says: /rolled back/,
    readings: [reading([OLD, OLD], { LaunchTemplate: template("1"), refresh: { Status: "RollbackSuccessful" } })],
  },
  {
    title: "Launches fail",
    right: "failure",
    says: /image id/,
    readings: [reading([], { activity: "The image id '[ami-1]' does not exist. Launching EC2 instance failed." })],
  },
  { title: "Access is denied", right: "failure", says: /not authorized/, readings: [DENIED] },
  {
    title: "Instances stay on the old template",
    right: "keeps waiting",
    says: /not on launch template version 2/,
    readings: [reading([OLD, OLD])],
  },
  {
    title: "An instance is in service but unhealthy",
    right: "keeps waiting",
    says: /1 of 2/,
    readings: [reading([NEW, { ...NEW, HealthStatus: "Unhealthy" }])],
  },
  {
    title: "Targets are unhealthy, with `waitForElbCapacity`",
    right: "keeps waiting",
    check: { ...asked, elbCapacity: { count: 2, exact: true } },
    says: /unhealthy/,
    readings: [reading([NEW, NEW], { targets: ["healthy", "unhealthy"] })],
  },
  {
    title: "The only instances are in the warm pool, and the minimum is 0",
    right: "keeps waiting",
    says: /0 of 2/,
    readings: [reading(Array(2).fill({ ...NEW, LifecycleState: "Warmed:Running" }), { MinSize: 0 })],
  },
  {
    title: "Launching is suspended",
    right: "keeps waiting",
    says: /Launch process is suspended/,
    readings: [reading([NEW], { SuspendedProcesses: [{ ProcessName: "Launch" }] })],
  },
].map((scenario) => ({ check: asked, ...scenario }));
