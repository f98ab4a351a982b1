import { expect } from "vitest";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { entriesOf, isManaged, logicalNameOf, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { aws } from "../../support/cloud.ts";
import { requestRedeploy, store } from "../../support/services.ts";
import type { TestStack } from "../../support/stack.ts";

/** Compared with the reason, so that a failure shows its cause. */
export function expectStatus(record, status: string) {
  expect(`${record.status}: ${record.reason}`).toMatch(new RegExp(`^${status}:`));
  return record;
}

export async function redeploy(stack: TestStack, force = false) {
  await requestRedeploy({ stack: stack.name, force });
  return stack.final(({ trigger }) => trigger.type === "request" && Boolean(trigger.force) === force);
}

/** A redeploy refreshes before it applies, so it also shows that nothing reads back as drift. */
export async function expectNoChange(stack: TestStack) {
  const { changes } = expectStatus(await redeploy(stack), "SUCCEEDED");
  expect(changes).toMatchObject({ create: 0, update: 0, replace: 0, delete: 0 });
}

/** The look-ups that adoption uses must see every resource before the destroy, and none after it. */
export async function expectDestroyLeavesNothing(stack: TestStack) {
  const entries = entriesOf(await readCheckpoint(store, stack.name)).filter(isManaged);
  const found = async () => {
    const results = await Promise.all(entries.map(({ type, inputs }) => TYPES[type].find(inputs, aws, new Set())));
    return entries.filter((_, index) => results[index]).map(({ urn }) => logicalNameOf(urn));
  };
  expect(entries).not.toEqual([]);
  expect(await found()).toEqual(entries.map(({ urn }) => logicalNameOf(urn)));
  expectStatus(await stack.deploy({ version: 1, state: "absent" }), "DESTROYED");
  expect(await found()).toEqual([]);
}
