import { RedriveExecutionCommand, SFNClient, StopExecutionCommand } from "@aws-sdk/client-sfn";
import { expect, test } from "vitest";
import { readHead } from "../../../shared/store/stack-head.ts";
import { aws, calls, tick } from "../../support/cloud.ts";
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

test.concurrent("a valid fix ends a rollout that is only waiting, and an invalid upload does not", async () => {
  const stack = await newStack("fix");
  const hanging = await waitingForHealth(stack, version("hang"));

  expect((await stack.deploy("version: 1\nresources: [")).status).toBe("REJECTED");
  expect(await readHead(store, stack.name)).toMatchObject({
    newest: { versionId: hanging.versionId },
    lease: { deploymentId: hanging.deploymentId },
  });

  await using doubled = await inject({
    on: "event",
    detailType: "Object Created",
    contains: stack.name,
    effect: "duplicate",
  });
  // It drops the service that was never healthy, for which it needs no allowDestroy.
  const fix = await stack.deploy(specOf({ site: service("app:fixed") }));
  await doubled.struck();
  expect(await stack.final(hanging)).toMatchObject({
    status: "SUPERSEDED",
    reason: expect.stringContaining(fix.deploymentId),
  });
  expect((await ended(hanging.executionArn)).status).toBe("SUCCEEDED");
  expect(await runningImage(fix.outputs.site)).toBe("app:fixed");
  expect(calls({ stack: stack.name, action: "DeleteService" })).toHaveLength(1);
  expect((await stack.events()).filter(({ status }) => status !== "STARTED")).toHaveLength(3);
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
