// What the verdict makes of tasks that ECS's circuit breaker does not count, and of a rollout's own status.
import { describe, expect, test } from "vitest";
import { ecsServiceHealth as health } from "../../../shared/kinds/ecs-service/health.ts";
import { at, fakeAws } from "../fleet/fakes.ts";
import { crashed, deployment, event, NEW, OLD, PINNED, revision, service, UPDATE } from "./readings.ts";

async function look(check, reading, { stopped = [], rollout = undefined, since = at(20) } = {}) {
  const aws = fakeAws({
    DescribeServices: { services: [{ ...reading, currentServiceDeployment: "arn:rollout" }] },
    DescribeServiceDeployments: { serviceDeployments: rollout ? [rollout] : [] },
    ListTasks: { taskArns: ["a"] },
    DescribeTasks: { tasks: stopped },
  });
  const [observation] = await health.observe([check], aws);
  const { status, message } = health.judge(check, observation, { since, now: new Date(since.getTime() + 90_000) });
  return `${status}: ${message}`;
}

describe("with no failed task counted", () => {
  const starting = { ...NEW, rolloutState: "IN_PROGRESS", runningCount: 0, failedTasks: 0 };
  const events = [event(40, "has started 1 tasks: (task c)."), event(11, "has started 2 tasks: (task a) (task b).")];
  const rolling = (fields = {}) =>
    service(
      [
        { ...starting, ...fields },
        { ...OLD, status: "ACTIVE" },
      ],
      { events },
    );
  const thrice = (task) => [task, task, task];
  const crash = { ...crashed(8), stoppingAt: at(30) };

  test("three identical crashes fail the rollout, and give the cause", async () => {
    const reordered = {
      ...crashed(8),
      containers: [
        { name: "b", exitCode: 1 },
        { name: "a", exitCode: 2 },
      ],
    };
    const ordered = { ...reordered, containers: reordered.containers.toReversed() };
    expect(await look(UPDATE, rolling(), { stopped: [reordered, ordered, ordered] })).toMatch(/^failed/);
    expect(await look(UPDATE, rolling(), { stopped: thrice(crash) })).toMatch(
      /^failed: the tasks of revision 8 keep crashing; 3 tasks stopped: .*exit code 137/,
    );
  });

  test.each([
    ["two crashes", rolling(), { stopped: [crash, crash] }],
    ["three that differ", rolling(), { stopped: [crash, crash, crashed(8, 1)] }],
    ["another deployment's", rolling(), { stopped: thrice(crashed(7)) }],
    [
      "Spot interruptions",
      rolling(),
      { stopped: thrice({ ...crash, stoppedReason: "Your Spot Task was interrupted." }) },
    ],
    ["crashes that the tasks have got over", rolling({ runningCount: 2 }), { stopped: thrice(crash) }],
    ["crashes from long before this wait", rolling(), { stopped: thrice(crash), since: at(3000) }],
  ])("%s do not", async (_, reading, seen) => {
    expect(await look(UPDATE, reading, seen)).toMatch(/^pending/);
  });
});

describe("with no event to tell", () => {
  const rollout = (id: number, start: number, status: string, more = {}) => ({
    status,
    createdAt: at(start),
    targetServiceRevision: { arn: `arn:aws:ecs:eu-west-1:111111111111:service-revision/default/web/${id}` },
    ...more,
  });
  const FORCED = { ...UPDATE, taskDefinition: revision(7) };
  const returned = service([deployment(9, 15, { taskDefinition: revision(7) })]);
  const blueGreen = service([NEW], { deploymentConfiguration: { strategy: "BLUE_GREEN" } });

  test.each([
    [
      "a rollback to the same revision under a new id is no success",
      [FORCED, returned, rollout(8, 10, "ROLLBACK_SUCCESSFUL", { rollback: { reason: "An alarm fired." } })],
      /^failed: ECS rolled back from revision 7 to the tasks from before \(An alarm fired\)/,
    ],
    [
      "nor is it taken for someone else's deployment",
      [PINNED, returned, rollout(8, 10, "ROLLBACK_IN_PROGRESS")],
      /^failed: ECS rolled back from revision 8 to revision 7/,
    ],
    [
      "a rollout that was stopped has failed",
      [UPDATE, service([NEW]), rollout(8, 10, "STOPPED", { statusReason: "A user stopped it." })],
      /^failed: the rollout of revision 8 failed \(A user stopped it\)/,
    ],
    ["so has one whose rollback is asked for", [PINNED, blueGreen, rollout(8, 10, "ROLLBACK_REQUESTED")], /^failed/],
    ["one that still bakes is not done", [PINNED, blueGreen, rollout(8, 10, "IN_PROGRESS")], /^pending/],
    ["one that has succeeded is", [PINNED, blueGreen, rollout(8, 10, "SUCCESSFUL")], /^healthy/],
    ["an earlier rollback does not count", [FORCED, returned, rollout(8, -60, "ROLLBACK_SUCCESSFUL")], /^healthy/],
    ["nor does that of someone's later one", [PINNED, blueGreen, rollout(9, 15, "ROLLBACK_SUCCESSFUL")], /^healthy/],
  ])("%s", async (_, [check, reading, latest], expected) => {
    expect(await look(check, reading, { rollout: latest })).toMatch(expected);
  });
});
