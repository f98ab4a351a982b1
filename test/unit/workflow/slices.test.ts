import { describe, expect, test } from "vitest";
import { afterSlice } from "../../../functions/apply/after-slice.ts";
import { engineErrorOf, resultOfEngineErrors } from "../../../functions/apply/engine/errors.ts";
import { MAX_CUTS, MAX_ENGINE_SECONDS, MAX_STALLS } from "../../../statemachine/pace.ts";
import { at, rollingBack, run } from "./runs.ts";

const slice = (result, fields = {}) => ({ result, touched: false, changes: [], log: "", ...fields });
const refusal = { outcome: "failed", code: "DestroyNotAllowed", reason: "add allowDestroy" };
const killed = { outcome: "interrupted", why: "Killed." };

describe("a guard that trips in the engine", () => {
  test("is REJECTED only if nothing was changed", () => {
    expect(afterSlice(run(), slice(refusal), at(1)).outcome.status).toBe("REJECTED");
    expect(afterSlice(run(), slice(refusal, { touched: true }), at(1)).next).toBe("Roll back");
  });

  test("is not REJECTED after a kill, which may have hidden a change", () => {
    expect(afterSlice(afterSlice(run(), slice(killed), at(1)), slice(refusal), at(2)).next).toBe("Roll back");
  });

  test("does not leave a rollout that it superseded unwatched", () => {
    expect(afterSlice(run({ held: { wasDirty: true } }), slice(refusal), at(1)).next).toBe("Roll back");
  });
});

describe("interruptions", () => {
  const slicesUntilItEnds = (each) => {
    let current = run();
    do current = afterSlice(current, each, at(1));
    while (current.next === "Wait for AWS");
    return current;
  };

  test("are followed by a refresh", () => {
    expect(afterSlice(run(), slice(killed), at(1))).toMatchObject({ next: "Wait for AWS", refresh: true });
  });

  test("are bounded, and sooner without progress", () => {
    expect(slicesUntilItEnds(slice(killed))).toMatchObject({
      slices: MAX_STALLS,
      rollback: { code: "ApplyExhausted" },
    });
    expect(slicesUntilItEnds(slice(killed, { changes: ["create"] })).slices).toBe(MAX_CUTS);
  });

  test("waiting for AWS is bounded in time", () => {
    const waiting = slice({ outcome: "waiting", why: "AWS is still working on eks." });
    expect(afterSlice(run(), waiting, at(MAX_ENGINE_SECONDS + 1)).rollback.reason).toContain("working on eks");
  });

  test("an uncertain create stops with no rollback", () => {
    const uncertain = slice({ outcome: "failed", code: "RecoveryUncertain", reason: "See whether it exists" });
    expect(afterSlice(run(), uncertain, at(1)).outcome).toMatchObject({ status: "FAILED", code: "RecoveryUncertain" });
  });
});

test("changes add up over slices, and leave out the rollback's", () => {
  const applied = { outcome: "applied", held: false, resources: 5, notes: [] };
  const first = afterSlice(run(), slice(killed, { changes: ["create"] }), at(1));
  const second = afterSlice(first, slice(applied, { changes: ["create", "update"] }), at(2));
  expect(second.changes).toEqual({ create: 2, update: 1, replace: 0, delete: 0, same: 2 });
  expect(afterSlice({ ...second, ...rollingBack }, slice(applied, { changes: ["update"] }), at(3)).changes).toEqual(
    second.changes,
  );
});

test("a deletion that fails leaves the healthy new version in place", () => {
  const removing = run({ verified: "new", engine: { task: "Remove old resources", since: at(0).toISOString() } });
  expect(
    afterSlice(removing, slice({ outcome: "failed", code: "ApplyFailed", reason: "in use" }), at(1)),
  ).toMatchObject({
    verified: "new",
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
    const first = afterSlice(run(), slice(meaning(message)), at(1));
    expect(first).toMatchObject({ next: "Wait for AWS", refresh: true });
    const second = afterSlice(first, slice(meaning(message)), at(2));
    expect(second.rollback).toMatchObject({ code: "ApplyFailed", reason: `web: ${message}.` });
  });

  test("that a refresh cannot mend gets none", () => {
    expect(afterSlice(run(), slice(meaning("InvalidParameterException")), at(1)).next).toBe("Roll back");
  });

  test("about protection says what to add", () => {
    expect(meaning(`unable to replace resource "${urn}"\nas it is currently marked for protection.`)).toMatchObject({
      code: "DestroyNotAllowed",
      reason: expect.stringContaining('"allowDestroy: [web]"'),
    });
  });
});
