import { ECS } from "@aws-sdk/client-ecs";
import { expect, test } from "vitest";
import { ecs } from "../../../local/services/ecs/index.ts";
import { ecsTargets } from "../../../local/services/ecs/targets.ts";
import { ecsServiceHealth } from "../../../shared/kinds/ecs-service/health.ts";
import { play } from "../players/harness.ts";

const loadBalancers = [{ targetGroupArn: "arn:targetgroup/web/1", containerName: "app", containerPort: 80 }];
const breaker = (rollback) => ({ deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback } } });
const SETTINGS = {
  "no circuit breaker": {},
  "a circuit breaker": breaker(false),
  "a rollback": breaker(true),
  "a load balancer": { ...breaker(true), loadBalancers },
};

/** The verdicts that a first look would give at each moment of a played rollout of this image tag. */
async function verdicts(change, settings, tag) {
  const { aws, now, pass } = play(ecs, ecsTargets);
  const client = aws.client(ECS);
  const register = async (image) => {
    const container = { name: "app", image, portMappings: [{ containerPort: 80 }], healthCheck: { command: ["true"] } };
    const request = {
      family: "web",
      networkMode: "awsvpc",
      cpu: "256",
      memory: "512",
      containerDefinitions: [container],
    };
    return (await client.registerTaskDefinition(request)).taskDefinition.taskDefinitionArn;
  };
  const networkConfiguration = { awsvpcConfiguration: { subnets: ["subnet-1"] } };
  const create = async (taskDefinition, desiredCount) => {
    const request = { serviceName: "web", launchType: "FARGATE", networkConfiguration, taskDefinition, desiredCount };
    return (await client.createService({ ...request, ...settings })).service.deployments[0].id;
  };

  const taskDefinition = await register(`app:${tag}`);
  const id = change === "release" && (await create(await register("app:old"), 2));
  if (change === "scale up") await create(taskDefinition, 0);
  pass(5000);
  const since = now();
  if (change === "create") await create(taskDefinition, 2);
  else await client.updateService({ service: "web", taskDefinition, desiredCount: 2 });

  const check = { cluster: "default", service: "web", taskDefinition, since: since.toISOString() };
  if (id) check.replaces = { id, certain: true };
  const statuses = [];
  for (let step = 0; step < 25; step++) {
    const [observation] = await ecsServiceHealth.observe([check], aws);
    statuses.push(ecsServiceHealth.judge(check, observation, { now: now(), since }).status);
    pass(100);
  }
  return statuses;
}

const CASES = ["create", "release", "scale up"].flatMap((change) =>
  Object.keys(SETTINGS).map((name) => [change, name]),
);

test.each(CASES)(
  "%s with %s: a bad image is healthy at no moment, and a good one fails at none",
  async (change, name) => {
    for (const tag of ["crash", "exit", "unhealthy", "hang"]) {
      expect(await verdicts(change, SETTINGS[name], tag), tag).not.toContain("healthy");
    }
    const good = await verdicts(change, SETTINGS[name], "good");
    expect(good).not.toContain("failed");
    expect(good.at(-1)).toBe("healthy");
  },
);

test.each(CASES)(
  "%s with %s: tasks that exit fail it, whether or not the breaker counts them",
  async (change, name) => {
    for (const tag of ["crash", "exit"]) expect(await verdicts(change, SETTINGS[name], tag), tag).toContain("failed");
  },
);
