import { CreateClusterCommand, DescribeClustersCommand, ECSClient } from "@aws-sdk/client-ecs";
import { expect, test } from "vitest";
import { entriesOf, isManaged, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { aws, calls } from "../../support/cloud.ts";
import { pathOf } from "../../support/executions.ts";
import { describeService, runningImage, service, specOf, store } from "../../support/services.ts";
import { newStack, unique } from "../../support/stack.ts";

const deletions = (stack) => calls({ stack: stack.name, action: "DeleteService" });

test.concurrent("a service is removed or renamed only if allowDestroy names it, and only once the rest is healthy", async () => {
  const stack = await newStack("remove");
  const { web } = (await stack.deploy(specOf({ web: service("app:1") }))).outputs;

  for (const resources of [{}, { site: service("app:1") }]) {
    const refused = await stack.deploy(specOf(resources));
    expect(refused).toMatchObject({ status: "REJECTED", code: "DestroyNotAllowed" });
    expect(refused.reason).toContain('add "allowDestroy: [web]"');
  }
  // Only the engine can see that this replaces the service.
  const replacing = await stack.deploy(specOf({ web: service("app:1", { name: unique("other") }) }));
  expect(replacing).toMatchObject({
    status: "REJECTED",
    reason: expect.stringContaining('replace web; if that is meant, add "allowDestroy: [web]"'),
  });
  expect(deletions(stack)).toEqual([]);

  const renamed = await stack.deploy(specOf({ site: service("app:1") }, { allowDestroy: ["web"] }));
  expect(renamed.status).toBe("SUCCEEDED");
  expect((await pathOf(renamed.executionArn)).slice(2, -2)).toEqual([
    "Apply",
    "Check health",
    "Remove old resources",
    "Check health",
  ]);
  expect((await describeService(web)).status).toBe("INACTIVE");

  expect((await stack.deploy({ version: 1, state: "absent" })).status).toBe("DESTROYED");
  expect((await describeService(renamed.outputs.site)).status).toBe("INACTIVE");
  expect(entriesOf(await readCheckpoint(store, stack.name)).filter(isManaged)).toEqual([]);
});

test.concurrent("a replacement that crashes never takes the old service away", async () => {
  const stack = await newStack("replace");
  const { web } = (await stack.deploy(specOf({ web: service("app:1") }))).outputs;
  const moved = (image) => ({ cluster: { kind: "EcsCluster" }, web: service(image, { cluster: "${cluster.arn}" }) });

  const crashed = await stack.deploy(specOf(moved("app:crash"), { allowDestroy: ["web"] }));
  expect(crashed).toMatchObject({ status: "ROLLED_BACK", code: "Unhealthy", outputs: { web } });
  expect(await runningImage(web)).toBe("app:1");
  expect(deletions(stack).map(({ params }) => params.service)).toEqual([expect.not.stringContaining(web)]);

  // The guard is back, and it trips before the cluster is made.
  const since = Date.now();
  expect(await stack.deploy(specOf(moved("app:2")))).toMatchObject({ status: "REJECTED", code: "DestroyNotAllowed" });
  expect(calls({ stack: stack.name, action: "CreateCluster", since })).toEqual([]);
  expect(await runningImage(web)).toBe("app:1");
});

test.concurrent("a cluster or a service of the same name that the stack did not make is left alone", async () => {
  const [owner, intruder] = await Promise.all([newStack("owner"), newStack("intruder")]);
  const name = unique("taken");
  const ecs = aws.client(ECSClient);
  await ecs.send(new CreateClusterCommand({ clusterName: name }));
  await owner.deploy(specOf({ web: service("theirs:1", { name }) }));

  expect(await intruder.deploy(specOf({ cluster: { kind: "EcsCluster", name } }))).toMatchObject({
    status: "REJECTED",
    code: "NameTaken",
  });
  expect(
    (await ecs.send(new DescribeClustersCommand({ clusters: [name], include: ["TAGS"] }))).clusters[0].tags,
  ).toEqual([]);

  expect(await intruder.deploy(specOf({ web: service("ours:1", { name }) }))).toMatchObject({
    code: "NameTaken",
    reason: expect.stringContaining(owner.name),
  });
  expect((await intruder.deploy({ version: 1, state: "absent" })).status).toBe("DESTROYED");
  expect(await runningImage(name)).toBe("theirs:1");
});
