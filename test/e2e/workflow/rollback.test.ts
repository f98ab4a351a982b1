import { CloudWatchClient, PutMetricAlarmCommand, SetAlarmStateCommand } from "@aws-sdk/client-cloudwatch";
import { expect, test } from "vitest";
import { aws } from "../../support/cloud.ts";
import { pathOf, statesOf, until } from "../../support/executions.ts";
import { describeService, runningImage, service, specOf } from "../../support/services.ts";
import { newStack, unique } from "../../support/stack.ts";

test.concurrent("a hanging image and an alarm during the bake are rolled back, and good uploads follow", async () => {
  const stack = await newStack("bake");
  const { web } = (await stack.deploy(specOf({ web: service("app:1") }))).outputs;

  const hung = await stack.deploy(specOf({ web: service("app:hang") }, { rollout: { timeout: "3s" } }));
  expect(hung).toMatchObject({ status: "ROLLED_BACK", code: "HealthTimeout", resources: [{ health: "healthy" }] });
  expect(await runningImage(web)).toBe("app:1");

  const AlarmName = unique("errors");
  const watched = (image, bake) => specOf({ web: service(image) }, { rollout: { bake, alarms: [AlarmName] } });
  expect(await stack.deploy(watched("app:2", "2s"))).toMatchObject({ status: "REJECTED", code: "Unresolved" });

  const cloudWatch = aws.client(CloudWatchClient);
  const metric = { Namespace: "App", MetricName: "Errors", Statistic: "Sum", Period: 60, EvaluationPeriods: 1 };
  await cloudWatch.send(
    new PutMetricAlarmCommand({ AlarmName, ...metric, Threshold: 1, ComparisonOperator: "GreaterThanThreshold" }),
  );
  const baked = await stack.deploy(watched("app:2", "2s"));
  expect(baked.status).toBe("SUCCEEDED");
  expect((await pathOf(baked.executionArn)).slice(3)).toEqual(["Check health", "Bake", "Publish", "Done"]);

  const upload = await stack.upload(watched("app:3", "2m"));
  await stack.started(upload);
  await until(async () => (await statesOf(upload.executionArn)).includes("Wait for bake"));
  // It fires and goes quiet again, most likely between two looks.
  await cloudWatch.send(new SetAlarmStateCommand({ AlarmName, StateValue: "ALARM", StateReason: "9 errors" }));
  await cloudWatch.send(new SetAlarmStateCommand({ AlarmName, StateValue: "OK", StateReason: "quiet" }));
  expect(await stack.final(upload)).toMatchObject({
    status: "ROLLED_BACK",
    code: "AlarmFired",
    reason: expect.stringContaining("9 errors"),
  });
  expect(await runningImage(web)).toBe("app:2");

  expect((await stack.deploy(watched("app:4", "1s"))).status).toBe("SUCCEEDED");
});

test.concurrent("a new service that crashes is removed again, and the last good spec undoes a half-applied one", async () => {
  const stack = await newStack("undo");
  const { web } = (await stack.deploy(specOf({ web: service("app:1") }))).outputs;
  const added = unique("added");

  const result = await stack.deploy(specOf({ web: service("app:2"), api: service("api:crash", { name: added }) }));
  expect(result).toMatchObject({ status: "ROLLED_BACK", reason: expect.stringMatching(/^api: /) });
  expect((await pathOf(result.executionArn)).slice(4, -2)).toEqual([
    "Roll back",
    "Check rollback",
    "Remove old resources",
    "Check rollback",
  ]);
  expect(await runningImage(web)).toBe("app:1");
  expect((await describeService(added)).status).toBe("INACTIVE");

  const good = specOf({ web: service("app:3") });
  expect((await stack.deploy(good)).status).toBe("SUCCEEDED");
  const half = specOf(
    { web: service("app:hang", { desiredCount: 3 }) },
    { rollout: { rollback: false, timeout: "1s" } },
  );
  expect(await stack.deploy(half)).toMatchObject({
    status: "FAILED",
    code: "HealthTimeout",
    reason: expect.stringContaining("still in place"),
  });

  expect((await stack.deploy(good)).status).toBe("SUCCEEDED");
  expect(await runningImage(web)).toBe("app:3");
  expect((await describeService(web)).desiredCount).toBe(1);
});
