// What must hold in the space between two deployments. The oracle checks every invariant in these stories too.
import { describe, expect, test } from "vitest";
import { pausedAt, reaching, running } from "./stories.ts";
import { World } from "./world.ts";

const ending = ({ status, code }) => `${status} ${code}`;
const lastOf = (world, type) => world.events.findLast(({ trigger }) => trigger.type === type);

describe("what a failed deployment left", () => {
  const left = { web: "live", api: "ok", db: 1, rollback: false };
  const FAILURES = {
    "rollback: false": (world) => world.deploy("a", { ...left, web: "crash" }),
    async cancel(world) {
      const id = await reaching(world, "a", { ...left, web: "hang" }, "Wait for health");
      world.executions.get(id).stop();
      return world.result(id);
    },
  };

  test.each(Object.keys(FAILURES))("after %s survives a push and a restart, until a person uploads", async (how) => {
    const world = await running({ web: "live" });
    expect((await FAILURES[how](world)).status).toBe("FAILED");
    const before = world.target.running("a");

    world.push();
    await world.rest();
    expect(lastOf(world, "imagePush")).toMatchObject({
      status: "REJECTED",
      code: "StackFailed",
      reason: expect.stringContaining("landfall rollback a"),
    });
    const restart = world.request({ stack: "a", force: true, lastGood: true });
    expect(ending(await world.result(restart))).toBe("REJECTED StackFailed");
    expect(world.target.running("a")).toEqual(before);
    expect(world.final(world.heads.get("a").latest).status).toBe("FAILED");

    expect((await world.deploy("a", { web: "live" })).status).toBe("SUCCEEDED");
    expect(world.target.running("a")).toEqual({ web: world.target.digest });
  });

  test("of a first deployment does not hide a push from the upload that mends it", async () => {
    const world = new World();
    world.push("crash");
    expect((await world.deploy("a", { web: "live" })).status).toBe("FAILED");
    world.push();
    await pausedAt(world, "a", { web: "live" }, "Acquire lease");
    const newest = world.push();
    await world.run(() => world.scheduler.processes.size === 1);
    await world.rest();
    expect(world.target.running("a")).toEqual({ web: newest });
  });

  test("needs no allowDestroy where it was never healthy, and needs it where it was", async () => {
    const world = await running({});
    const hanging = await reaching(world, "a", { api: "hang", db: 1, timeout: 600 }, "Wait for health");
    const dropsBoth = world.upload("a", { web: "ok2" });
    await world.run(() => world.final(dropsBoth));
    expect(world.final(dropsBoth)).toMatchObject({ status: "REJECTED", reason: expect.stringContaining("[db]") });

    expect((await world.deploy("a", { web: "ok2", db: 1 })).status).toBe("SUCCEEDED");
    expect(world.final(hanging).status).toBe("SUPERSEDED");
    expect(world.target.running("a")).toEqual({ web: "ok2", db: "ok" });
  });
});

describe("a version is the last good one before anything is deleted for it", () => {
  const moved = { db: 2, allowDestroy: ["db"] };

  test.each(["cancelled", "superseded"])("so it outlives the next rollback, though it was %s", async (how) => {
    const world = await running({ db: 1 });
    const id = await reaching(world, "a", moved, "Remove old resources");
    await world.run(() => world.target.of("a").length === 2);
    if (how === "cancelled") world.executions.get(id).stop();
    else world.target.verdicts.set("a", Array(2).fill({ status: "pending" }));
    const crash = await world.deploy("a", { ...moved, web: "crash" });

    expect([world.final(id).status, crash.status]).toEqual([
      how === "cancelled" ? "FAILED" : "SUPERSEDED",
      "ROLLED_BACK",
    ]);
    expect(world.heads.get("a").lastGood.deploymentId).toBe(id);
    expect(world.target.of("a").find(({ name }) => name === "db").port).toBe(2);
  });
});

describe("whoever supersedes a rollout owes its rollback", () => {
  /** The hanging version takes the lease, and adds `db`, while the newer one is being validated. */
  async function overtaken(hanging, newer) {
    const world = await running({});
    const older = await pausedAt(world, "a", { web: "hang", db: 1, timeout: 600, ...hanging }, "Acquire lease");
    const id = await pausedAt(world, "a", newer, "look up");
    world.scheduler.paused.delete(older);
    await world.reach(older, "Wait for health");
    world.scheduler.paused.clear();
    return { world, older, id };
  }

  test("also when it is refused at its second validation", async () => {
    const { world, older, id } = await overtaken({}, { web: "ok2" });
    expect(ending(await world.result(id))).toBe("ROLLED_BACK DestroyNotAllowed");
    expect(world.final(older).status).toBe("SUPERSEDED");
    expect(world.target.running("a")).toEqual({ web: "ok" });
  });

  test("and is FAILED if that rollout had turned rollback off", async () => {
    const { world, older, id } = await overtaken({ rollback: false }, { web: "ok2" });
    expect(await world.result(id)).toMatchObject({ status: "FAILED", reason: expect.stringContaining(older) });
    expect(world.target.running("a")).toEqual({ web: "hang", db: "ok" });
  });

  test("also when its version is deleted from the bucket", async () => {
    const { world, older, id } = await overtaken({}, { web: "ok2", db: 1 });
    await world.run(() => world.final(older));
    world.deleteVersion(world.versions.at(-1));
    expect(ending(await world.result(id))).toBe("ROLLED_BACK SpecNotFound");
    expect(world.target.running("a")).toEqual({ web: "ok" });
  });

  test("and takes up again a push that it cut short", async () => {
    const world = await running({ web: "live", bake: 60 });
    const pushed = world.push();
    await world.run(() => [...world.executions.values()].some(({ state }) => state === "Wait for bake"));
    expect((await world.deploy("a", { web: "crash" })).status).toBe("ROLLED_BACK");

    const pushes = world.events.filter(({ trigger, status }) => trigger.type === "imagePush" && status !== "STARTED");
    expect(pushes.map(({ status }) => status)).toEqual(["SUPERSEDED", "SUCCEEDED"]);
    expect(world.target.running("a")).toEqual({ web: pushed });
  });
});

describe("imports", () => {
  test.each(["importer", "destroy"])("of a destroy and a new importer, only the %s wins", async (winner) => {
    const world = await running({ db: 1 });
    const ids = {
      destroy: await pausedAt(world, "a", { absent: true }, "Acquire lease"),
      importer: await pausedAt(world, "b", { imports: "a" }, "Acquire lease"),
    };
    world.scheduler.paused.delete(ids[winner]);
    await world.reach(ids[winner], "Apply");
    await world.rest();
    expect([ids.destroy, ids.importer].map((id) => ending(world.final(id)))).toEqual(
      winner === "destroy"
        ? ["DESTROYED Destroyed", "REJECTED InvalidImport"]
        : ["REJECTED StackImported", "SUCCEEDED Healthy"],
    );
  });

  test("two stacks that begin to import each other do not both succeed", async () => {
    const world = await running({ db: 1 });
    await world.deploy("b", { db: 1 });
    const ids = [
      await pausedAt(world, "a", { db: 1, imports: "b" }, "Acquire lease"),
      await pausedAt(world, "b", { db: 1, imports: "a" }, "Acquire lease"),
    ];
    await world.rest();
    expect(ids.map((id) => ending(world.final(id)))).toContain("REJECTED InvalidImport");
  });

  test("an output that changes while the importer waits for its lease is the one that it gets", async () => {
    const world = await running({ db: 1 });
    const id = await pausedAt(world, "b", { imports: "a" }, "Acquire lease");
    const { outputs } = await world.deploy("a", { db: 2, allowDestroy: ["db"] });
    await world.rest();
    expect(world.final(id).status).toBe("SUCCEEDED");
    expect(world.target.of("b")[0].uses).toBe(outputs.id);
  });

  test.each([
    ["replaced", { db: 2, allowDestroy: ["db"] }],
    ["dropped from the outputs", { db: 1, exports: false }],
  ])("what another stack uses is not %s until that stack has moved", async (_, spec) => {
    const world = await running({ db: 1 });
    await world.deploy("b", { imports: "a" });
    expect(await world.deploy("a", spec)).toMatchObject({
      status: "REJECTED",
      code: "StackImported",
      reason: expect.stringMatching(/used by b\b.*move those stacks/),
    });
    await world.deploy("b", {});
    expect((await world.deploy("a", spec)).status).toBe("SUCCEEDED");
  });

  test("a spec that would be too large with its imports filled in is refused", async () => {
    const world = await running({ db: 1 });
    const { applied } = world.heads.get("a").lastGood;
    await world.store.write(applied, { ...world.document(applied), outputs: { id: "x".repeat(500_000) } });
    const outputs = { all: Array(100).fill("${up.id}") };
    const { status, reason } = await world.deploy(
      "b",
      JSON.stringify({ version: 1, imports: { up: "a" }, resources: {}, outputs }),
    );
    expect([status, reason]).toEqual(["REJECTED", expect.stringContaining("imported values come to more than")]);
  });

  test("followers hear of new outputs although the deployment ends FAILED", async () => {
    const world = await running({ db: 1, api: "ok" });
    await world.deploy("b", { imports: "a" });
    const id = await reaching(world, "a", { db: 1, output: "web", allowDestroy: ["api"] }, "Remove old resources");
    world.target.trouble.set("a", "refuse");
    const { code, outputs } = await world.result(id);
    expect(code).toBe("CleanupFailed");
    expect(world.target.of("b")[0].uses).toBe(outputs.id);
  });
});

describe("a destroy", () => {
  test("whose version is deleted while it waits for the lease does not happen", async () => {
    const world = await running({});
    const id = await pausedAt(world, "a", { absent: true }, "Acquire lease");
    world.deleteVersion(world.versions.at(-1));
    await world.rest();
    expect(ending(world.final(id))).toBe("REJECTED SpecNotFound");
    expect(world.target.running("a")).toEqual({ web: "ok" });
  });

  test("that was refused is begun by neither a redeploy nor a redrive", async () => {
    const world = await running({ db: 1 });
    await world.deploy("b", { imports: "a" });
    const refused = await world.deploy("a", { absent: true });
    expect(ending(refused)).toBe("REJECTED StackImported");
    await world.deploy("b", { absent: true });

    expect(ending(await world.result(world.request({ stack: "a" })))).toBe("REJECTED DestroyNotAllowed");
    world.executions.get(refused.deploymentId).redrive();
    expect(ending(await world.result(`${refused.deploymentId}-r1`))).toBe("REJECTED DestroyNotAllowed");
    expect(world.target.of("a")).toHaveLength(2);
  });

  test("that has begun is finished by a redeploy, and undone by no push", async () => {
    const world = await running({ web: "live", db: 1 });
    const id = await reaching(world, "a", { absent: true }, "Apply");
    await world.run(() => world.target.of("a").length === 1);
    world.target.trouble.set("a", "refuse");
    expect((await world.result(id)).status).toBe("FAILED");

    world.push();
    await world.rest();
    expect(world.target.of("a")).toHaveLength(1);
    expect((await world.result(world.request({ stack: "a" }))).status).toBe("DESTROYED");
  });
});

describe("rollback", () => {
  test("restores the digest that ran, which only a newer push replaces", async () => {
    const world = await running({ web: "live", db: 1 });
    const good = world.target.running("a");
    world.push();
    await world.rest();
    expect(world.target.running("a")).not.toEqual(good);

    expect((await world.result(world.rollback("a"))).status).toBe("SUCCEEDED");
    expect(world.target.running("a")).toEqual(good);
    world.announcePush();
    await world.result(world.request({ stack: "a" }));
    await world.result(world.request({ stack: "a", force: true, lastGood: true }));
    expect(world.target.running("a")).toEqual(good);

    const fixed = world.push();
    await world.rest();
    expect(world.target.running("a").web).toBe(fixed);
  });

  test("after an automatic one first makes the running version the file, and only then goes further back", async () => {
    const world = await running({ web: "ok1" });
    await world.deploy("a", { web: "ok2" });
    await world.deploy("a", { web: "ok3" });
    expect((await world.deploy("a", { web: "crash" })).status).toBe("ROLLED_BACK");
    for (const [status, web] of [
      ["UNCHANGED", "ok3"],
      ["SUCCEEDED", "ok2"],
      ["SUCCEEDED", "ok1"],
    ]) {
      expect((await world.result(world.rollback("a"))).status).toBe(status);
      expect(world.target.running("a")).toEqual({ web });
    }
    await expect(world.rollback("a")).rejects.toThrow(/nothing to return to/);
  });

  test("deletes what a good release added only when told to", async () => {
    const world = await running({});
    await world.deploy("a", { api: "ok" });
    const to = world.events[0].deploymentId;
    expect((await world.result(world.rollback("a", { to }))).reason).toContain("--allow-destroy");
    expect((await world.result(world.rollback("a", { to, allowDestroy: ["api"] }))).status).toBe("SUCCEEDED");
    expect(world.target.running("a")).toEqual({ web: "ok" });
  });
});

test("a restart takes what runs, whatever the file says and wherever the tag points", async () => {
  const world = await running({ web: "live", follows: false });
  const before = world.target.running("a");
  await world.deploy("a", { web: "crash" });
  world.push();
  expect((await world.result(world.request({ stack: "a", force: true, lastGood: true }))).status).toBe("SUCCEEDED");
  expect(world.target.running("a")).toEqual(before);
});

test("a service that scales out more often than it bakes is not rolled back", async () => {
  const world = await running({});
  const id = await reaching(world, "a", { web: "ok2", bake: 10, timeout: 20 }, "Bake");
  const scaling = (look) => (look % 3 === 0 ? { status: "pending", capacity: { serving: 2, wanted: 3 } } : undefined);
  world.target.verdicts.set(
    "a",
    Array.from({ length: 100 }, (_, look) => scaling(look)),
  );
  expect((await world.result(id)).status).toBe("SUCCEEDED");
});

describe("Landfall's own failures are not silent", () => {
  test("health that cannot be checked for minutes is a rollback", async () => {
    const world = await running({});
    const id = await reaching(world, "a", { web: "hang", timeout: 600 }, "Wait for health");
    world.outages.set(id, 8);
    expect(ending(await world.result(id))).toBe("ROLLED_BACK InternalError");
    expect(world.target.running("a")).toEqual({ web: "ok" });
  });

  test("a drift check that fails is an event and a notification, after two tries", async () => {
    const world = await running({ drift: "report" });
    world.target.previewsFail = true;
    world.emit("aws.events", "Scheduled Event", {});
    await world.rest();
    expect(world.otherEvents).toMatchObject([{ type: "Drift Check Failed", stack: "a" }]);
    expect(world.notifications).toMatchObject([{ Subject: expect.stringMatching(/drift check/i) }]);
    expect(world.target.previews).toBe(2);
  });
});
