// An upgrade changes the functions under executions that are running, and under documents that they share.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../shared/paths.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { afterWait, FORMAT, fromState, toState } from "../../statemachine/format.ts";
import { fromFormat1 } from "../../statemachine/format-1.ts";
import { pausedAt, reaching, running } from "./stories.ts";

/** Each task's input in executions of the first release, with the phase and intent that it stands for. */
const RECORDED = JSON.parse(readFileSync(packagePath("test/fixtures/states-1.json"), "utf8"));

test.each(RECORDED.map(({ task, intent, run }) => [task, intent, run]))(
  "a state of format 1 on its way into %s (%s) is taken up there",
  (task, intent, run) => {
    const head = { dirty: true, lastGood: { applied: "applied-0", release: "release-0" } };
    const deployment = afterWait(fromFormat1(run, head));
    const { deploymentId, request, changes, touched } = run;
    expect(deployment).toMatchObject({ next: task, deploymentId, request, changes, touched });
    expect(deployment.phase.intent?.type ?? "none").toBe(intent);
    expect(deployment.phase.outcome).toEqual(task === "Publish" ? run.outcome : undefined);
    expect(fromState(JSON.parse(JSON.stringify(toState(deployment, task, 1))))).toEqual(deployment);
  },
);

test("a function that meets a state of a later format does nothing with it, and the deployment goes on", async () => {
  const world = await running({});
  const id = await pausedAt(world, "a", { web: "ok2" }, "Validate");
  const { invoke } = world;
  let refusals = 0;
  world.invoke = (execution, event) => {
    if (event.task !== "Apply" || refusals++ >= 10) return invoke.call(world, execution, event);
    expect(() => fromState({ ...event.run, version: FORMAT + 1 })).toThrow(/cannot read the state format/);
    return { error: { Error: "NewerFormat", Cause: "{}" } };
  };
  await world.rest();
  expect(world.final(id).status).toBe("SUCCEEDED");
});

test("fields that a later release has added survive every write", async () => {
  const world = await running({});
  const id = await reaching(world, "a", { web: "slow" }, "Wait for health");
  const keys = [stateKeys.stack("a"), stateKeys.record("a", id), stateKeys.applied("a", id, "new")];
  for (const key of keys) await world.store.write(key, { ...world.document(key), later: "kept" });
  expect((await world.result(id)).status).toBe("SUCCEEDED");
  expect(keys.map((key) => world.document(key).later)).toEqual(["kept", "kept", "kept"]);
});
