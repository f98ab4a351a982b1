import { RedriveExecutionCommand, SFNClient, StopExecutionCommand } from "@aws-sdk/client-sfn";
import { expect, test } from "vitest";
import { readHead } from "../../../shared/store/stack-head.ts";
import { aws, invocations, tick } from "../../support/cloud.ts";
import { ended, statesOf, until } from "../../support/executions.ts";
import { inject } from "../../support/faults.ts";
import { runningImage, service, specOf, store } from "../../support/services.ts";
import { newStack } from "../../support/stack.ts";

const version = (tag, fields) => specOf({ web: service(`app:${tag}`) }, fields);

async function waitingForHealth(stack, spec) {
  const upload = await stack.upload(spec);
  await stack.started(upload);
  await until(async () => (await statesOf(upload.executionArn)).includes("Wait for health"));
  return upload;
}

test.concurrent("of twenty quick uploads the last one runs, each ends once, and no two engines overlap", async () => {
  const stack = await newStack("twenty");
  const uploads = [];
  for (let number = 1; number <= 20; number++) uploads.push(await stack.upload(version(number)));
  const results = await Promise.all(uploads.map((upload) => stack.final(upload)));

  expect(results.at(-1).status).toBe("SUCCEEDED");
  expect(await runningImage(results.at(-1).outputs.web)).toBe("app:20");
  expect(results.filter(({ status }) => status !== "SUCCEEDED" && status !== "SUPERSEDED")).toEqual([]);
  expect((await stack.events()).filter(({ status }) => status !== "STARTED")).toHaveLength(20);

  const engines = (await invocations({ function: "landfall-apply", stack: stack.name })).sort(
    (a, b) => a.start - b.start,
  );
  expect(engines.length).toBeGreaterThan(0);
  for (const [index, { start, duration }] of engines.slice(0, -1).entries()) {
    expect(start + duration).toBeLessThanOrEqual(engines[index + 1].start);
  }
});

test.concurrent("a valid fix ends a rollout that is only waiting, and an invalid upload does not", async () => {
  const stack = await newStack("fix");
  const hanging = await waitingForHealth(stack, version("hang"));

  expect((await stack.deploy("version: 1\nresources: [")).status).toBe("REJECTED");
  expect(await stack.deploy(specOf({}))).toMatchObject({ status: "REJECTED", code: "DestroyNotAllowed" });
  expect(await readHead(store, stack.name)).toMatchObject({
    newest: { versionId: hanging.versionId },
    lease: { deploymentId: hanging.deploymentId },
  });

  const fix = await stack.deploy(version("fixed"));
  expect(await stack.final(hanging)).toMatchObject({
    status: "SUPERSEDED",
    reason: expect.stringContaining(fix.deploymentId),
  });
  expect((await ended(hanging.executionArn)).status).toBe("SUCCEEDED");
  expect(await runningImage(fix.outputs.web)).toBe("app:fixed");
});

test.concurrent("an event that comes late or twice is harmless", async () => {
  const stack = await newStack("late");
  const onUpload = { on: "event", detailType: "Object Created", contains: stack.name };
  await using held = await inject({ ...onUpload, effect: "hold" });
  const older = await stack.upload(version("old"));
  await held.struck();
  await using doubled = await inject({ ...onUpload, effect: "duplicate" });
  const newer = await stack.deploy(version("new"));
  await doubled.struck();
  await held.release();

  expect((await stack.final(older)).status).toBe("SUPERSEDED");
  expect(await runningImage(newer.outputs.web)).toBe("app:new");
  expect((await stack.events()).map(({ status }) => status)).toEqual(["STARTED", "SUCCEEDED", "SUPERSEDED"]);
});

test.concurrent("the sweep closes a stopped execution whose status event was lost, and a redrive is a new deployment", async () => {
  const stack = await newStack("stopped");
  const upload = await waitingForHealth(stack, version("hang", { rollout: { timeout: "6h" } }));
  const { executionArn, deploymentId } = upload;
  const sfn = aws.client(SFNClient);

  await using lost = await inject({
    on: "event",
    contains: deploymentId,
    detailType: "Step Functions Execution Status Change",
    effect: "drop",
  });
  await sfn.send(new StopExecutionCommand({ executionArn }));
  await lost.struck();
  await tick("sweep");
  expect(await stack.final(upload)).toMatchObject({
    status: "FAILED",
    code: "Cancelled",
    spec: { versionId: upload.versionId },
  });
  expect((await readHead(store, stack.name)).lease).toBeUndefined();

  const newer = await stack.deploy(version("2"));
  await sfn.send(new RedriveExecutionCommand({ executionArn }));
  expect(await stack.final({ deploymentId: `${deploymentId}-r1` })).toMatchObject({
    status: "SUPERSEDED",
    executionArn,
  });
  expect(await runningImage(newer.outputs.web)).toBe("app:2");
});
