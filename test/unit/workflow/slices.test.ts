import { describe, expect, test } from "vitest";
import { engineErrorOf, resultOfEngineErrors } from "../../../functions/apply/engine/errors.ts";
import { afterApply, afterRemoval, afterRollBack } from "../../../statemachine/engine.ts";
import { afterWait } from "../../../statemachine/format.ts";
import { MAX_CUTS, MAX_ENGINE_SECONDS, MAX_STALLS } from "../../../statemachine/pace.ts";
import { at, deploymentAt, forward, rollback } from "./deployments.ts";

const slice = (result, fields = {}) => ({ result, touched: false, changes: [], ...fields });
const refusal = { outcome: "failed", code: "DestroyNotAllowed", reason: "add allowDestroy" };
const killed = { outcome: "interrupted", why: "Killed." };
const applied = { outcome: "applied", deferred: false, resources: 5, notes: [] };

const applying = deploymentAt("Apply");
const afterSlices = (...slices) =>
  slices.reduce((before, each) => afterApply(afterWait(before), each, at(1)), applying);
const causeOfRollback = ({ phase }) => phase.intent.cause;

describe("a guard that trips in the engine", () => {
  test("is REJECTED only if nothing was changed", () => {
    expect(afterSlices(slice(refusal)).phase.outcome.status).toBe("REJECTED");
    expect(afterSlices(slice(refusal, { touched: true })).next).toBe("Roll back");
  });

  test("is not REJECTED after a kill, which may have hidden a change", () => {
    expect(afterSlices(slice(killed), slice(refusal)).next).toBe("Roll back");
  });

  test("does not leave a rollout that it superseded unwatched", () => {
    const superseder = deploymentAt("Apply", forward({ found: { deploymentId: "older", rollback: true } }));
    expect(afterApply(superseder, slice(refusal), at(1)).next).toBe("Roll back");
  });

  test("undoes nothing that a failed deployment left", () => {
    const next = afterApply(deploymentAt("Apply", forward({ found: "failed" })), slice(refusal), at(1));
    expect(next.phase.outcome.status).toBe("REJECTED");
  });
});

describe("interruptions", () => {
  const slicesUntilItEnds = (each) => {
    let current = applying;
    do current = afterApply(afterWait(current), each, at(1));
    while (current.next === "Wait for AWS");
    return current;
  };

  test("are followed by a refresh", () => {
    expect(afterSlices(slice(killed))).toMatchObject({ next: "Wait for AWS", phase: { work: { refresh: true } } });
  });

  test("are bounded, and sooner without progress", () => {
    const stalled = slicesUntilItEnds(slice(killed));
    expect([stalled.slices, causeOfRollback(stalled).code]).toEqual([MAX_STALLS, "ApplyExhausted"]);
    expect(slicesUntilItEnds(slice(killed, { changes: ["create"] })).slices).toBe(MAX_CUTS);
  });

  test("waiting for AWS is bounded in time", () => {
    const waiting = slice({ outcome: "waiting", why: "AWS is still working on eks." });
    expect(causeOfRollback(afterApply(applying, waiting, at(MAX_ENGINE_SECONDS + 1))).reason).toContain(
      "working on eks",
    );
  });

  test("an uncertain create stops with no rollback", () => {
    const uncertain = slice({ outcome: "failed", code: "RecoveryUncertain", reason: "See whether it exists" });
    expect(afterSlices(uncertain).phase.outcome).toMatchObject({ status: "FAILED", code: "RecoveryUncertain" });
  });
});

test("changes add up over slices, and leave out the rollback's", () => {
  const { changes } = afterSlices(
    slice(killed, { changes: ["create"] }),
    slice(applied, { changes: ["create", "update"] }),
  );
  expect(changes).toEqual({ create: 2, update: 1, replace: 0, delete: 0, same: 2 });
  const rollingBack = { ...deploymentAt("Roll back", rollback), changes };
  expect(afterRollBack(rollingBack, slice(applied, { changes: ["update"] }), at(3)).changes).toEqual(changes);
});

test("changes whose reports a kill lost are counted from the state", () => {
  const recount = { create: 5, update: 0, replace: 0, delete: 0 };
  const { changes } = afterSlices(slice(killed), slice(applied, { changes: ["create"], recount }));
  expect(changes).toEqual({ ...recount, same: 0 });
});

test("a deletion that fails leaves the healthy new version in place", () => {
  const failure = slice({ outcome: "failed", code: "ApplyFailed", reason: "in use" });
  expect(afterRemoval(deploymentAt("Remove old resources"), failure, at(1)).phase).toMatchObject({
    verified: "applied",
    outcome: { status: "FAILED", code: "CleanupFailed" },
  });
});

describe("an error of the engine", () => {
  const urn = "urn:pulumi:web::landfall::aws:ecs/service:Service::web";
  const meaning = (message) =>
    resultOfEngineErrors(
      new Error("exit 255"),
      [engineErrorOf({ diagnosticEvent: { severity: "error", urn, message } })],
      () => "web",
    );

  test.each([
    ["rpc error: code = Unavailable desc = error reading from server: EOF", "interrupted"],
    ["operation error ECS: CreateService, exceeded maximum number of attempts, 25, StatusCode: 503", "interrupted"],
    ["post-step event returned an error: failed to save snapshot", "interrupted"],
    ["operation error ECS: CreateService, StatusCode: 400, InvalidParameterException", "failed"],
  ])("%s: %s", (message, outcome) => {
    expect(meaning(message).outcome).toBe(outcome);
  });

  test.each([
    "DeleteListener, StatusCode: 400, ListenerNotFound: The specified listener does not exist",
    "RevokeSecurityGroupEgress, StatusCode: 400, api error InvalidPermission.NotFound",
    "AttachInternetGateway, StatusCode: 400, api error Resource.AlreadyAssociated",
    "AuthorizeSecurityGroupIngress, StatusCode: 400, api error InvalidPermission.Duplicate",
  ])("that a stale state could explain gets one more try: %s", (message) => {
    const failure = slice(meaning(message));
    expect(afterSlices(failure)).toMatchObject({ next: "Wait for AWS", phase: { work: { refresh: true } } });
    expect(causeOfRollback(afterSlices(failure, failure))).toEqual({ code: "ApplyFailed", reason: `web: ${message}.` });
  });

  test("that a refresh cannot mend gets none", () => {
    expect(afterSlices(slice(meaning("InvalidParameterException"))).next).toBe("Roll back");
  });

  test("about protection says what to add", () => {
    expect(meaning(`unable to replace resource "${urn}"\nas it is currently marked for protection.`)).toMatchObject({
      code: "DestroyNotAllowed",
      reason: expect.stringContaining('"allowDestroy: [web]"'),
    });
  });
});
