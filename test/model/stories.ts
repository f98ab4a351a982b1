import { expect } from "vitest";
import { World } from "./world.ts";

/** A world in which the stack `a` runs this spec. */
export async function running(spec) {
  const world = new World();
  expect((await world.deploy("a", spec)).status).toBe("SUCCEEDED");
  return world;
}

/** Uploads a spec, lets it run as far as this state or call, and gives the deployment's id. */
export async function reaching(world, stack, spec, point) {
  const id = world.upload(stack, spec);
  await world.reach(id, point);
  return id;
}

export async function pausedAt(world, stack, spec, point) {
  const id = await reaching(world, stack, spec, point);
  world.scheduler.paused.add(id);
  return id;
}
