// Values and digests are part of what a deployment is.
import { expect, test } from "vitest";
import { LIVE } from "./specs.ts";
import { running } from "./stories.ts";

/** `web` runs the image that the variable names, and `db` has the port that the other gives. */
function template(values, { rollback = true, ...more } = {}) {
  return JSON.stringify({
    version: 1,
    variables: { image: { keep: true }, port: { keep: true, default: 1 } },
    values,
    resources: {
      web: { kind: "Service", image: "${var.image}", port: 1 },
      db: { kind: "Service", image: "ok", port: "${var.port}" },
    },
    rollout: { rollback, timeout: "5s" },
    redeployOn: { imagePush: true },
    ...more,
  });
}

test("an upload with no value keeps the one that runs, and not one that failed", async () => {
  const world = await running(template({ image: "ok1" }));
  expect((await world.deploy("a", template({ image: "crash" }))).status).toBe("ROLLED_BACK");
  expect((await world.deploy("a", template())).status).toBe("UNCHANGED");
  expect((await world.deploy("b", template())).reason).toContain('"image" has no value for b');
});

test("a kept image stays at its digest until its tag's push is deployed", async () => {
  const world = await running(template({ image: LIVE }));
  const first = world.target.digest;
  world.target.digest = "okUnannounced";
  const id = world.upload("a", template(undefined, { description: "changed" }));
  await world.run(() => world.final(id));
  expect([world.final(id).status, world.target.running("a").web]).toEqual(["SUCCEEDED", first]);

  const pushed = world.push();
  await world.rest();
  expect(world.target.running("a").web).toBe(pushed);
});

test("rollback and restart use the values that ran, though the file did not hold them", async () => {
  const world = await running(template({ image: "ok1" }));
  await world.deploy("a", template(undefined, { description: "changed" }));
  await world.deploy("a", template({ image: "ok2" }));
  expect((await world.result(world.rollback("a"))).status).toBe("SUCCEEDED");
  await world.result(world.request({ stack: "a", force: true, lastGood: true }));
  expect(world.target.running("a").web).toBe("ok1");
});

test("the same template with other values does not lift the deletion guard", async () => {
  const options = { rollback: false };
  const world = await running(template({ image: "ok1" }, options));
  await world.deploy("a", template({ image: "crash", port: 2 }, { ...options, allowDestroy: ["db"] }));
  const ports = () => world.target.of("a").map(({ port }) => port);
  const before = ports();
  expect((await world.deploy("a", template({ port: 3 }, options))).code).toBe("DestroyNotAllowed");
  expect(ports()).toEqual(before);
  expect((await world.deploy("a", template(undefined, options))).status).toBe("SUCCEEDED");
});
