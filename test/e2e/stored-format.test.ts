import { sortBy } from "es-toolkit";
import { expect, test } from "vitest";
import { entriesOf, readCheckpoint } from "../../shared/store/checkpoint.ts";
import { readRecord } from "../../shared/store/history.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { readHead } from "../../shared/store/stack-head.ts";
import { calls, tick } from "../support/cloud.ts";
import { ended, until } from "../support/executions.ts";
import { runningImage, store } from "../support/services.ts";
import { TestStack } from "../support/stack.ts";
import { bucketAt, FORMATS } from "../unit/formats/stored.ts";

/** Puts recorded documents in the place of the stack's own. */
async function load(documents, stack) {
  // A data key is encrypted with its cloud's KMS key. The recorded state holds no secret, so this cloud's will do.
  const { secrets_providers } = (await readCheckpoint(store, stack)).checkpoint.latest;
  // Another test's sweep could come at any moment, and acts on what is open.
  for (const [key, text] of sortBy([...documents], [([key]) => key.startsWith(stateKeys.openDeployments)])) {
    const document = JSON.parse(text);
    if (key === stateKeys.checkpoint(stack)) Object.assign(document.checkpoint.latest, { secrets_providers });
    await store.write(key, document);
  }
}

const identities = (checkpoint) =>
  entriesOf(checkpoint)
    .filter(({ type }) => type !== "aws:ecs/taskDefinition:TaskDefinition")
    .map(({ urn, id, created }) => `${urn} ${id} ${created}`)
    .sort();

test.concurrent.each(FORMATS)(
  "a stack that was left in mid-deployment in %s goes on, replacing nothing",
  async (name) => {
    const documents = bucketAt(name, "interrupted");
    const recorded = (key) => JSON.parse(documents.get(key));
    const { lastGood, lease } = recorded(stateKeys.stack(name));
    const { source } = recorded(lastGood.release);

    // This only makes the resources that the recorded state speaks of. All that it stores is then overwritten.
    const stack = await TestStack.named(name);
    const first = await stack.deploy(source);
    expect(first).toMatchObject({ status: "SUCCEEDED", outputs: recorded(lastGood.applied).outputs });
    await ended(first.executionArn);
    await load(documents, name);

    await tick("sweep");
    await until(async () => (await readRecord(store, name, lease.deploymentId)).status === "FAILED");
    expect(await readHead(store, name)).toMatchObject({ dirty: true, lastGood });

    const since = Date.now();
    const next = await stack.deploy(source.replace("app:1", "app:2"));
    // The one replacement is the task definition's new revision.
    expect(next).toMatchObject({ status: "SUCCEEDED", changes: { create: 0, update: 1, replace: 1, delete: 0 } });
    expect(calls({ stack: name, since }).filter(({ action }) => /^(Create|Delete(?!Object))/.test(action))).toEqual([]);
    expect(identities(await readCheckpoint(store, name))).toEqual(identities(recorded(stateKeys.checkpoint(name))));
    expect(await runningImage(next.outputs.web, next.outputs.cluster)).toBe("app:2");
    expect(await store.readText(stateKeys.doubts(name))).toBeUndefined();
  },
);
