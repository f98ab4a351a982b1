import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ListBucketsCommand, S3Client } from "@aws-sdk/client-s3";
import { expect, test } from "vitest";
import { down, up, upEmpty } from "../../../local/cloud.ts";
import { processesOf } from "../../../local/processes.ts";
import { aws, cli, cloud } from "../../support/cloud.ts";

async function newFolder(onTestFinished) {
  const dir = await mkdtemp(join(tmpdir(), "landfall it's a folder-"));
  onTestFinished(async () => {
    await down(dir);
    await rm(dir, { recursive: true });
  });
  return dir;
}

async function bucketsOf(client) {
  return (await client.send(new ListBucketsCommand())).Buckets.map(({ Name }) => Name);
}

test.concurrent("a second cloud runs beside the first, and down ends only its processes", async ({
  onTestFinished,
}) => {
  const dir = await newFolder(onTestFinished);
  const { id, endpoint, tmp } = await upEmpty({ dir });
  expect(await bucketsOf(new S3Client({ endpoint }))).toEqual([]);
  expect(await processesOf(id)).toHaveLength(2);

  expect(await cli(["local", "down", "--dir", dir])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("stopped"),
  });

  expect(await processesOf(id)).toEqual([]);
  expect(existsSync(tmp)).toBe(false);
  expect(await down(dir)).toBe(false);
  expect(await bucketsOf(aws.client(S3Client))).toContain(cloud.installed.specBucket);
});

test.concurrent("up returns the cloud that already runs in the folder", async () => {
  expect(await up({ dir: cloud.dir })).toEqual(cloud);
});

test.concurrent("up overwrites nothing of the user's", async ({ onTestFinished }) => {
  const dir = await newFolder(onTestFinished);
  await mkdir(join(dir, "logs"));

  await expect(up({ dir })).rejects.toThrow(/would overwrite .*logs/);
  expect(await readdir(dir)).toEqual(["logs"]);
});

test.concurrent("down deletes nothing on the word of a damaged description", async ({ onTestFinished }) => {
  const dir = await newFolder(onTestFinished);
  const file = join(dir, "landfall-cloud.json");
  await writeFile(file, JSON.stringify({ id: "00000000-0000", tmp: dir }));

  await expect(down(dir)).rejects.toThrow(/is damaged/);
  await rm(file);
});

test.concurrent("the gateway opens no tunnel, and answers no web page", async () => {
  const { host } = new URL(cloud.endpoint);
  const [tunnel, socket] = await once(request(cloud.endpoint, { method: "CONNECT", path: host }).end(), "connect");
  socket.destroy();
  const ping = (headers) => fetch(`${cloud.endpoint}/_control/ping`, { method: "POST", headers });

  expect(tunnel.statusCode).toBe(403);
  expect((await ping({})).status).toBe(200);
  expect((await ping({ origin: "null" })).status).toBe(403);
});

test.concurrent("after env is sourced, even twice, the user's aws is always told the endpoint", async ({
  onTestFinished,
}) => {
  const theirs = await newFolder(onTestFinished);
  await writeFile(join(theirs, "aws"), '#!/bin/sh\nprintf "%s\\n" "$@"\n', { mode: 0o755 });
  const script = '. "$0"; . "$0"; aws sqs list-queues --query "a b"';
  const printed = execFileSync("/bin/sh", ["-c", script, join(cloud.dir, "env")], { env: { PATH: theirs } });

  expect(String(printed).trim().split("\n").slice(-6)).toEqual([
    "--endpoint-url",
    cloud.endpoint,
    "sqs",
    "list-queues",
    "--query",
    "a b",
  ]);
});
