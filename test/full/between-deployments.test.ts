// The real paths of what test/model/safety.test.ts explores: with the engine, the state machine and the command line.
import { ECS } from "@aws-sdk/client-ecs";
import { expect, test } from "vitest";
import { aws, calls, cli } from "../support/cloud.ts";
import { describeExecution, statesOf, until } from "../support/executions.ts";
import { newRepository, withoutEvent } from "../support/images.ts";
import { describeService, runningImage, service, specOf } from "../support/services.ts";
import { newStack, unique } from "../support/stack.ts";

const byPush = (record) => record.trigger.type === "imagePush";

async function landfall(...args) {
  const { stdout, stderr } = await cli([...args, "--json"]);
  return { stderr, ...JSON.parse(stdout || "{}") };
}

/** A stack that runs the tag `live` of a new repository, and follows it. */
async function following(name) {
  const [stack, repository] = await Promise.all([newStack(name), newRepository()]);
  const digest = await withoutEvent(`"repository-name":"${repository.name}"`, () => repository.push("1", "live"));
  const spec = (resources, fields) =>
    specOf({ web: service(repository.image), ...resources }, { redeployOn: { imagePush: true }, ...fields });
  const { outputs } = await stack.deploy(spec());
  return { stack, repository, spec, web: outputs.web, first: `${repository.image}@${digest}` };
}

test.concurrent("a push deletes nothing that a failed deployment left", async () => {
  const { stack, repository, spec } = await following("left");
  const name = unique("api");
  const added = { api: service("api:1", { name }), jobs: service("jobs:crash") };
  expect((await stack.deploy(spec(added, { rollout: { rollback: false } }))).status).toBe("FAILED");

  await repository.push("2", "live");
  expect(await stack.final(byPush)).toMatchObject({ status: "REJECTED", code: "StackFailed" });
  expect(await runningImage(name)).toBe("api:1");
});

test.concurrent("rollback takes back a pushed image, and restart keeps it out", async () => {
  const { stack, repository, web, first } = await following("pushed");
  const second = await repository.push("2", "live");
  await stack.final(byPush);

  const { status, stderr } = await landfall("rollback", stack.name);
  expect([status, await runningImage(web)]).toEqual(["SUCCEEDED", first]);
  expect(stderr).toContain(`from   ${repository.image}@${second}\n  to     ${first}`);

  await stack.deploy("not a spec");
  const before = (await describeService(web)).deployments[0].id;
  expect(await landfall("restart", stack.name)).toMatchObject({ status: "SUCCEEDED", trigger: { lastGood: true } });
  expect((await describeService(web)).deployments[0].id).not.toBe(before);
  expect(await runningImage(web)).toBe(first);
});

test.concurrent("rollback after a crash keeps the good release, and deletes its new service only when told to", async () => {
  const stack = await newStack("back");
  await stack.deploy(specOf({ web: service("app:1") }));
  const api = service("api:1");
  const { outputs } = await stack.deploy(specOf({ web: service("app:2"), api }));
  await stack.deploy(specOf({ web: service("app:crash"), api }));

  expect((await landfall("rollback", stack.name)).status).toBe("UNCHANGED");
  expect((await landfall("rollback", stack.name)).stderr).toContain("add: --allow-destroy api");
  expect(await runningImage(outputs.web)).toBe("app:2");
  expect((await landfall("rollback", stack.name, "--allow-destroy", "api")).status).toBe("SUCCEEDED");
  expect(await runningImage(outputs.web)).toBe("app:1");
  expect((await describeService(outputs.api)).status).toBe("INACTIVE");
});

test.concurrent("a cluster in which another stack runs is neither replaced nor destroyed by a later redeploy", async () => {
  const [base, user] = await Promise.all([newStack("base"), newStack("user")]);
  const exporting = (name) => specOf({ cluster: { kind: "EcsCluster", name } }, { allowDestroy: ["cluster"] });
  const name = unique("shared");
  await base.deploy(exporting(name));
  await user.deploy(
    specOf({ web: service("app:1", { cluster: "${base.cluster}" }) }, { imports: { base: base.name } }),
  );

  const refusal = { status: "REJECTED", code: "StackImported", reason: expect.stringContaining(user.name) };
  expect(await base.deploy({ version: 1, state: "absent" })).toMatchObject(refusal);
  expect(await base.deploy(exporting(unique("other")))).toMatchObject(refusal);
  expect(calls({ stack: base.name, action: "CreateCluster" })).toHaveLength(1);

  await base.deploy({ version: 1, state: "absent" });
  await user.deploy({ version: 1, state: "absent" });
  expect(await landfall("redeploy", base.name)).toMatchObject({ status: "REJECTED", code: "DestroyNotAllowed" });
  expect(calls({ stack: base.name, action: "DeleteCluster" })).toEqual([]);
});

test.concurrent("a target group that another stack's service is behind keeps its listener", async () => {
  const [base, user] = await Promise.all([newStack("lb"), newStack("site")]);
  const exporting = (port) => ({
    version: 1,
    resources: {
      lb: {
        kind: "LoadBalancer",
        targetGroups: { web: { port, targetType: "ip" } },
        listeners: { http: { port: 80, targetGroup: "web" } },
      },
    },
    outputs: { group: "${lb.targetGroups.web.arn}" },
    allowDestroy: ["lb"],
  });
  await base.deploy(exporting(3000));
  const container = { image: "web:1", portMappings: [{ containerPort: 3000 }] };
  const web = service("web:1", {
    loadBalancers: [{ targetGroupArn: "${lb.group}", containerName: "container", containerPort: 3000 }],
    taskDefinition: { cpu: 256, memory: 512, container },
  });
  expect((await user.deploy(specOf({ web }, { imports: { lb: base.name } }))).status).toBe("SUCCEEDED");

  expect(await base.deploy(exporting(4000))).toMatchObject({ status: "REJECTED", code: "StackImported" });
  expect(calls({ stack: base.name, action: "ModifyListener" })).toEqual([]);
});

test.concurrent("a service that scales out all through its bake is not rolled back", async () => {
  const stack = await newStack("busy");
  const [name, autoScaling] = [unique("busy"), { minCapacity: 1, maxCapacity: 500, targetCpuPercent: 50 }];
  const spec = (image, rollout) => specOf({ web: service(image, { name, autoScaling }) }, { rollout });
  await stack.deploy(spec("app:1", {}));
  const upload = await stack.upload(spec("app:slow-3", { bake: "20s", timeout: "1m" }));
  await stack.started(upload);
  await until(async () => (await statesOf(upload.executionArn)).includes("Bake"));

  let scaledAt = 0;
  await until(async () => {
    const { desiredCount, runningCount } = await describeService(name);
    if (runningCount === desiredCount && Date.now() - scaledAt > 9000) {
      await aws.client(ECS).updateService({ service: name, desiredCount: desiredCount + 1 });
      scaledAt = Date.now();
    }
    return (await describeExecution(upload.executionArn)).status !== "RUNNING";
  });
  expect((await stack.final(upload)).status).toBe("SUCCEEDED");
});

test.concurrent("a service that runs no task is not called healthy", async () => {
  const { resources } = await (await newStack("idle")).deploy(
    specOf({ web: service("app:crash", { desiredCount: 0 }) }),
  );
  expect(resources).toMatchObject([{ health: "unchecked" }]);
});
