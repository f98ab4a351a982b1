import { DescribeSecurityGroupsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { DescribeTaskDefinitionCommand, ECSClient } from "@aws-sdk/client-ecs";
import { EventBridgeClient, ListRulesCommand, ListTargetsByRuleCommand } from "@aws-sdk/client-eventbridge";
import {
  GetBucketEncryptionCommand,
  GetBucketLifecycleConfigurationCommand,
  GetPublicAccessBlockCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { uniq } from "es-toolkit";
import { beforeAll, expect, test } from "vitest";
import { forwarderOf, layoutOf } from "../../infra/layout.ts";
import { parseInstallSettings } from "../../infra/settings.ts";
import { HOME, STAGING } from "../../local/environment.ts";
import type { Aws } from "../../shared/aws/clients.ts";
import type { DeploymentRecord } from "../../shared/contract/record.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { EVERYTHING, forbiddenRequests } from "../iam/forbidden.ts";
import { installedPolicies } from "../iam/installed.ts";
import type { Principal } from "../iam/simulate.ts";
import { aws, calls, cloud, stagingAws } from "../support/cloud.ts";
import { listen } from "../support/inbox.ts";
import { newStack, unique } from "../support/stack.ts";

const targets = [{ prefix: "" }, { prefix: "staging/", account: STAGING.account }];
const layout = layoutOf(parseInstallSettings({ region: HOME.region, targets }), "aws", HOME.account);
const installed = installedPolicies((account) => (account === STAGING.account ? stagingAws : aws));
const { specBucket, stateBucket } = cloud.installed;

/** It grants its task everything, which the boundary must cut down. */
const GREEDY = {
  version: 1,
  resources: {
    group: { kind: "SecurityGroup" },
    task: {
      kind: "EcsTaskDefinition",
      cpu: 256,
      memory: 512,
      container: { image: "nginx:1.27" },
      taskRole: { statements: EVERYTHING.Statement },
    },
  },
  outputs: { group: "${group.id}", task: "${task.arn}" },
};

let deployed: { clients: Aws; elsewhere: Aws; target: (typeof layout.targets)[number]; record: DeploymentRecord }[];

beforeAll(async () => {
  deployed = await Promise.all(
    layout.targets.map(async (target, index) => {
      const record = await (await newStack(`${target.prefix}targets`)).deploy(GREEDY);
      expect(record.status, record.reason).toBe("SUCCEEDED");
      return { target, record, clients: [aws, stagingAws][index], elsewhere: [stagingAws, aws][index] };
    }),
  );
});

test("each of two accounts receives only its own target's stack", async () => {
  const groupsOf = async (clients: Aws, stack: string) => {
    const request = new DescribeSecurityGroupsCommand({ Filters: [{ Name: "tag:landfall:stack", Values: [stack] }] });
    return (await clients.client(EC2Client).send(request)).SecurityGroups.map(({ GroupId }) => GroupId);
  };
  for (const { target, record, clients, elsewhere } of deployed) {
    expect(await groupsOf(clients, record.stack)).toEqual([record.outputs.group]);
    expect(await groupsOf(elsewhere, record.stack)).toEqual([]);
    expect(record.outputs.task).toContain(`:${target.accountId}:`);
    const workloadCalls = calls({ stack: record.stack }).filter(({ service }) =>
      ["ec2", "ecs", "iam", "logs"].includes(service),
    );
    expect(uniq(workloadCalls.map(({ account }) => account))).toEqual([target.accountId]);
  }
});

test("the installed deploy roles, and the roles that specs made, are denied all that reaches Landfall", async () => {
  for (const { target, record, clients } of deployed) {
    const describe = new DescribeTaskDefinitionCommand({ taskDefinition: String(record.outputs.task) });
    const { taskRoleArn } = (await clients.client(ECSClient).send(describe)).taskDefinition;
    expect(taskRoleArn).toContain(`:role${target.rolePath}`);
    const [deployer, made] = await Promise.all([target.deployRole.arn, taskRoleArn].map((arn) => installed.role(arn)));

    expect(await installed.decide(made, { action: "s3:PutObject", resource: "arn:aws:s3:::uploads/a" })).toBe(
      "Allowed",
    );
    for (const principal of [deployer, made]) {
      for (const request of Object.values(forbiddenRequests(layout, target)).flat()) {
        expect(await installed.decide(principal, request), `${principal.arn} ${JSON.stringify(request)}`).toMatch(
          /Denied$/,
        );
      }
    }
  }
});

test("a target account's parameter changes reach Landfall's bus, which takes nothing else from there", async () => {
  const Name = `/${unique("forwarded")}`;
  const inbox = await listen({ source: ["aws.ssm"], detail: { name: [Name] } });
  await stagingAws.client(SSMClient).send(new PutParameterCommand({ Name, Value: "1", Type: "String" }));
  expect(await inbox.find(() => true)).toMatchObject({ account: STAGING.account });

  const forwarder = await installed.role(forwarderOf(layout, layout.targets[1]).arn);
  const put = (principal: Principal, source: string) =>
    installed.decide(principal, {
      action: "events:PutEvents",
      resource: layout.busArn,
      context: { "events:source": [source] },
    });
  expect(await put(forwarder, "aws.ssm")).toBe("Allowed");
  expect(await put(forwarder, "landfall")).toBe("ImplicitlyDenied");
  expect(await put({ arn: STAGING.adminRoleArn, policies: [EVERYTHING] }, "aws.ssm")).toBe("ImplicitlyDenied");
});

test.each([
  ["Landfall's default bus", aws, "default"],
  ["Landfall's own bus", aws, layout.base],
  ["the target account's bus", stagingAws, "default"],
])("every rule on %s has a dead-letter queue", async (_, clients, EventBusName) => {
  const events = clients.client(EventBridgeClient);
  const { Rules } = await events.send(new ListRulesCommand({ EventBusName, NamePrefix: "landfall-" }));
  expect(Rules.length).toBeGreaterThan(0);
  for (const { Name: Rule } of Rules) {
    const { Targets } = await events.send(new ListTargetsByRuleCommand({ EventBusName, Rule }));
    expect(Targets.map(({ DeadLetterConfig }) => DeadLetterConfig.Arn)).toEqual([
      expect.stringContaining(":landfall-dead-letters"),
    ]);
  }
});

test("the buckets are private, encrypted and closed to plain HTTP, and only Landfall writes its state", async () => {
  const s3 = aws.client(S3Client);
  const administrator = { arn: `arn:aws:iam::${HOME.account}:role/Admin`, policies: [EVERYTHING] };
  const put = (bucket: string, context = {}) =>
    installed.decide(administrator, { action: "s3:PutObject", resource: `arn:aws:s3:::${bucket}/a`, context });
  for (const Bucket of [specBucket, stateBucket]) {
    const { PublicAccessBlockConfiguration } = await s3.send(new GetPublicAccessBlockCommand({ Bucket }));
    expect(Object.values(PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    const { ServerSideEncryptionConfiguration } = await s3.send(new GetBucketEncryptionCommand({ Bucket }));
    expect(ServerSideEncryptionConfiguration.Rules[0].ApplyServerSideEncryptionByDefault.SSEAlgorithm).toBe("AES256");
    expect(await put(Bucket, { "aws:SecureTransport": "false" })).toBe("ExplicitlyDenied");
  }
  expect(await put(specBucket)).toBe("Allowed");
  expect(await put(stateBucket)).toBe("ExplicitlyDenied");
});

test("lifecycle rules prune history, logs and plans, and nothing that a rollback needs", async () => {
  const rulesFor = async (Bucket: string, key: string) => {
    const { Rules } = await aws.client(S3Client).send(new GetBucketLifecycleConfigurationCommand({ Bucket }));
    return Rules.filter((rule) => key.startsWith(rule.Filter?.Prefix ?? rule.Prefix ?? ""));
  };
  const expires = async (bucket: string, key: string) =>
    (await rulesFor(bucket, key)).some(({ Expiration }) => Expiration?.Days);

  const { stack, record, release, doubts, log, plan } = stateKeys;
  for (const key of [
    stack("web"),
    record("web", "1"),
    release("web", "1"),
    doubts("web"),
    ".pulumi/stacks/landfall/web.json",
  ]) {
    expect(await expires(stateBucket, key), key).toBe(false);
  }
  for (const key of [
    log("web", "1", 1),
    plan("web", "1"),
    ".pulumi/history/landfall/web/1.json",
    ".pulumi/backups/landfall/web/1.json",
  ]) {
    expect(await expires(stateBucket, key), key).toBe(true);
  }
  const specRules = await rulesFor(specBucket, "specs/web.yaml");
  expect(specRules.filter((rule) => rule.Expiration?.Days || rule.NoncurrentVersionExpiration)).toEqual([]);
});
