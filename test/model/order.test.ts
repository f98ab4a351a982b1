// Which deployment runs when several want one stack.
import { describe, expect, test } from "vitest";
import { stateKeys } from "../../shared/store/keys.ts";
import { pausedAt, reaching, running } from "./stories.ts";

const hanging = { web: "hang", timeout: 600 };

test("a push that met a failed destroy is deployed once a rollback has brought the stack back", async () => {
  const world = await running({ web: "live" });
  world.target.trouble.set("a", "refuse a deletion");
  expect((await world.deploy("a", { absent: true })).status).toBe("FAILED");
  const pushed = world.push();
  await world.rest();
  expect(world.events.at(-1).code).toBe("UnknownStack");
  expect((await world.deploy("a", { web: "crash" })).status).toBe("ROLLED_BACK");
  expect(world.target.running("a")).toEqual({ web: pushed });
});

describe("uploads", () => {
  test("of twenty quick ones the last runs, and each ends once", async () => {
    const world = await running({});
    const ids = Array.from({ length: 20 }, (_, number) => world.upload("a", { web: `ok${number}` }));
    await world.rest();
    expect(new Set(ids.map((id) => world.final(id).status))).toEqual(new Set(["SUPERSEDED", "SUCCEEDED"]));
    expect(world.events.filter(({ status }) => status !== "STARTED")).toHaveLength(21);
    expect(world.target.running("a")).toEqual({ web: "ok19" });
  });

  test("an event that comes late or twice is harmless", async () => {
    const world = await running({});
    const older = world.upload("a", { web: "ok1" }, { deliveries: 0 });
    const newer = await world.result(world.upload("a", { web: "ok2" }, { deliveries: 2 }));
    world.deliver(world.versions.at(-2));
    expect([newer.status, (await world.result(older)).status]).toEqual(["SUCCEEDED", "SUPERSEDED"]);
    expect(world.executions.size).toBe(3);
    expect(world.target.running("a")).toEqual({ web: "ok2" });
  });

  test("deleting the newest version does not let an older one overtake the version between", async () => {
    const world = await running({});
    const oldest = world.upload("a", { web: "ok1" }, { deliveries: 0 });
    await world.deploy("a", { web: "ok2" });
    await world.deploy("a", { web: "ok3" });
    world.deleteVersion(world.versions.at(-1));
    world.deliver(world.versions.at(-3));
    expect((await world.result(oldest)).status).toBe("SUPERSEDED");
    expect((await world.result(world.request({ stack: "a" }))).status).toBe("SUCCEEDED");
    expect(world.target.running("a")).toEqual({ web: "ok2" });
  });

  test("a valid fix ends a rollout that is only waiting, and one that is refused does not", async () => {
    const world = await running({ db: 1 });
    const waiting = await reaching(world, "a", { ...hanging, db: 1 }, "Wait for health");
    const refused = [world.upload("a", { invalid: true }), world.upload("a", { web: "ok2" })];
    await world.run(() => refused.every((id) => world.final(id)));
    expect(refused.map((id) => world.final(id).code)).toEqual(["InvalidSpec", "DestroyNotAllowed"]);
    expect(world.heads.get("a").lease.deploymentId).toBe(waiting);

    const fix = await world.deploy("a", { web: "ok2", db: 1 });
    expect(world.final(waiting)).toMatchObject({
      status: "SUPERSEDED",
      reason: expect.stringContaining(fix.deploymentId),
    });
  });

  test("a refusal during a rollout does not hide how that rollout ends", async () => {
    const world = await running({});
    const id = await reaching(world, "a", { web: "hang" }, "Wait for health");
    await world.deploy("a", { invalid: true });
    expect([world.heads.get("a").latest, world.final(id).status]).toEqual([id, "ROLLED_BACK"]);
  });
});

describe("a push while another deployment holds the lease", () => {
  test.each([
    ["succeeds deploys the new spec", { web: "live", db: 1 }, "SUCCEEDED", ["web", "db"]],
    ["is rolled back deploys the old spec", { web: "live", api: "crash" }, "SUCCEEDED", ["web"]],
    ["destroys the stack brings nothing back", { absent: true }, "REJECTED", []],
  ])("that %s", async (_, spec, status, names) => {
    const world = await running({ web: "live" });
    await pausedAt(world, "a", spec, "Apply");
    const digest = world.push();
    await world.run(() => [...world.executions.values()].some(({ state }) => state === "Wait for lease"));
    await world.rest();
    expect(world.events.findLast(({ trigger }) => trigger.type === "imagePush").status).toBe(status);
    const { web, ...others } = world.target.running("a");
    expect([web, ...Object.keys(others)]).toEqual([names[0] && digest, ...names.slice(1)]);
  });
});

test("no drift is checked during a deployment", async () => {
  const world = await running({ drift: "report" });
  await reaching(world, "a", { ...hanging, timeout: 5, drift: "report" }, "Wait for health");
  world.emit("aws.events", "Scheduled Event", {});
  await world.rest();
  expect(world.target.previews).toBe(0);
  world.emit("aws.events", "Scheduled Event", {});
  await world.rest();
  expect(world.target.previews).toBe(1);
});

describe("a stopped execution", () => {
  test("whose status event is lost is closed by the sweep, and its redrive is a new deployment", async () => {
    const world = await running({});
    world.losesStatusEvents = true;
    const id = await reaching(world, "a", hanging, "Wait for health");
    world.executions.get(id).stop();
    expect(await world.result(id)).toMatchObject({ status: "FAILED", code: "Cancelled" });

    await world.deploy("a", { web: "ok2" });
    world.executions.get(id).redrive();
    expect((await world.result(`${id}-r1`)).status).toBe("SUPERSEDED");
    expect(world.target.running("a")).toEqual({ web: "ok2" });
  });

  test("leaves no lease if its last invocation asks for one after the sweep, and then dies", async () => {
    const world = await running({});
    const id = await pausedAt(world, "a", { web: "ok2" }, "Acquire lease");
    world.executions.get(id).stop();
    await world.run(() => world.final(id) && world.scheduler.processes.size === 1);
    world.scheduler.paused.clear();
    await world.run(() => world.heads.get("a").lease || world.scheduler.processes.size === 0);
    for (const process of world.scheduler.processes) world.scheduler.kill(process);
    expect(world.heads.get("a").lease).toBeUndefined();
  });

  test("leaves no lease and one true result, at whichever call it is stopped and whoever is first afterwards", async () => {
    const statuses = new Set();
    for (const isLate of [false, true]) {
      for (let calls = 0, ended = false; !ended; calls++) {
        const world = await running({});
        const id = await reaching(world, "a", { web: "ok2" }, "Validate");
        for (let call = 0; call < calls; call++) await world.scheduler.step();
        ended = world.executions.get(id).status !== "RUNNING";
        world.executions.get(id).stop();
        await world.rest((ready) => ready.find(({ process }) => (process.owner === id) !== isLate) ?? ready[0]);
        const { status } = world.final(id);
        statuses.add(status);
        if (status === "SUCCEEDED") expect(world.heads.get("a").lastGood.deploymentId).toBe(id);
      }
    }
    expect(statuses).toEqual(new Set(["FAILED", "SUCCEEDED"]));
  });

  test("does not report a success that came after another deployment took its lease", async () => {
    const world = await running({ web: "live" });
    world.losesStatusEvents = true;
    const id = await pausedAt(world, "a", { web: "ok2" }, "Publish");
    world.executions.get(id).stop();
    world.push();
    await world.run(() => world.events.at(-1).code === "StackFailed");
    await world.rest();
    expect(world.final(id)).toMatchObject({ status: "FAILED", code: "Cancelled", outputs: {} });
  });
});

test("a lease whose execution cannot be found holds only until its deployment has a final record", async () => {
  const world = await running({});
  const first = await pausedAt(world, "a", { web: "ok1" }, "Apply");
  const { lease } = world.heads.get("a");
  const execution = world.executions.get(first);
  world.executions.delete(first);
  const second = await pausedAt(world, "a", { web: "ok2" }, "Wait for lease");

  world.executions.set(first, execution);
  world.scheduler.paused.delete(first);
  await world.run(() => execution.status === "SUCCEEDED");
  world.executions.delete(first);
  await world.store.write(stateKeys.stack("a"), { ...world.heads.get("a"), lease });
  await world.rest();
  expect(world.final(second).status).toBe("SUCCEEDED");
});

test("a malformed request and an unknown stack are rejected", async () => {
  const world = await running({});
  world.request({ stack: "a", force: "yes" });
  world.request({ stack: "nobody" });
  await world.rest();
  expect(
    world.events
      .slice(2)
      .map(({ code }) => code)
      .sort(),
  ).toEqual(["InvalidRequest", "UnknownStack"]);
});
