import { describe, expect, test } from "vitest";
import { assess } from "../../../functions/common/assess.ts";
import { afterBakeCheck, afterHealthCheck, afterRollbackCheck } from "../../../statemachine/health.ts";
import { alone, at, deploymentAt, forward, queued, rollback } from "./deployments.ts";

const healthy = { status: "healthy", message: "web: 2 of 2" };
const pending = { status: "pending", message: "web: 1 of 2; CannotPullContainerError" };
const failed = { status: "failed", message: "web: exit code 1" };

describe("after a look at health", () => {
  const check = (look, seconds, { intent, standing = alone, ...phase } = {}) =>
    intent === rollback
      ? afterRollbackCheck(deploymentAt("Check rollback", intent, phase), look, standing, at(seconds)).next
      : afterHealthCheck(deploymentAt("Check health", intent, phase), look, standing, at(seconds)).next;

  test("only a healthy verdict verifies the version", () => {
    expect(check(healthy, 5).phase).toMatchObject({ verified: "applied", outcome: { status: "SUCCEEDED" } });
    expect(check(pending, 5)).toMatchObject({ next: "Wait for health", message: pending.message });
    expect(check(failed, 5)).toMatchObject({ next: "Roll back", phase: { work: { refresh: true } } });
  });

  test("a timeout keeps the last known cause, and the last wait does not overshoot it", () => {
    expect(check(pending, 599).waitSeconds).toBe(1);
    expect(check(pending, 600).phase.intent.cause).toMatchObject({
      code: "HealthTimeout",
      reason: expect.stringContaining("CannotPullContainerError"),
    });
  });

  test("a rollback gets the last good version's timeout, and reports the original cause", () => {
    expect(check(pending, 700, { intent: rollback }).next).toBe("Wait for rollback");
    expect(check(healthy, 700, { intent: rollback }).phase).toMatchObject({
      verified: "applied",
      outcome: { status: "ROLLED_BACK", code: "Unhealthy", reason: expect.stringContaining("web crashed") },
    });
  });

  test.each([
    ["a first deployment", forward({ fallback: undefined }), /no earlier good version.*still in place/],
    ["rollback turned off", forward({ rollout: { rollback: false } }), /rollout.rollback is off/],
    ["a rollback that fails too", rollback, /web crashed.*rollback failed too.*exit code 1/],
  ])("%s is FAILED and says what runs", (_, intent, reason) => {
    const { outcome } = check(failed, 5, { intent, touched: true }).phase;
    expect(outcome).toMatchObject({ status: "FAILED", reason: expect.stringMatching(reason) });
  });

  test("a queued upload ends a wait or a failure, and not a success", () => {
    const statuses = [pending, failed, healthy].map(
      (look) => check(look, 5, { standing: queued }).phase.outcome.status,
    );
    expect(statuses).toEqual(["SUPERSEDED", "SUPERSEDED", "SUCCEEDED"]);
  });

  test("deletions come after the bake, and there is no second bake after them", () => {
    const intent = forward({ rollout: { bakeSeconds: 60 } });
    expect(check(healthy, 5, { removals: "deferred" }).next).toBe("Remove old resources");
    expect(check(healthy, 5, { removals: "deferred", intent }).next).toBe("Bake");
    expect(check(healthy, 5, { removals: "done", intent }).phase.outcome.status).toBe("SUCCEEDED");
  });
});

describe("the bake", () => {
  const baking = deploymentAt("Bake", forward({ rollout: { bakeSeconds: 60 } }));
  const quiet = { status: "healthy", message: "quiet" };
  const bake = (deployment, health, alarms, seconds, standing = alone) =>
    afterBakeCheck(deployment, { health, alarms }, standing, at(seconds)).next;

  test("lasts its time", () => {
    expect(bake(baking, healthy, quiet, 59).next).toBe("Wait for bake");
    expect(bake(baking, healthy, quiet, 60).phase.outcome.status).toBe("SUCCEEDED");
  });

  test("does not end while the alarms cannot be read", () => {
    expect(bake(baking, healthy, pending, 60).next).toBe("Wait for bake");
  });

  test("fails on an alarm, even at its last look", () => {
    expect(bake(baking, healthy, failed, 60).phase.intent.cause.code).toBe("AlarmFired");
  });

  test("starts again after harm, within the timeout", () => {
    const resumed = bake(bake(baking, pending, quiet, 50), healthy, quiet, 70);
    expect(bake(resumed, healthy, quiet, 129).next).toBe("Wait for bake");
    expect(bake(resumed, healthy, quiet, 130).phase.outcome.status).toBe("SUCCEEDED");
    expect(bake(resumed, pending, quiet, 660).phase.intent.cause.code).toBe("HealthTimeout");
  });

  test("goes on through a harmless look, and does not end on one", () => {
    const scaled = bake(baking, { ...pending, harmless: true }, quiet, 60);
    expect(scaled.next).toBe("Wait for bake");
    expect(bake(scaled, healthy, quiet, 61).phase.outcome.status).toBe("SUCCEEDED");
  });

  test("makes way for a queued upload", () => {
    expect(bake(baking, healthy, quiet, 5, queued).phase.outcome.status).toBe("SUPERSEDED");
  });
});

describe("a stack's verdict", () => {
  const echo = { observe: async (checks) => checks, judge: (check) => check };
  const throwing = (name, httpStatusCode) => ({
    observe: () => Promise.reject(Object.assign(new Error(name), { name, $metadata: { httpStatusCode } })),
  });
  const look = (checks, health = echo) =>
    assess(
      checks.map((check, index) => ({ name: `r${index}`, kind: "K", check })),
      { K: health },
      undefined,
      {},
    );

  test("is the worst of its resources'", async () => {
    expect(await look([healthy, failed, pending])).toMatchObject({ status: "failed", message: "r1: web: exit code 1" });
  });

  test("shows a wait that is turned off as unchecked", async () => {
    const { status, resources } = await look(["unchecked", undefined]);
    expect([status, ...resources.map(({ health }) => health)]).toEqual(["healthy", "unchecked", "healthy"]);
  });

  test("does not call a service healthy that runs no task", async () => {
    const { status, resources } = await look([{ ...healthy, capacity: { serving: 0, wanted: 0 } }]);
    expect([status, resources[0].health]).toEqual(["healthy", "unchecked"]);
  });

  test.each([
    ["scaling out", ["2/2", "2/4", "3/4"], true],
    ["scaling in, and out again at once", ["4/4", "3/2", "2/6"], true],
    ["a lost task", ["2/2", "1/2"], false],
    ["a task lost while scaling out", ["2/2", "2/4", "1/4"], false],
    ["a task lost after scaling out", ["2/2", "4/4", "3/4"], false],
    ["what was never healthy", ["2/4"], false],
  ])("takes %s (%j) for harmless: %s", async (_, counts, expected) => {
    let checks = [{ name: "web", kind: "K", check: {} }];
    let assessment = {};
    for (const [serving, wanted] of counts.map((text) => text.split("/").map(Number))) {
      const judge = () => ({ ...(serving === wanted ? healthy : pending), capacity: { serving, wanted } });
      assessment = await assess(checks, { K: { ...echo, judge } }, undefined, {});
      checks = assessment.changedChecks ?? checks;
    }
    expect(assessment).toMatchObject({ status: "pending", harmless: expected });
  });

  test.each([
    ["ThrottlingException", 400, "pending"],
    ["InternalFailure", 500, "pending"],
    ["AccessDeniedException", 400, "failed"],
  ])("after %s (%i) is %s", async (name, httpStatus, status) => {
    const harmless = status === "pending";
    expect(await look([healthy], throwing(name, httpStatus))).toMatchObject({ status, harmless });
  });
});
