// One cloud's life: an earlier release deploys, and this one takes over. Each test goes on where the last one ended.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { CloudWatch } from "@aws-sdk/client-cloudwatch";
import { ECS } from "@aws-sdk/client-ecs";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { SFN } from "@aws-sdk/client-sfn";
import { mapValues, partition } from "es-toolkit";
import { beforeAll, expect, test } from "vitest";
import { aws, calls, cli, cloud } from "../../support/cloud.ts";
import { describeExecution, ended, pathOf, statesOf, until } from "../../support/executions.ts";
import { inject } from "../../support/faults.ts";
import { describeService, requestRedeploy, runningImage, service, specOf } from "../../support/services.ts";
import { TestStack } from "../../support/stack.ts";

const old = cloud.installedFrom;
const { stateMachineArn } = cloud.installed;
const [ecs, groups, alarms, sfn] = [ECS, AutoScaling, CloudWatch, SFN].map((client) => aws.client(client));

const secret = { Name: "harness-api-key", SecretString: "pat.myAccountId.id.secret" };
const { ARN } = await aws.client(SecretsManager).createSecret(secret);

/** The earlier release's own examples, each a stack that is named after its file. */
const examples = await Promise.all(
  readdirSync(join(old, "examples")).map(async (file) => ({
    stack: await TestStack.named(file.replace(/\.\w+$/, "")),
    key: `specs/${file}`,
    text: readFileSync(join(old, "examples", file), "utf8").replace(/arn:\S+:secret:harness-api-key/, ARN),
  })),
);
/** That release cannot give a role to the EKS plugin, so this stack is left half made. */
const [[broken], working] = partition(examples, ({ stack }) => stack.name === "eks");
const [waiting, baking] = await Promise.all(["waiting", "baking"].map((name) => TestStack.named(name)));
const underWay = {};
let running: string[];
let oldDefinition: string;

/** With the reason, so that a failure shows its cause. */
const outcome = ({ stack, status, reason }) => `${stack} ${status}: ${reason}`;
const expectAll = (records, status) =>
  expect(records.map(outcome)).toEqual(records.map(({ stack }) => expect.stringMatching(`^${stack} ${status}:`)));
const deploy = (some) => Promise.all(some.map(({ stack, text, key }) => stack.deploy(text, key)));
const reaches = ({ executionArn }, state) => until(async () => (await statesOf(executionArn)).includes(state));

/** The tasks and instances of the examples. Those of the other two stacks are in the default cluster. */
async function tasksAndInstances() {
  const clusters = (await ecs.listClusters({})).clusterArns.filter((arn) => !arn.endsWith("/default"));
  const tasks = await Promise.all(clusters.map(async (cluster) => (await ecs.listTasks({ cluster })).taskArns));
  const instances = (await groups.describeAutoScalingGroups({})).AutoScalingGroups.filter(
    ({ AutoScalingGroupName }) => AutoScalingGroupName !== "by-hand",
  ).map(({ Instances }) => Instances.map(({ InstanceId }) => InstanceId));
  return [...tasks, ...instances].flat().sort();
}

/** Deploys a spec with a service on EC2, which waits for health until the test gives its cluster an instance. */
async function leaveOneWaitingForHealth() {
  const { outputs } = await waiting.deploy(specOf({ retired: service("app:1") }));
  const taskDefinition = { networkMode: "bridge", container: { image: "app:2", memory: 256 } };
  const web = { kind: "EcsService", launchType: "EC2", taskDefinition };
  const upload = await waiting.upload(specOf({ web }, { allowDestroy: ["retired"] }));
  await reaches(await waiting.started(upload), "Wait for health");

  await requestRedeploy({ stack: waiting.name });
  const queued = await until(async () => {
    const { executions } = await sfn.listExecutions({ stateMachineArn });
    return executions.find(({ name }) => name.startsWith("waiting-request"));
  });
  await reaches(queued, "Wait for lease");
  Object.assign(underWay, { waiting: upload, queued, retired: outputs.retired });
}

async function leaveOneBaking() {
  const metric = { Namespace: "App", MetricName: "Errors", Statistic: "Sum", Period: 60, EvaluationPeriods: 1 };
  await alarms.putMetricAlarm({
    AlarmName: "errors",
    ...metric,
    Threshold: 1,
    ComparisonOperator: "GreaterThanThreshold",
  });
  const { outputs } = await baking.deploy(specOf({ web: service("app:1") }));
  const upload = await baking.upload(
    specOf({ web: service("app:2") }, { rollout: { bake: "20m", alarms: ["errors"] } }),
  );
  await reaches(await baking.started(upload), "Wait for bake");
  Object.assign(underWay, { baking: upload, baked: outputs.web });
}

// The earlier release deploys its examples, and is upgraded with three deployments under way.
beforeAll(async () => {
  expect(examples.length).toBeGreaterThan(5);
  const [good, bad] = await Promise.all([deploy(working), deploy([broken])]);
  expectAll(good, "SUCCEEDED");
  expectAll(bad, "FAILED");
  running = await tasksAndInstances();
  expect(running.length).toBeGreaterThan(examples.length);

  await Promise.all([leaveOneWaitingForHealth(), leaveOneBaking()]);
  oldDefinition = (await sfn.describeStateMachine({ stateMachineArn })).definition;
  expect(await cli(["local", "upgrade", "--dir", cloud.dir])).toMatchObject({ status: 0 });
});

test("an upgrade changes every function's code, and running executions keep their definition", async () => {
  const updated = calls({ action: "UpdateFunctionCode" }).map(({ params }) => params.FunctionName);
  expect(updated.sort()).toEqual(
    calls({ action: "CreateFunction" })
      .map(({ params }) => params.FunctionName)
      .sort(),
  );
  for (const { executionArn } of [underWay.waiting, underWay.queued, underWay.baking]) {
    expect((await describeExecution(executionArn)).status).toBe("RUNNING");
    expect((await sfn.describeStateMachineForExecution({ executionArn })).definition).toBe(oldDefinition);
  }
});

test("the deployment that waited for health finishes, and so does the one that waited for its lease", async () => {
  const UserData = btoa("echo ECS_CLUSTER=default >> /etc/ecs/ecs.config");
  const named = { LaunchConfigurationName: "by-hand" };
  await groups.createLaunchConfiguration({ ...named, ImageId: "ami-12c6146b", InstanceType: "t3.micro", UserData });
  const sizes = { MinSize: 1, MaxSize: 1, AvailabilityZones: ["us-east-1a"] };
  await groups.createAutoScalingGroup({ AutoScalingGroupName: "by-hand", ...named, ...sizes });

  const record = await waiting.final(underWay.waiting);
  expectAll([record, await waiting.final({ deploymentId: underWay.queued.name })], "SUCCEEDED");
  expect(await pathOf(record.executionArn)).toContain("Remove old resources");
  expect((await ended(record.executionArn)).status).toBe("SUCCEEDED");
  expect(await runningImage(record.outputs.web)).toBe("app:2");
  expect((await describeService(underWay.retired)).status).toBe("INACTIVE");
});

test("the deployment that was baking rolls back when its alarm fires, though its engine is killed", async () => {
  await using _ = await inject({
    on: "call",
    stack: baking.name,
    action: "UpdateService",
    effect: { kill: "sandbox" },
  });
  await alarms.setAlarmState({ AlarmName: "errors", StateValue: "ALARM", StateReason: "9 errors" });

  const record = await baking.final(underWay.baking);
  expectAll([record], "ROLLED_BACK");
  expect(record.code).toBe("AlarmFired");
  expect(await statesOf(record.executionArn)).toEqual(expect.arrayContaining(["Recover", "Wait for AWS"]));
  expect(await runningImage(underWay.baked)).toBe("app:1");
});

test("the same specs are UNCHANGED", async () => {
  expectAll(await deploy(working), "UNCHANGED");
});

test("a redeploy replaces nothing, and restarts no task or instance", async () => {
  const since = Date.now();
  const records = await Promise.all(
    working.map(async ({ stack }) => {
      await requestRedeploy({ stack: stack.name });
      return stack.final(({ trigger }) => trigger.type === "request");
    }),
  );

  expectAll(records, "SUCCEEDED");
  const changes = Object.fromEntries(records.map(({ stack, changes }) => [stack, changes]));
  expect(changes).toMatchObject(mapValues(changes, () => ({ replace: 0, delete: 0 })));
  const disruptive =
    /^(Delete(?!Object)|Deregister|RegisterTaskDefinition|StartInstanceRefresh|UpdateNodegroupVersion)/;
  const made = calls({ since, function: "landfall-apply" });
  expect(made.filter(({ action }) => disruptive.test(action)).map(({ stack, action }) => `${stack} ${action}`)).toEqual(
    [],
  );
  expect(await tasksAndInstances()).toEqual(running);
});

test("the stack that the earlier release left half made is finished, with nothing replaced", async () => {
  expect(await deploy([broken])).toMatchObject([{ status: "SUCCEEDED", changes: { replace: 0, delete: 0 } }]);
});

test("the earlier command line works against the new install", async () => {
  // It throws unless the command exits with 0.
  const landfall = async (...args) => {
    const command = [join(old, "dist/cli.mjs"), ...args, "--json"];
    return JSON.parse((await promisify(execFile)(process.execPath, command, { cwd: cloud.dir })).stdout);
  };
  const hello = examples.find(({ stack }) => stack.name === "hello");
  writeFileSync(join(cloud.dir, "hello.yaml"), hello.text.replace("nginx:1.27", "nginx:1.28"));

  expect(await landfall("plan", "hello.yaml")).toMatchObject({ changes: { update: 1 } });
  const deployed = await landfall("deploy", "hello.yaml");
  expect(deployed).toMatchObject({ status: "SUCCEEDED", changes: { update: 1 } });
  expect(await landfall("status", "hello")).toEqual(deployed);
  expect((await landfall("status")).length).toBe(examples.length + 2);
  expect(await landfall("redeploy", "hello")).toMatchObject({ status: "SUCCEEDED", trigger: { type: "request" } });
  const { outputs } = await landfall("rollback", "hello");
  const { cluster } = calls({ stack: "hello", action: "CreateService" })[0].params;
  expect(await runningImage(outputs.service, cluster)).toBe("nginx:1.27");
  expect(await landfall("destroy", "hello", "--yes")).toMatchObject({ status: "DESTROYED" });
  expect((await landfall("history", "hello")).map(({ status }) => status).toReversed()).toEqual([
    ...["SUCCEEDED", "UNCHANGED", "SUCCEEDED"],
    ...["SUCCEEDED", "SUCCEEDED", "SUCCEEDED", "DESTROYED"],
  ]);
});
