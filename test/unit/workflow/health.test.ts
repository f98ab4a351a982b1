import { describe, expect, test } from "vitest";
import { assess } from "../../../functions/health/assess.ts";
import { decideBake } from "../../../functions/health/bake.ts";
import { decide } from "../../../functions/health/check.ts";
import { at, head, queued, rollingBack, run, T0 } from "./runs.ts";

const healthy = { status: "healthy", message: "web: 2 of 2" };
const pending = { status: "pending", message: "web: 1 of 2; CannotPullContainerError" };
const failed = { status: "failed", message: "web: exit code 1" };

describe("after a look at health", () => {
  test("only a healthy verdict verifies the version", () => {
    expect(decide(run(), head(), healthy, at(5))).toMatchObject({ verified: "new", outcome: { status: "SUCCEEDED" } });
    expect(decide(run(), head(), pending, at(5))).toMatchObject({ next: "Wait for health", message: pending.message });
    expect(decide(run(), head(), failed, at(5))).toMatchObject({
      next: "Roll back",
      refresh: true,
      verified: undefined,
    });
  });

  test("a timeout keeps the last known cause, and the last wait does not overshoot it", () => {
    expect(decide(run(), head(), pending, at(599)).waitSeconds).toBe(1);
    expect(decide(run(), head(), pending, at(600)).rollback).toMatchObject({
      code: "HealthTimeout",
      reason: expect.stringContaining("CannotPullContainerError"),
    });
  });

  test("a rollback gets the last good version's timeout, and reports the original cause", () => {
    expect(decide(run(rollingBack), head(), pending, at(700)).next).toBe("Wait for rollback");
    expect(decide(run(rollingBack), head(), healthy, at(700))).toMatchObject({
      verified: "restored",
      outcome: { status: "ROLLED_BACK", code: "Unhealthy", reason: expect.stringContaining("web crashed") },
    });
  });

  test.each([
    [
      "a first deployment",
      { lastGoodTimeoutSeconds: undefined, touched: true },
      /no earlier good version.*still in place/,
    ],
    ["rollback turned off", { rollout: { rollback: false } }, /rollout.rollback is off/],
    ["a rollback that fails too", rollingBack, /web crashed.*rollback failed too.*exit code 1/],
  ])("%s is FAILED and says what runs", (_, fields, reason) => {
    const { outcome } = decide(run(fields), head(), failed, at(5));
    expect(outcome).toMatchObject({ status: "FAILED", reason: expect.stringMatching(reason) });
  });

  test("a queued upload ends a wait or a failure, and not a success", () => {
    const statuses = [pending, failed, healthy].map((verdict) => decide(run(), queued, verdict, at(5)).outcome.status);
    expect(statuses).toEqual(["SUPERSEDED", "SUPERSEDED", "SUCCEEDED"]);
  });

  test("deletions come after the bake, and there is no second bake after them", () => {
    const rollout = { bakeSeconds: 60 };
    expect(decide(run({ removals: "held" }), head(), healthy, at(5)).next).toBe("Remove old resources");
    expect(decide(run({ removals: "held", rollout }), head(), healthy, at(5)).next).toBe("Bake");
    expect(decide(run({ removals: "done", rollout }), head(), healthy, at(5)).outcome.status).toBe("SUCCEEDED");
  });
});

describe("the bake", () => {
  const baking = run({ rollout: { bakeSeconds: 60 }, healthySince: T0.toISOString() });
  const quiet = { status: "healthy", message: "quiet" };

  test("lasts its time", () => {
    expect(decideBake(baking, head(), healthy, quiet, at(59)).next).toBe("Wait for bake");
    expect(decideBake(baking, head(), healthy, quiet, at(60)).outcome.status).toBe("SUCCEEDED");
  });

  test("does not end while the alarms cannot be read", () => {
    expect(decideBake(baking, head(), healthy, pending, at(60)).next).toBe("Wait for bake");
  });

  test("fails on an alarm, even at its last look", () => {
    expect(decideBake(baking, head(), healthy, failed, at(60)).rollback.code).toBe("AlarmFired");
  });

  test("starts again after a lapse, within the timeout", () => {
    const lapsed = decideBake(baking, head(), pending, quiet, at(50));
    const resumed = decideBake(lapsed, head(), healthy, quiet, at(70));
    expect(decideBake(resumed, head(), healthy, quiet, at(129)).next).toBe("Wait for bake");
    expect(decideBake(resumed, head(), healthy, quiet, at(130)).outcome.status).toBe("SUCCEEDED");
    expect(decideBake(resumed, head(), pending, quiet, at(660)).rollback.code).toBe("HealthTimeout");
  });

  test("makes way for a queued upload", () => {
    expect(decideBake(baking, queued, healthy, quiet, at(5)).outcome.status).toBe("SUPERSEDED");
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

  test.each([
    ["ThrottlingException", 400, "pending"],
    ["InternalFailure", 500, "pending"],
    ["AccessDeniedException", 400, "failed"],
  ])("after %s (%i) is %s", async (name, httpStatus, status) => {
    expect((await look([healthy], throwing(name, httpStatus))).status).toBe(status);
  });
});
