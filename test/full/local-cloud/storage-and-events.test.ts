import { EventBridgeClient, PutEventsCommand } from "@aws-sdk/client-eventbridge";
import { LambdaClient, PutFunctionEventInvokeConfigCommand } from "@aws-sdk/client-lambda";
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  ListObjectVersionsCommand,
  PutBucketNotificationConfigurationCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { STAGING } from "../../../local/environment.ts";
import { aws, calls, cloud, invocations, stagingAws } from "../../support/cloud.ts";
import { inject } from "../../support/faults.ts";
import { addRule, Inbox, listen } from "../../support/inbox.ts";
import { unique } from "../../support/stack.ts";
import { createProbe } from "./probe.ts";

const s3 = aws.client(S3Client);

async function createBucket() {
  const Bucket = unique("bucket");
  await s3.send(new CreateBucketCommand({ Bucket }));
  await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: "Enabled" } }));
  const NotificationConfiguration = { EventBridgeConfiguration: {} };
  await s3.send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));
  const put = (Key, options = {}) => s3.send(new PutObjectCommand({ Bucket, Key, Body: unique("body"), ...options }));
  return { Bucket, put };
}

function putEvent(Source, detail = {}) {
  const Entries = [{ Source, DetailType: "Test", Detail: JSON.stringify(detail) }];
  return aws.client(EventBridgeClient).send(new PutEventsCommand({ Entries }));
}

test.concurrent("one of many simultaneous conditional writes wins", async () => {
  const { put } = await createBucket();
  const winners = async (condition) =>
    (await Promise.allSettled(range(20).map(() => put("lease", condition)))).flatMap(({ value }) => value ?? []);

  const created = await winners({ IfNoneMatch: "*" });
  expect(created).toHaveLength(1);
  expect(await winners({ IfMatch: created[0].ETag })).toHaveLength(1);
});

test.concurrent("versions are listed newest first, and each has its event", async () => {
  const { Bucket, put } = await createBucket();
  const inbox = await listen({ source: ["aws.s3"], detail: { bucket: { name: [Bucket] } } }, "default");
  const Key = "a b+c/é%20.yaml";
  const ids = [];
  for (const _ of range(5)) ids.unshift((await put(Key)).VersionId);
  const marker = await s3.send(new DeleteObjectCommand({ Bucket, Key }));

  const { Versions } = await s3.send(new ListObjectVersionsCommand({ Bucket, Prefix: "a b" }));
  expect(Versions.map(({ VersionId }) => VersionId)).toEqual(ids);
  const eventOf = (id) => inbox.find(({ detail }) => detail.object["version-id"] === id);
  expect((await eventOf(ids[0])).detail.object).toMatchObject({ key: Key, etag: JSON.parse(Versions[0].ETag) });
  expect(await eventOf(marker.VersionId)).toMatchObject({ "detail-type": "Object Deleted" });
  expect(calls({ action: "DeleteObject", contains: Bucket })).toMatchObject([{ params: { Bucket, Key } }]);
});

test.concurrent("a call fails before or after it takes effect", async () => {
  const { Bucket, put } = await createBucket();
  await using _before = await inject({ on: "call", action: "PutObject", contains: Bucket, effect: "throttle" });
  await using _after = await inject({ on: "call", action: "PutObject", contains: Bucket, effect: "failAfter" });

  await put("key");

  expect(calls({ action: "PutObject", contains: Bucket }).map(({ status }) => status)).toEqual([503, 500, 200]);
  expect((await s3.send(new ListObjectVersionsCommand({ Bucket }))).Versions).toHaveLength(2);
});

test.concurrent("events can be held, dropped and doubled", async () => {
  const source = unique("source");
  const inbox = await listen({ source: [source] }, "default");
  const fault = (effect) => inject({ on: "event", contains: `${source}-${effect}`, effect });
  const [held] = await Promise.all(["hold", "drop", "duplicate"].map(fault));
  const arrival = (name) => inbox.find(({ detail }) => detail.name === `${source}-${name}`);

  for (const name of ["hold", "drop", "duplicate"]) await putEvent(source, { name: `${source}-${name}` });
  await expect.poll(() => inbox.all(), { timeout: 60_000, interval: 300 }).toHaveLength(2);
  await held.release();
  await arrival("hold");

  const names = (await inbox.all()).map(({ detail }) => detail.name.split("-").at(-1));
  expect(names).toEqual(["duplicate", "duplicate", "hold"]);
});

test.concurrent("an event that cannot be delivered, or whose function keeps failing, reaches a queue", async () => {
  const { name, arn } = await createProbe();
  const queue = await Inbox.create();
  const DestinationConfig = { OnFailure: { Destination: queue.arn } };
  const settings = { FunctionName: name, MaximumRetryAttempts: 1, DestinationConfig };
  await aws.client(LambdaClient).send(new PutFunctionEventInvokeConfigCommand(settings));
  await addRule({ source: [name] }, { Arn: arn, Input: '{"fail":"Broken"}' }, "default");
  await addRule({ source: [name] }, { Arn: `${arn}-missing`, DeadLetterConfig: { Arn: queue.arn } }, "default");

  await putEvent(name);

  expect(await queue.find(({ source }) => source)).toMatchObject({ source: name });
  expect((await queue.find(({ responsePayload }) => responsePayload)).responsePayload.errorType).toBe("Broken");
  expect(await invocations({ function: name })).toHaveLength(2);
});

test.concurrent("an event that is forwarded from another account keeps that account", async () => {
  const Name = `/${unique("parameter")}`;
  const inbox = await listen({ source: ["aws.ssm"], detail: { name: [Name] } }, cloud.installed.eventBus);

  await stagingAws.client(SSMClient).send(new PutParameterCommand({ Name, Type: "String", Value: "1" }));

  expect(await inbox.find(() => true)).toMatchObject({ account: STAGING.account });
});
