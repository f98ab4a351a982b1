import { expect, test } from "vitest";
import { settleCount } from "../../../functions/apply/engine/program/counts.ts";
import { settleSizes } from "../../../shared/kinds/auto-scaling-group/sizes.ts";

const GOOD = 2;

/** The count after these steps, from a good deployment on. A number is a release that asks for it. */
async function after(...steps) {
  const documents = new Map();
  const store = { read: async (key) => documents.get(key), write: async (key, value) => documents.set(key, value) };
  let settled = { count: GOOD };
  for (const step of steps) {
    const rollingBack = step === "rollback";
    const count = { of: "web", field: "desiredCount", wanted: rollingBack ? GOOD : step, live: settled.count };
    settled = step.byHand ?? (await settleCount(count, { store, lastApplied: "releases/web/1.new.json", rollingBack }));
  }
  return settled;
}
const byHand = (count) => ({ byHand: { count } });

test.each([
  ["a deployment sets the spec's count over a higher one", [byHand(7), 2], 2],
  ["and over a lower one", [byHand(1), 4], 4],
  ["a rollback takes back what the release added", [5, "rollback"], 2],
  ["and what it took away", [1, "rollback"], 2],
  ["also where someone had set that", [byHand(7), 2, "rollback"], 7],
  ["also after a second pass of the release", [byHand(7), 2, 2, "rollback"], 7],
  ["also after a release that superseded it", [5, 6, "rollback"], 2],
  ["it keeps a count that someone raised meanwhile", [5, byHand(9), "rollback"], 9],
  ["it raises one that someone lowered", [5, byHand(0), "rollback"], 2],
  ["its second pass changes nothing", [byHand(7), 5, "rollback", "rollback"], 7],
])("%s", async (_rule, steps, count) => {
  expect((await after(...steps)).count).toBe(count);
});

test("a count that moves, or stays above the spec's, is said", async () => {
  expect((await after(2)).note).toBeUndefined();
  expect((await after(5, "rollback")).note).toBeUndefined();
  expect((await after(byHand(7), 2)).note).toBe("The spec takes the desiredCount of web from 7 to 2.");
  expect((await after(byHand(7), "rollback")).note).toMatch(/^The rollback leaves the desiredCount of web at 7/);
});

test("the sizes that a rollback keeps always fit each other", async () => {
  const keeping = (kept) =>
    settleSizes(
      { of: "hosts", wanted: { min: 1, max: 3, desired: 2 }, live: {}, desiredField: "desired" },
      { count: async ({ field, wanted }) => kept[field] ?? wanted },
    );
  expect(await keeping({ desired: 6 })).toEqual({ min: 1, max: 6, desired: 6 });
  expect(await keeping({ minSize: 4 })).toEqual({ min: 4, max: 4, desired: 4 });
});
