import { ECSClient, UpdateServiceCommand } from "@aws-sdk/client-ecs";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { expect, test } from "vitest";
import { readHistory } from "../../../shared/store/history.ts";
import { aws, tick } from "../../support/cloud.ts";
import { historyOf } from "../../support/executions.ts";
import { newRepository, withoutEvent } from "../../support/images.ts";
import { describeService, requestRedeploy, runningImage, service, specOf, store } from "../../support/services.ts";
import { newStack, unique } from "../../support/stack.ts";

const triggeredBy = (type) => (record) => record.trigger.type === type;
const triggersOf = async (stack) => (await readHistory(store, stack.name)).map(({ trigger }) => trigger.type).reverse();

test.concurrent("a push or a changed secret redeploys the stacks that follow it, and rollback returns to the digest that ran", async () => {
  const { name: repositoryName, image, push } = await newRepository();
  const Name = `/${unique("password")}`;
  const setSecret = (Value) =>
    aws.client(SSMClient).send(new PutParameterCommand({ Name, Value, Type: "SecureString", Overwrite: true }));
  const taskDefinition = { cpu: 256, memory: 512, container: { image, secrets: { PASSWORD: Name } } };
  const spec = (redeployOn) => specOf({ web: service(image, { taskDefinition }) }, { redeployOn });
  const [follower, bystander] = await Promise.all([newStack("follower"), newStack("bystander")]);

  await withoutEvent(Name, () => setSecret("first-secret"));
  expect(await follower.deploy(spec({}))).toMatchObject({
    status: "REJECTED",
    code: "Unresolved",
    reason: expect.stringContaining(image),
  });
  const first = await withoutEvent(`"repository-name":"${repositoryName}"`, () => push("1", "live"));
  const [{ outputs }, other] = await Promise.all([
    follower.deploy(spec({ imagePush: true, parameterChange: true })),
    bystander.deploy(spec({})),
  ]);

  await push("arm64");
  await push("other", "dev");
  const second = await push("2", "live");
  expect(await follower.final(triggeredBy("imagePush"))).toMatchObject({
    status: "SUCCEEDED",
    trigger: { subject: `${repositoryName}:live` },
  });
  expect(await runningImage(outputs.web)).toBe(`${image}@${second}`);

  const before = (await describeService(outputs.web)).deployments[0].id;
  await setSecret("second-secret");
  const rotated = await follower.final(triggeredBy("parameterChange"));
  expect(rotated.status).toBe("SUCCEEDED");
  expect((await describeService(outputs.web)).deployments[0].id).not.toBe(before);
  expect(JSON.stringify([rotated, await historyOf(rotated.executionArn)])).not.toContain("second-secret");
  expect(await triggersOf(follower)).toEqual(["upload", "upload", "imagePush", "parameterChange"]);
  expect(await triggersOf(bystander)).toEqual(["upload"]);

  expect((await bystander.deploy(specOf({ web: service("app:crash") }))).status).toBe("ROLLED_BACK");
  expect(await runningImage(other.outputs.web)).toBe(`${image}@${first}`);
});

test.concurrent("dependants follow the outputs that they use; cycles and destroying an imported stack are refused", async () => {
  const [base, user] = await Promise.all([newStack("base"), newStack("user")]);
  const exporting = (outputs, fields) => ({ version: 1, resources: {}, outputs, ...fields });
  const importing = (reference) =>
    exporting({ got: reference }, { imports: { base: base.name }, redeployOn: { importChange: true } });

  expect(await user.deploy(importing("${base.zones}"))).toMatchObject({ status: "REJECTED", code: "InvalidImport" });
  await base.deploy(exporting({ zones: ["a"], unused: 1 }));
  expect((await user.deploy(importing("${base.zone}"))).reason).toContain("it has: zones, unused");
  expect((await user.deploy(importing("${base.zones}"))).outputs).toEqual({ got: ["a"] });

  await base.deploy(exporting({ zones: ["a"], unused: 2 }));
  await base.deploy(exporting({ zones: ["a", "b"], unused: 2 }));
  expect(await user.final(triggeredBy("importChange"))).toMatchObject({
    status: "SUCCEEDED",
    outputs: { got: ["a", "b"] },
  });

  const cycle = await base.deploy(exporting({ zones: [] }, { imports: { user: user.name } }));
  expect(cycle).toMatchObject({
    status: "REJECTED",
    reason: expect.stringContaining(`${base.name} -> ${user.name} -> ${base.name}`),
  });
  expect(await base.deploy({ version: 1, state: "absent" })).toMatchObject({
    status: "REJECTED",
    code: "StackImported",
  });
  expect((await triggersOf(user)).filter((type) => type !== "upload")).toEqual(["importChange"]);
});

test.concurrent("a service scaled by hand is reported and repaired, and a forced redeploy restarts it", async () => {
  const stack = await newStack("drift");
  const scaled = service("app:1", { autoScaling: { minCapacity: 1, maxCapacity: 9, targetCpuPercent: 50 } });
  const { web, auto } = (
    await stack.deploy(specOf({ web: service("app:1"), auto: scaled }, { redeployOn: { drift: "repair" } }))
  ).outputs;
  for (const name of [web, auto])
    await aws.client(ECSClient).send(new UpdateServiceCommand({ service: name, desiredCount: 4 }));

  await tick("drift");
  const { detail } = await stack.inbox.find((event) => event["detail-type"] === "Drift Detected");
  expect(detail).toEqual({
    version: 1,
    stack: stack.name,
    differences: [{ name: "web", kind: "EcsService", fields: ["desiredCount"] }],
  });
  expect(await stack.final(triggeredBy("drift"))).toMatchObject({ status: "SUCCEEDED", changes: { update: 1 } });
  const repaired = await describeService(web);
  expect([repaired.desiredCount, (await describeService(auto)).desiredCount]).toEqual([1, 4]);

  await requestRedeploy({ stack: stack.name, force: true });
  expect(await stack.final(triggeredBy("request"))).toMatchObject({ status: "SUCCEEDED", trigger: { force: true } });
  const restarted = await describeService(web);
  expect(restarted).toMatchObject({ taskDefinition: repaired.taskDefinition, deployments: [{ runningCount: 1 }] });
  expect(restarted.deployments[0].id).not.toBe(repaired.deployments[0].id);
});
