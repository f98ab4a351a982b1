import { S3Client } from "@aws-sdk/client-s3";
import { describe, expect, test } from "vitest";
import { readFailedCreates } from "../../../functions/apply/engine/failed-creates.ts";
import { inventoryOf } from "../../../functions/apply/engine/state/edits.ts";
import { Guard } from "../../../functions/apply/engine/state/guard.ts";
import { openDeployment } from "../../../functions/common/executions.ts";
import { planResult } from "../../../shared/contract/plan.ts";
import { deploymentRecord } from "../../../shared/contract/record.ts";
import { executionName } from "../../../shared/contract/request.ts";
import { judgeService } from "../../../shared/kinds/ecs-service/judge.ts";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { entriesOf, isManaged, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { readHistory } from "../../../shared/store/history.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { applied, release } from "../../../shared/store/release.ts";
import { readHead, stackHead } from "../../../shared/store/stack-head.ts";
import { Store } from "../../../shared/store/store.ts";
import { subscribersOf } from "../../../shared/store/subscriptions.ts";
import { engineMayRun, holdsLease } from "../../../statemachine/head.ts";
import { awsError, fakeAws } from "../fleet/fakes.ts";
import { specOf } from "../spec/reading.ts";
import { bucketAt, FORMATS } from "./stored.ts";

function storeOf(documents) {
  const aws = fakeAws({
    GetObject({ Key }) {
      if (!documents.has(Key)) throw awsError("NoSuchKey");
      return { Body: { transformToString: async () => documents.get(Key) } };
    },
    ListObjectsV2: ({ Prefix }) => ({
      Contents: [...documents.keys()]
        .filter((key) => key.startsWith(Prefix))
        .map((Key) => ({ Key, LastModified: new Date() })),
    }),
  });
  return new Store(aws.client(S3Client), "state");
}

const through = (schema) => (store, key) => store.require(key, schema);

/** The first that matches a key reads it. Only a subscription's key is ever read. */
const READERS = [
  [/^stacks\//, through(stackHead)],
  [/^records\//, through(deploymentRecord)],
  [/^releases\/.*\.(new|restored)\.json$/, through(applied)],
  [/^releases\/|^plans\/.*\/_/, through(release)],
  [/^plans\//, through(planResult)],
  [/^open\//, through(openDeployment)],
  [
    /^doubts\//,
    async (store, _, stack) => ({ version: 1, creates: await readFailedCreates({ store, job: { stack } }) }),
  ],
  [/^\.pulumi\/stacks\//, (store, _, stack) => readCheckpoint(store, stack)],
];

describe.each(FORMATS)("%s", (stack) => {
  const at = (moment) => storeOf(bucketAt(stack, moment));

  test.each(["settled", "interrupted", "rolled-back"])("every document opens with nothing lost: %s", async (moment) => {
    const documents = [...bucketAt(stack, moment)].filter(([key]) => !key.startsWith("subscriptions/"));
    expect(documents).not.toEqual([]);
    for (const [key, text] of documents) {
      const [, read] = READERS.find(([pattern]) => pattern.test(key));
      expect(await read(at(moment), key, stack), key).toMatchObject(JSON.parse(text));
    }
  });

  test("has a document for every reader", () => {
    const keys = [...bucketAt(stack, "rolled-back").keys()];
    expect(READERS.filter(([pattern]) => !keys.some((key) => pattern.test(key)))).toEqual([]);
  });

  test("the head leads to a spec that is still valid, and to the resources in Pulumi's state", async () => {
    const store = at("settled");
    const { lastGood, guarded, lease, topics } = await readHead(store, stack);
    const { source } = await store.require(lastGood.release, release);
    const entries = entriesOf(await readCheckpoint(store, stack));
    const guard = new Guard(TYPES, { names: [] }, entries);

    expect(lease).toBeUndefined();
    expect(Object.keys(specOf(source).resources)).toEqual(["cluster", "web"]);
    expect(inventoryOf(entries.filter(isManaged), TYPES)).toEqual(
      (await store.require(lastGood.applied, applied)).inventory,
    );
    expect(guard.preciousIn(entries)).toEqual(guarded);
    expect(entries.map((entry) => guard.protectsEntry(entry))).toEqual(entries.map(({ protect }) => protect === true));
    expect(await Promise.all(topics.map((topic) => subscribersOf(store, topic)))).toEqual([[stack]]);
  });

  test("a stored check still tells its own deployment from another", async () => {
    const store = at("settled");
    const { checks } = await store.require((await readHead(store, stack)).lastGood.applied, applied);
    const { check } = checks.find(({ name }) => name === "web");
    const counts = { desiredCount: 1, runningCount: 1, pendingCount: 0 };
    const statusWith = (deployment) => {
      const deployments = [{ ...counts, status: "PRIMARY", rolloutState: "COMPLETED", ...deployment }];
      const service = { ...counts, status: "ACTIVE", taskDefinition: deployment.taskDefinition, deployments };
      return judgeService(check, { service }, { now: new Date(), since: new Date(0) }).status;
    };
    const { deployment, taskDefinition } = check;
    expect(statusWith({ id: deployment.id, createdAt: new Date(deployment.createdAt), taskDefinition })).toBe(
      "healthy",
    );
    expect(statusWith({ id: "ecs-svc/2", createdAt: new Date(), taskDefinition: `${taskDefinition}0` })).toBe("failed");
  });

  test("a held lease still keeps others out, and leads to its deployment", async () => {
    const store = at("interrupted");
    const head = await readHead(store, stack);
    const open = await store.require(stateKeys.open(head.lease.deploymentId), openDeployment);
    const deadline = Date.parse(head.engine.until);

    expect(holdsLease(head, { deploymentId: executionName(open.request) })).toBe(true);
    expect([-1, 1].map((offset) => engineMayRun(head, new Date(deadline + offset)))).toEqual([true, false]);
    expect((await readHistory(store, stack)).map(({ status }) => status)).toEqual(["STARTED", "SUCCEEDED"]);
  });
});
