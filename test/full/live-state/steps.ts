import { DeleteServiceCommand, ECSClient } from "@aws-sdk/client-ecs";
import { planResult } from "../../../shared/contract/plan.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { aws, calls } from "../../support/cloud.ts";
import { until } from "../../support/executions.ts";
import { describeService, service, store } from "../../support/services.ts";
import { unique } from "../../support/stack.ts";

export const ecs = aws.client(ECSClient);

/** A service with no log group and no roles, which keeps these tests quick. */
export function bare(image, fields = {}) {
  const taskDefinition = { cpu: 256, memory: 512, logGroup: null, taskRole: null, executionRole: null };
  return service(image, { taskDefinition: { ...taskDefinition, container: { image } }, ...fields });
}

export async function deleteService(name, cluster = undefined) {
  await ecs.send(new DeleteServiceCommand({ cluster, service: name, force: true }));
  await until(async () => (await describeService(name, cluster)).status === "INACTIVE");
}

/** What a stack has asked AWS to change since then, Landfall's own buckets and bus aside. */
export function writesOf(stack, since) {
  return calls({ stack: stack.name, since })
    .filter(({ service: api }) => !["s3", "sts", "kms", "events", "states", "sns", "lambda"].includes(api))
    .map(({ action }) => action)
    .filter((action) => !/^(Get|List|Describe|BatchGet)/.test(action));
}

/** Deploys a spec that must be refused, and gives its record with what it changed all the same. */
export async function attempt(stack, spec) {
  const since = Date.now();
  return { ...(await stack.deploy(spec)), writes: writesOf(stack, since) };
}

export async function plan(stack, spec) {
  const id = unique("plan");
  await stack.upload(spec, `plans/${stack.name}/${id}.yaml`);
  return until(() => store.read(stateKeys.plan(stack.name, id), planResult));
}
