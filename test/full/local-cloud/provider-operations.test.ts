// The adapter's operations, called as the engine calls them, on the real terraform-provider-aws.
import { randomBytes } from "node:crypto";
import { DeleteParameterCommand, PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { AwsProvider } from "../../../local/provider/aws-provider.ts";
import { PartialFailure, revealed, secret, UNKNOWN } from "../../../local/provider/pulumi/provider.ts";
import { Terraform } from "../../../local/provider/terraform/client.ts";
import { findBinary, startTerraform } from "../../../local/provider/terraform/process.ts";
import { SchemaCache } from "../../../local/provider/terraform/schema-cache.ts";
import { aws, calls } from "../../support/cloud.ts";
import { unique } from "../../support/stack.ts";

const ROLE = "aws:iam/role:Role";
const PARAMETER = "aws:ssm/parameter:Parameter";
const LOG_GROUP = "aws:cloudwatch/logGroup:LogGroup";
const SECURITY_GROUP = "aws:ec2/securityGroup:SecurityGroup";
const STAGING_ROLE = "arn:aws:iam::222222222222:role/adapter-test";
const trust = {
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }],
};

const running = [];
async function configured(config) {
  const child = startTerraform(findBinary());
  running.push(child);
  const terraform = new Terraform(child);
  const adapter = new AwsProvider(terraform, new SchemaCache(findBinary(), terraform));
  await adapter.configure({ region: "us-east-1", version: "7.48.0", ...config });
  return adapter;
}

let provider: AwsProvider;
beforeAll(async () => {
  provider = await configured({
    skipRegionValidation: "true",
    defaultTags: JSON.stringify({ tags: { team: "core" } }),
  });
});
afterAll(() => {
  for (const child of running) child.stop();
});

const check = (token, inputs, oldInputs = {}, seed = Buffer.of(1)) =>
  provider.check({ token, name: "thing", inputs, oldInputs, seed });

/** A resource as the engine stores it, and the calls that the engine makes about it. */
async function created(token, given) {
  const { inputs } = await check(token, given, {}, randomBytes(8));
  const options = { token, name: "thing", preview: false, timeout: 0 };
  const { id, outputs } = await provider.create({ ...options, inputs });
  const stored = { ...options, id, outputs: revealed(outputs), inputs, oldInputs: inputs };
  const changing = async (changes, ignoreChanges = []) => ({
    ...stored,
    ignoreChanges,
    inputs: (await check(token, { ...given, ...changes }, inputs)).inputs,
  });
  return { stored, outputs, changing, diff: async (...change) => provider.diff(await changing(...change)) };
}

test("Check refuses unknown inputs, wrong types and what the provider's validation refuses", async () => {
  expect((await check(SECURITY_GROUP, { ingress: [{ port: 80 }], tags: "none" })).failures).toEqual(
    expect.arrayContaining([
      { property: "ingress[0].port", reason: "Invalid or unknown key" },
      { property: "tags", reason: "Expected a map" },
    ]),
  );
  expect((await check(LOG_GROUP, { retentionInDays: 2 })).failures).toEqual([
    { property: "retentionInDays", reason: expect.stringContaining("to be one of") },
  ]);
  expect((await provider.checkConfig({ regoin: "us-east-1" })).failures).toMatchObject([{ property: "regoin" }]);
});

test("Check names an unnamed resource once, and anew for a replacement", async () => {
  const { inputs } = await check(LOG_GROUP, {});
  expect(inputs.name).toMatch(/^thing-[0-9a-f]{7}$/);
  expect((await check(LOG_GROUP, {}, inputs, Buffer.of(2))).inputs.name).toBe(inputs.name);
  expect((await check(LOG_GROUP, {}, {}, Buffer.of(2))).inputs.name).not.toBe(inputs.name);
  expect((await check(LOG_GROUP, { namePrefix: "app-" })).inputs).not.toHaveProperty("name");
});

test("a preview takes and gives unknowns, and creates nothing", async () => {
  const name = unique("preview");
  const inputs = { name, vpcId: UNKNOWN, ingress: UNKNOWN };
  const { id, outputs } = await provider.create({ token: SECURITY_GROUP, name, inputs, preview: true, timeout: 0 });
  expect({ ...outputs, id }).toMatchObject({ ...inputs, id: "", arn: UNKNOWN });
  expect(calls({ contains: name })).toEqual([]);
});

test("Diff gives paths, honours ignoreChanges, and deletes first when the program gave the name", async () => {
  const role = await created(ROLE, { name: unique("role"), assumeRolePolicy: trust, tags: { "a.b": "1" } });
  expect(role.outputs.tagsAll).toEqual({ "a.b": "1", team: "core" });
  expect((await role.diff({})).changes).toEqual([]);
  expect((await role.diff({ tags: { "a.b": "2" }, description: "new" })).changes).toEqual([
    { path: "description", kind: "update", replace: false },
    { path: 'tags["a.b"]', kind: "update", replace: false },
  ]);
  expect((await role.diff({ tags: { "a.b": "2" }, path: "/x/" }, ['tags["a.b"]', "path"])).changes).toEqual([
    // The provider had derived this from the tag before the tag's change was dropped.
    { path: 'tagsAll["a.b"]', kind: "update", replace: false },
  ]);
  expect(await role.diff({ path: "/x/" })).toEqual({
    changes: [{ path: "path", kind: "update", replace: true }],
    deleteBeforeReplace: true,
  });
  const unnamed = await created(ROLE, { assumeRolePolicy: trust });
  expect(await unnamed.diff({ path: "/x/" })).toMatchObject({
    changes: [{ replace: true }],
    deleteBeforeReplace: false,
  });
});

test("as in Pulumi's bridge, the provider plans a change before ignoreChanges drops it", async () => {
  const capacityProviderStrategies = [{ capacityProvider: "FARGATE", weight: 1 }];
  const given = { name: "web", cluster: "default", desiredCount: 2, capacityProviderStrategies };
  const options = { token: "aws:ecs/service:Service", name: "web", timeout: 0 };
  const outputs = { ...given, id: "web", region: "us-east-1", schedulingStrategy: "REPLICA" };
  const change = (inputs, ignored) => ({ ...options, id: "web", outputs, inputs, ignoreChanges: [ignored] });

  const scaled = change({ ...given, desiredCount: 5 }, "desiredCount");
  expect(await provider.update({ ...scaled, preview: true })).toMatchObject({ desiredCount: 2 });
  await expect(
    provider.diff(change({ ...given, capacityProviderStrategies: null }, "capacityProviderStrategies")),
  ).rejects.toThrow("force_new_deployment should be true");
});

test("a set in another order is no change, and an empty list removes what leaving it out keeps", async () => {
  const ingress = [80, 443].map((port) => ({
    protocol: "tcp",
    fromPort: port,
    toPort: port,
    cidrBlocks: ["10.0.0.0/8"],
  }));
  const group = await created(SECURITY_GROUP, { name: unique("group"), ingress });
  expect((await group.diff({ ingress: ingress.toReversed() })).changes).toEqual([]);
  expect((await group.diff({ ingress: null })).changes).toEqual([]);
  expect((await group.diff({ ingress: [] })).changes).toEqual([{ path: "ingress", kind: "delete", replace: false }]);
  expect((await provider.update(await group.changing({ ingress: [] }))).ingress).toEqual([]);
});

test("Read refreshes outputs and inputs, imports from an id alone, and reports what is gone", async () => {
  const Name = unique("parameter");
  const { stored, outputs } = await created(PARAMETER, { name: Name, type: "String", value: "one" });
  expect(outputs.value).toEqual(secret("one"));

  await aws.client(SSMClient).send(new PutParameterCommand({ Name, Type: "String", Value: "two", Overwrite: true }));
  expect(revealed((await provider.read(stored)).inputs)).toEqual({ ...stored.inputs, value: "two" });
  const imported = await provider.read({ ...stored, outputs: {} });
  expect(revealed(imported)).toMatchObject({ id: Name, outputs: { version: 2 }, inputs: { name: Name, value: "two" } });
  expect(imported.inputs).not.toHaveProperty("version");

  await aws.client(SSMClient).send(new DeleteParameterCommand({ Name }));
  expect(await provider.read(stored)).toBeUndefined();
  expect(await provider.read({ ...stored, outputs: {} })).toBeUndefined();
});

test("a create that fails halfway reports what it made", async () => {
  const name = unique("half");
  const inputs = {
    name,
    ingress: [{ protocol: "tcp", fromPort: 1, toPort: 1, securityGroups: ["sg-0123456789abcdef0"] }],
  };
  const failure = await created(SECURITY_GROUP, inputs).catch((error) => error);
  expect(failure).toBeInstanceOf(PartialFailure);
  expect(failure.resource).toMatchObject({ id: expect.stringMatching(/^sg-/), outputs: { name } });
});

test("assumeRoles leads to the role's account, and only a new region replaces a provider", async () => {
  const staging = await configured({ assumeRoles: JSON.stringify([{ roleArn: STAGING_ROLE }]) });
  const identity = await staging.invoke("aws:index/getCallerIdentity:getCallerIdentity", {});
  expect(identity.accountId).toBe("222222222222");
  expect((await staging.diffConfig({ region: "us-east-1" }, { region: "eu-west-1", maxRetries: "3" })).changes).toEqual(
    [
      { path: "region", kind: "update", replace: true },
      { path: "maxRetries", kind: "add", replace: false },
    ],
  );
});
