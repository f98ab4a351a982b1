import { expect, test } from "vitest";
import { entriesOf, isManaged, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { readEngineLog } from "../../../shared/store/history.ts";
import { runCase } from "../../faults/case.ts";
import { inCloud } from "../../faults/inventory.ts";
import { calls } from "../../support/cloud.ts";
import { pathOf } from "../../support/executions.ts";
import { inject } from "../../support/faults.ts";
import { runningImage, service, specOf, store } from "../../support/services.ts";
import { newStack } from "../../support/stack.ts";

test.concurrent("a service whose create was accepted as the whole function died is adopted, not made again", async () => {
  const stack = await newStack("adopt");
  await using _ = await inject({ on: "call", stack: stack.name, action: "CreateService", effect: { kill: "sandbox" } });
  const result = await stack.deploy(specOf({ web: service("app:1") }));

  expect(result.status).toBe("SUCCEEDED");
  expect((await pathOf(result.executionArn)).slice(2, 5)).toEqual(["Apply", "Recover", "Apply"]);
  expect(calls({ stack: stack.name, action: "CreateService" })).toHaveLength(1);
  const made = entriesOf(await readCheckpoint(store, stack.name)).filter(isManaged);
  expect(result.changes).toEqual({ create: made.length, update: 0, replace: 0, delete: 0, same: 0 });
  expect(await readEngineLog(store, stack.name, result.deploymentId)).toContain("Adopted web");
  expect(await runningImage(result.outputs.web)).toBe("app:1");
});

test.concurrent.each([
  ["Network", "kill between accept and reply"],
  ["SecurityGroup", "stop and redrive"],
  ["EcsTaskDefinition", "5xx after accepting"],
])("creating a %s survives: %s", async (kind, blow) => {
  const stack = await newStack("fault");
  const outcome = await runCase({ stack, kind, operation: "create", blow, seed: "test" });
  expect(outcome).toMatchObject({ struck: true, violations: [], reached: true });
});

test.concurrent("a delete whose reply was lost, and whose retry finds nothing, still ends as DESTROYED", async () => {
  const stack = await newStack("echo");
  expect((await stack.deploy({ version: 1, resources: { it: { kind: "SecurityGroup" } } })).status).toBe("SUCCEEDED");
  await using lost = await inject({ on: "call", stack: stack.name, action: "Revoke.*", effect: "failAfter" });

  expect((await stack.deploy({ version: 1, state: "absent" })).status).toBe("DESTROYED");
  await lost.struck();
  expect(await inCloud(stack.name)).toEqual([]);
});
