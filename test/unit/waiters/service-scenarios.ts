import { at, DENIED, THROTTLED } from "./replay.ts";

const revision = (number) => `arn:aws:ecs:us-east-1:123456789012:task-definition/web:${number}`;
const targetGroupArn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/1";

const created = { cluster: "main", service: "web", taskDefinition: revision(8), since: at(0).toISOString() };
const released = { ...created, replaces: { id: "ecs-svc/7", certain: true } };
const forced = { ...released, taskDefinition: revision(7) };
const scaled = { ...created, taskDefinition: revision(7), count: { min: 2, max: 2 } };

const deployment =
  (number, createdAt, defaults) =>
  (status, rolloutState, runningCount, fields = {}) => ({
    id: `ecs-svc/${number}`,
    taskDefinition: revision(number),
    createdAt,
    updatedAt: createdAt,
    ...{ status, rolloutState, runningCount, ...defaults, ...fields },
  });
const old = deployment(7, at(-3600));
const ours = deployment(8, at(10));
const restart = deployment(8, at(10), { taskDefinition: revision(7) });
const theirs = deployment(9, at(35));

const event = (seconds, text) => ({ createdAt: at(seconds), message: `(service web) ${text}` });
const steady = (seconds) => event(seconds, "has reached a steady state.");
const started = (seconds) => event(seconds, "has started 2 tasks: (task a) (task b).");
const ROLLED_BACK = [
  steady(28),
  event(21, "rolling back to deployment ecs-svc/7."),
  event(20, "(deployment ecs-svc/8) deployment failed: tasks failed to start."),
  started(11),
];
const crashed = (startedBy) => ({
  taskArn: "a",
  startedBy,
  stoppedReason: "Essential container in task exited",
  containers: [{ name: "app", exitCode: 137 }],
});

function reading(deployments, { stopped = [], targets = [], ...fields } = {}) {
  const service = {
    serviceName: "web",
    status: "ACTIVE",
    createdAt: at(-3600),
    desiredCount: 2,
    runningCount: deployments.reduce((sum, { runningCount }) => sum + runningCount, 0),
    taskDefinition: deployments[0]?.taskDefinition,
    deployments,
    loadBalancers: targets.length > 0 ? [{ targetGroupArn }] : [],
    events: [],
    ...fields,
  };
  return {
    DescribeServices: { services: [service], failures: [] },
    ListTasks: ({ desiredStatus }) => ({
      taskArns: desiredStatus === "STOPPED" ? stopped.map((task) => task.taskArn) : [],
    }),
    DescribeTasks: { tasks: stopped },
    DescribeTargetHealth: {
      TargetHealthDescriptions: targets.map((State, index) => ({
        Target: { Id: `10.0.0.${index}` },
        TargetHealth: { State },
      })),
    },
  };
}

const DONE = [ours("PRIMARY", "COMPLETED", 2)];
const READY = reading(DONE, { events: [steady(25), started(11)] });
const BEFORE = reading([old("PRIMARY", "COMPLETED", 2)]);
const ROLLING = reading([ours("PRIMARY", "IN_PROGRESS", 0), old("ACTIVE", "COMPLETED", 2)]);

export const serviceScenarios = [
  {
    title: "A clean rollout",
    right: "success",
    readings: [ROLLING, reading([ours("PRIMARY", "IN_PROGRESS", 2), old("ACTIVE", "COMPLETED", 1)]), READY],
  },
  {
    title: "The count goes up, with no new deployment",
    right: "success",
    check: scaled,
    readings: [reading([old("PRIMARY", "COMPLETED", 1)]), BEFORE],
  },
  { title: "The first reading is from before the update", right: "success", readings: [BEFORE, ROLLING, READY] },
  {
    title: "The first reading has the count from before",
    right: "success",
    check: scaled,
    readings: [reading([old("PRIMARY", "COMPLETED", 1)], { desiredCount: 1 }), BEFORE],
  },
  {
    title: "A new service is not visible at first",
    right: "success",
    check: created,
    readings: [{ DescribeServices: { services: [], failures: [{ reason: "MISSING" }] } }, READY],
  },
  {
    title: "A new service's tasks run before they pass their health checks",
    right: "success",
    check: created,
    readings: [reading([ours("PRIMARY", "IN_PROGRESS", 2)]), READY],
  },
  {
    title: "0 of 0 tasks, as the spec asks",
    right: "success",
    check: { ...released, allowsZero: true },
    says: /nothing was verified/,
    readings: [reading([ours("PRIMARY", "COMPLETED", 0)], { desiredCount: 0 })],
  },
  { title: "Reads are throttled for a while", right: "success", readings: [THROTTLED, THROTTLED, READY] },
  {
    title: "Tasks crash, and ECS rolls back",
    right: "failure",
    says: /rolled back.*exit code 137/,
    readings: [
      ROLLING,
      reading([old("PRIMARY", "COMPLETED", 2)], { events: ROLLED_BACK, stopped: [crashed("ecs-svc/8")] }),
    ],
  },
  {
    title: "A forced redeploy of the same revision was rolled back before the first reading",
    right: "failure",
    check: forced,
    says: /rolled back/,
    readings: [reading([old("PRIMARY", "COMPLETED", 2)], { events: ROLLED_BACK })],
  },
  {
    title: "The rollout fails, with no rollback",
    right: "failure",
    check: forced,
    says: /exit code 137/,
    readings: [
      reading([restart("PRIMARY", "FAILED", 0), old("ACTIVE", "COMPLETED", 2)], { stopped: [crashed("ecs-svc/8")] }),
    ],
  },
  {
    title: "Someone else replaces the deployment",
    right: "failure",
    says: /someone else/,
    readings: [ROLLING, reading([theirs("PRIMARY", "COMPLETED", 2)])],
  },
  {
    title: "Someone deletes the service",
    right: "failure",
    says: /DRAINING/,
    readings: [ROLLING, reading(DONE, { status: "DRAINING" })],
  },
  { title: "Access is denied", right: "failure", says: /not authorized/, readings: [DENIED] },
  {
    title: "`COMPLETED`, but no task runs",
    right: "keeps waiting",
    says: /0 of 2/,
    readings: [reading([ours("PRIMARY", "COMPLETED", 0)])],
  },
  {
    title: "Tasks run, but their targets are unhealthy",
    right: "keeps waiting",
    says: /unhealthy/,
    readings: [reading(DONE, { targets: ["healthy", "unhealthy"] })],
  },
  {
    title: "A service scaled up from 0 crashes in a loop, and is read while its tasks run",
    says: /steady state.*exit code 137/,
    right: "keeps waiting",
    check: scaled,
    readings: [
      reading([old("PRIMARY", "COMPLETED", 2)], {
        events: [started(29), started(11), steady(-3500)],
        stopped: [crashed("ecs-svc/7")],
      }),
    ],
  },
  {
    title: "0 of 0 tasks, because someone scaled it down",
    right: "keeps waiting",
    says: /desired count is 0/,
    readings: [reading([ours("PRIMARY", "COMPLETED", 0)], { desiredCount: 0 })],
  },
  {
    title: "A daemon has no instances",
    right: "keeps waiting",
    check: created,
    says: /no instance/,
    readings: [reading([ours("PRIMARY", "COMPLETED", 0)], { desiredCount: 0, schedulingStrategy: "DAEMON" })],
  },
].map((scenario) => ({ check: released, ...scenario }));
