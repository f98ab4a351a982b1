// One install's life, through the command line, on an empty local cloud. Each test starts where the last one ended.
// A script that records its arguments stands in for Docker, and small archives for Pulumi's releases.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DescribeSecurityGroupsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { DescribeRepositoriesCommand, ECRClient, ListImagesCommand, PutImageCommand } from "@aws-sdk/client-ecr";
import { DescribeRuleCommand, EventBridgeClient, ListRulesCommand } from "@aws-sdk/client-eventbridge";
import { IAMClient, ListPoliciesCommand, ListRolesCommand } from "@aws-sdk/client-iam";
import { GetFunctionCommand, LambdaClient, ListFunctionsCommand } from "@aws-sdk/client-lambda";
import { ListBucketsCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { ListExecutionsCommand, SFNClient } from "@aws-sdk/client-sfn";
import { AssumeRoleCommand, STSClient } from "@aws-sdk/client-sts";
import { uniq } from "es-toolkit";
import { afterAll, expect, test } from "vitest";
import { imageTag } from "../../infra/image/stage.ts";
import { down, upEmpty } from "../../local/cloud.ts";
import { HOME, STAGING, sealedEnvironment } from "../../local/environment.ts";
import { readCalls } from "../../local/gateway/call-log.ts";
import { pushApplyImage } from "../../local/lambda/apply-image.ts";
import { connect } from "../../shared/aws/clients.ts";
import { packagePath } from "../../shared/paths.ts";
import { fakeReleases } from "../image/fake-releases.ts";

const dir = mkdtempSync(join(tmpdir(), "landfall-install-"));
const site = await upEmpty({ dir });
afterAll(async () => {
  await down(dir);
  rmSync(dir, { recursive: true });
});

const REGION = HOME.region;
const PLACE = `${HOME.account}-${REGION}`;
const sealed = sealedEnvironment(site);
const env: NodeJS.ProcessEnv = { ...sealed, PATH: `${dir}/docker:${sealed.PATH}`, XDG_CACHE_HOME: dir };
for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) delete process.env[name];
Object.assign(process.env, Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith("AWS_"))));
const aws = connect();

pushApplyImage(site.tmp, packagePath());
fakeReleases(join(dir, "landfall/downloads"));
mkdirSync(join(dir, "docker"));
writeFileSync(
  join(dir, "docker/docker"),
  `#!/bin/sh\necho "$*" >> ${dir}/docker.log\nfor last; do :; done\nif [ "$2" = build ]; then (cd "$last" && ls Dockerfile task/*.mjs opt/*/*) >> ${dir}/docker.log; fi\n`,
  { mode: 0o755 },
);

const settings = (more: string) =>
  writeFileSync(
    join(dir, "settings.yaml"),
    `account: ${HOME.account}\nsettleSeconds: 1\napply: { concurrency: 1 }\n${more}`,
  );
const TARGETS = `targets:\n  - prefix: ""\n  - { prefix: staging/, account: ${STAGING.account}, region: us-east-2 }\n`;

function landfall(args: string, more: NodeJS.ProcessEnv = {}) {
  return new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
    const command = [packagePath("dist/cli.mjs"), ...args.split(" ")];
    const child = execFile(process.execPath, command, { cwd: dir, env: { ...env, ...more } }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
  });
}

async function succeed(args: string, more?: NodeJS.ProcessEnv): Promise<string> {
  const { status, stdout, stderr } = await landfall(args, more);
  expect(status, stderr + stdout).toBe(0);
  return stdout;
}

async function writesDuring(work: () => Promise<unknown>): Promise<string[]> {
  const since = Date.now();
  await work();
  const writes = readCalls(dir, { since }).filter(
    ({ action }) => !/^(Get|List|Describe|Head|Validate|Assume)/.test(action),
  );
  return uniq(writes.map(({ action }) => action));
}

const preview = async (args = "") => JSON.parse(await succeed(`install --preview --json${args}`)).changes;
const repositoryName = "landfall-apply";

test("a preview of a first install changes nothing", async () => {
  settings(TARGETS);
  let changes: Record<string, number>;
  expect(await writesDuring(async () => (changes = await preview(" --settings settings.yaml")))).toEqual([]);
  expect(Object.keys(changes)).toEqual(["create"]);
});

test("install makes its own bucket, builds the image for Lambda, and prints the variables", async () => {
  const { status, stdout, stderr } = await landfall("install --settings settings.yaml");
  expect(status, stderr).toBe(0);
  expect(stderr).toContain(`--target-account\` with credentials for account ${STAGING.account}`);
  Object.assign(
    env,
    Object.fromEntries([...stdout.matchAll(/^export (\w+)=(.*)$/gm)].map(([, name, value]) => [name, value])),
  );
  expect(env.LANDFALL_SPEC_BUCKET).toBe(`landfall-specs-${PLACE}`);

  const image = `${HOME.account}.dkr.ecr.${REGION}.amazonaws.com/landfall-apply:${imageTag()}`;
  const docker = readFileSync(join(dir, "docker.log"), "utf8");
  expect(docker).toContain(
    `buildx build --platform=linux/amd64 --provenance=false --sbom=false --push --tag ${image} `,
  );
  for (const file of ["Dockerfile", "task/engine.mjs", "opt/pulumi/pulumi", "opt/plugins/pulumi-resource-harness"])
    expect(docker).toContain(file);
  const { Code } = await aws.client(LambdaClient).send(new GetFunctionCommand({ FunctionName: "landfall-apply" }));
  expect(Code.ImageUri).toBe(image);
});

test("its check ran the apply function's engine, made nothing, and left no failed execution", async () => {
  const made = readCalls(dir, { function: "landfall-apply" }).filter(({ service }) => service === "ecs");
  expect(uniq(made.map(({ action }) => action))).toEqual(["DescribeClusters"]);
  const list = new ListExecutionsCommand({ stateMachineArn: env.LANDFALL_STATE_MACHINE });
  const statuses = async () => uniq((await aws.client(SFNClient).send(list)).executions.map(({ status }) => status));
  await expect.poll(statuses, { timeout: 30_000 }).toEqual(["SUCCEEDED"]);
});

test("a target's account is installed with its own credentials, and both accounts deploy", async () => {
  const assume = new AssumeRoleCommand({ RoleArn: STAGING.adminRoleArn, RoleSessionName: "test" });
  const { AccessKeyId, SecretAccessKey, SessionToken } = (await aws.client(STSClient).send(assume)).Credentials;
  const staging = {
    AWS_ACCESS_KEY_ID: AccessKeyId,
    AWS_SECRET_ACCESS_KEY: SecretAccessKey,
    AWS_SESSION_TOKEN: SessionToken,
  };
  await succeed("install --settings settings.yaml --target-account", staging);

  const there = connect({
    region: "us-east-2",
    credentials: { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey, sessionToken: SessionToken },
  });
  const { Rules } = await there.client(EventBridgeClient).send(new ListRulesCommand({}));
  expect(Rules.map(({ Name }) => Name).sort()).toEqual([
    `landfall-images-to-${PLACE}`,
    `landfall-parameters-to-${PLACE}`,
  ]);

  writeFileSync(
    join(dir, "web.yaml"),
    "version: 1\nresources:\n  group: { kind: SecurityGroup }\noutputs:\n  id: ${group.id}\n",
  );
  await Promise.all(
    Object.entries({ web: aws, "staging/web": there }).map(async ([stack, clients]) => {
      const { outputs } = JSON.parse(await succeed(`deploy web.yaml --json --stack ${stack}`));
      const { SecurityGroups } = await clients
        .client(EC2Client)
        .send(new DescribeSecurityGroupsCommand({ GroupIds: [outputs.id] }));
      expect(SecurityGroups).toHaveLength(1);
    }),
  );
});

test("with room for one engine, the second of those deployments was throttled and waited", () => {
  expect(readCalls(dir, { action: "Invoke" }).map(({ status }) => status)).toContain(429);
});

test("without a settings file, a second run keeps the settings and would change nothing", async () => {
  let changes: Record<string, number>;
  expect(await writesDuring(async () => (changes = await preview()))).toEqual([]);
  expect(Object.keys(changes)).toEqual(["same"]);
});

test("settings that would move a deployed stack are refused", async () => {
  settings("");
  const writes = await writesDuring(async () => {
    expect((await landfall("install --settings settings.yaml")).stderr).toContain(
      "change the target of deployed stacks: staging/web.",
    );
  });
  expect(writes).toEqual([]);
});

test("an upgrade waits for --unlock after a killed run, applies new settings, and drops old images", async () => {
  const ecr = aws.client(ECRClient);
  for (const tag of ["old", imageTag()]) {
    const imageManifest = JSON.stringify({
      schemaVersion: 2,
      mediaType: "application/vnd.oci.image.manifest.v1+json",
      layers: [{ digest: tag, size: 1 }],
    });
    await ecr.send(new PutImageCommand({ repositoryName, imageTag: tag, imageManifest }));
  }
  const lock = {
    Bucket: `landfall-install-${PLACE}`,
    Key: `.pulumi/locks/organization/landfall-install/landfall-${PLACE}/killed.json`,
  };
  await aws.client(S3Client).send(new PutObjectCommand({ ...lock, Body: '{"pid":1,"username":"a","hostname":"b"}' }));
  rmSync(join(dir, "docker.log"));
  settings(`${TARGETS}driftSchedule: rate(1 day)\n`);

  expect((await landfall("install --settings settings.yaml")).stderr).toContain("add --unlock");
  await succeed("install --settings settings.yaml --unlock");

  const rule = await aws.client(EventBridgeClient).send(new DescribeRuleCommand({ Name: "landfall-drift" }));
  expect(rule.ScheduleExpression).toBe("rate(1 day)");
  expect(readFileSync(join(dir, "docker.log"), "utf8")).not.toContain("--push");
  expect((await ecr.send(new ListImagesCommand({ repositoryName }))).imageIds.map((id) => id.imageTag)).toEqual([
    imageTag(),
  ]);
});

test("uninstall keeps the buckets, the key and the boundary, and touches no stack", async () => {
  expect((await landfall("uninstall")).status).toBe(2);
  const since = Date.now();
  await succeed("uninstall --yes");

  const touched = readCalls(dir, { since }).filter(
    ({ service, action }) => service === "ec2" || /ScheduleKeyDeletion|DeleteAlias/.test(action),
  );
  expect(touched).toEqual([]);
  const { Buckets } = await aws.client(S3Client).send(new ListBucketsCommand());
  expect(Buckets.map(({ Name }) => Name).sort()).toEqual(
    ["install", "specs", "state"].map((job) => `landfall-${job}-${PLACE}`),
  );
  const { Policies } = await aws.client(IAMClient).send(new ListPoliciesCommand({ Scope: "Local" }));
  expect(Policies.map(({ PolicyName }) => PolicyName)).toEqual([expect.stringMatching(/^landfall-boundary-default-/)]);
  expect((await aws.client(IAMClient).send(new ListRolesCommand({ PathPrefix: "/landfall/" }))).Roles).toEqual([]);
  expect((await aws.client(LambdaClient).send(new ListFunctionsCommand())).Functions).toEqual([]);
  expect((await aws.client(EventBridgeClient).send(new ListRulesCommand({}))).Rules).toEqual([]);
  expect((await aws.client(ECRClient).send(new DescribeRepositoriesCommand())).repositories).toEqual([]);
});

test("a new install carries on with the stacks of the old one", async () => {
  await succeed("install");
  expect(JSON.parse(await succeed("deploy web.yaml --json")).status).toBe("UNCHANGED");
});
