import validate from "asl-validator";
import { expect, test } from "vitest";
import { definition } from "../../../statemachine/definition.ts";
import * as pace from "../../../statemachine/pace.ts";
import { EXECUTION_TIMEOUT_SECONDS } from "../../../statemachine/states.ts";

const names = ["validate", "lease", "apply", "health", "publish"];
const machine = definition(
  Object.fromEntries(names.map((name) => [name, `arn:aws:lambda:us-east-1:123456789012:function:${name}`])),
  "aws",
);

test("the definition is valid States Language", () => {
  expect(validate(machine).errors).toEqual([]);
});

test("a task that runs the engine is repeated blindly only if it never began", () => {
  for (const task of ["Apply", "Roll back", "Remove old resources"]) {
    const { Retry, Catch } = machine.States[task];
    expect(Retry.flatMap(({ ErrorEquals }) => ErrorEquals)).toEqual([
      "Lambda.TooManyRequestsException",
      "Lambda.CodeArtifactUserPendingException",
      "Lambda.CodeArtifactUserDeletedException",
      "Lambda.ResourceNotReadyException",
      "Lambda.ResourceConflictException",
    ]);
    expect(Catch).toMatchObject([{ ErrorEquals: ["States.ALL"], Next: "Recover" }]);
  }
});

test("the slowest possible deployment fits the history and the execution's time limit", () => {
  const hours = 3600;
  let steps = 0;
  let seconds = 0;
  const spend = (limit, delay) => {
    for (let waited = 0; waited < limit; steps++) {
      const wait = delay(waited, limit - waited);
      waited += wait;
      seconds += wait;
    }
  };
  const patiently = (limit) => spend(limit, (waited) => pace.patientDelay(waited, steps));
  const watch = (limit) => spend(limit, (waited, left) => pace.healthDelay(waited, left, steps));

  patiently(pace.MAX_LEASE_WAIT_SECONDS);
  for (const version of ["new", "restored"]) {
    patiently(pace.MAX_ENGINE_SECONDS);
    watch(6 * hours);
    // A bake that lapses just before its limit runs once more in full.
    if (version === "new") spend(18 * hours, (_, left) => pace.bakeDelay(6 * hours, left, steps));
    patiently(pace.MAX_ENGINE_SECONDS);
    watch(pace.MAX_RECHECK_SECONDS);
  }
  const eventsPerStep = 5 + 2 + 2 + 2; // The task, its Choice, the Wait and the Wait's Choice.
  expect(steps * eventsPerStep).toBeLessThan(22_000);
  expect(seconds).toBeLessThan(EXECUTION_TIMEOUT_SECONDS);
});
