import { expect, test } from "vitest";
import { planResult } from "../../../shared/contract/plan.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { calls } from "../../support/cloud.ts";
import { until } from "../../support/executions.ts";
import { service, specOf, store } from "../../support/services.ts";
import { newStack } from "../../support/stack.ts";

async function plan(stack, id, spec) {
  await stack.upload(spec, `plans/${stack.name}/${id}.yaml`);
  return until(() => store.read(stateKeys.plan(stack.name, id), planResult));
}

test.concurrent("a plan changes nothing, names what the guard would refuse, and matches the deployment after it", async () => {
  const stack = await newStack("plan");
  const group = { kind: "SecurityGroup" };
  await stack.deploy(specOf({ web: service("app:1"), old: group }, { outputs: {} }));
  const next = {
    web: service("app:2", { desiredCount: 2 }),
    fresh: group,
    api: service("api:1", { securityGroups: ["${fresh.id}"] }),
  };

  const since = Date.now();
  const planned = await plan(stack, "one", specOf(next, { outputs: {} }));
  expect(planned.reason).toContain('"allowDestroy: [old]"');
  expect(planned.steps).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        logicalName: "web",
        action: "update",
        fields: ["desiredCount", "taskDefinition"],
        refused: false,
      }),
      expect.objectContaining({ logicalName: "api", kind: "EcsService", action: "create" }),
      expect.objectContaining({ logicalName: "old", kind: "SecurityGroup", action: "delete", refused: true }),
    ]),
  );
  const writes = calls({ stack: stack.name, since }).filter(
    ({ action }) => !/^(Get|List|Describe|Head|AssumeRole|Decrypt)/.test(action),
  );
  expect(writes.filter(({ params }) => !params.Key?.startsWith("plans/"))).toEqual([]);

  const deployed = await stack.deploy(specOf(next, { outputs: {}, allowDestroy: ["old"] }));
  expect(deployed).toMatchObject({ status: "SUCCEEDED", changes: planned.changes });
  expect(await plan(stack, "two", "version: 2")).toMatchObject({
    status: "REJECTED",
    errors: expect.arrayContaining([expect.objectContaining({ line: 1 })]),
  });
});
