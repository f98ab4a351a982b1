import { ECSClient, waitUntilServicesStable } from "@aws-sdk/client-ecs";
import { mean, median, sumBy } from "es-toolkit";
import { aws, calls, invocations } from "../support/cloud.ts";
import { historyOf, until } from "../support/executions.ts";
import { describeService, service, specOf } from "../support/services.ts";
import { newStack } from "../support/stack.ts";
import { timedDeploy } from "./timing.ts";

const LONG_ROLLOUT = 300;
const WAITER_PERIOD = 15;

/**
 * Rolls a service out over this many seconds, watched by Landfall and by the SDK's waiter at once.
 * Returns once the engine is done, with a function that waits for the figures.
 */
async function startRollout(seconds) {
  const stack = await newStack("wait");
  const name = stack.name;
  const done = timedDeploy(stack, specOf({ web: service(`app:slow-${seconds}`, { name }) }));
  await until(() => calls({ stack: name, action: "CreateService" }).length > 0);
  const waiter = { client: aws.client(ECSClient), minDelay: WAITER_PERIOD, maxDelay: WAITER_PERIOD, maxWaitTime: 900 };
  const noticed = waitUntilServicesStable(waiter, { services: [name] }).then(() => Date.now());
  await until(async () => (await invocations({ stack: name, function: "landfall-health" })).length > 0);

  return async () => {
    const [{ endedAt, record }, waiterAt] = await Promise.all([done, noticed]);
    const steadyAt = (await describeService(name)).events
      .find(({ message }) => message.includes("steady state"))
      .createdAt.getTime();
    const looks = await invocations({ stack: name, function: "landfall-health" });
    return {
      ours: (endedAt - steadyAt) / 1000,
      waiter: (waiterAt - steadyAt) / 1000,
      functionSeconds: sumBy(looks, ({ duration }) => Math.ceil(duration)) / 1000,
      transitions: (await historyOf(record.executionArn)).filter(({ type }) => type.endsWith("StateEntered")).length,
    };
  };
}

export async function waiting(runs) {
  // One rollout for each second of the waiter's period, so that neither poller is lucky in its phase.
  const varied = Array.from({ length: WAITER_PERIOD }, (_, index) => LONG_ROLLOUT / 2 + index);
  const started = [];
  for (const seconds of [...varied, ...Array(runs).fill(LONG_ROLLOUT)]) started.push(await startRollout(seconds));
  const results = await Promise.all(started.map((finish) => finish()));
  const [short, long] = [results.slice(0, varied.length), results.slice(varied.length)];

  const figures = {
    meanDelaySeconds: mean(short.map(({ ours }) => ours)),
    waiterMeanDelaySeconds: mean(short.map(({ waiter }) => waiter)),
    longRolloutFunctionSeconds: median(long.map(({ functionSeconds }) => functionSeconds)),
    longRolloutTransitions: median(long.map(({ transitions }) => transitions)),
  };
  return {
    ratios: {
      detectionVsWaiter: figures.meanDelaySeconds / figures.waiterMeanDelaySeconds,
      functionTimeVsRollout: figures.longRolloutFunctionSeconds / LONG_ROLLOUT,
    },
    figures,
  };
}
