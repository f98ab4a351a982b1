import {
  DescribeServicesCommand,
  DescribeTaskDefinitionCommand,
  ECSClient,
  type Service,
  type TaskDefinition,
} from "@aws-sdk/client-ecs";
import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import { S3Client } from "@aws-sdk/client-s3";
import { putEvent } from "../../shared/aws/put-event.ts";
import { REDEPLOY_REQUESTED } from "../../shared/contract/events.ts";
import { Store } from "../../shared/store/store.ts";
import { aws, cloud } from "./cloud.ts";

export const store = new Store(aws.client(S3Client), cloud.installed.stateBucket);

/** A Fargate service in the default cluster, since the provider sleeps after making a cluster. */
export function service(image: string, fields: object = {}): object {
  return {
    kind: "EcsService",
    launchType: "FARGATE",
    taskDefinition: { cpu: 256, memory: 512, container: { image } },
    ...fields,
  };
}

/** A spec whose outputs give each resource's name. */
export function specOf(resources: Record<string, object>, fields: object = {}): object {
  const outputs = Object.fromEntries(Object.keys(resources).map((name) => [name, `\${${name}.name}`]));
  return { version: 1, resources, outputs, ...fields };
}

export async function describeService(name: unknown, cluster?: string): Promise<Service | undefined> {
  const request = new DescribeServicesCommand({ cluster, services: [String(name)] });
  return (await aws.client(ECSClient).send(request)).services?.[0];
}

export async function taskDefinitionOf(name: unknown, cluster?: string): Promise<TaskDefinition | undefined> {
  const request = new DescribeTaskDefinitionCommand({
    taskDefinition: (await describeService(name, cluster))?.taskDefinition,
  });
  return (await aws.client(ECSClient).send(request)).taskDefinition;
}

/** The image that a service runs, provided that it is steady. */
export async function runningImage(name: unknown, cluster?: string): Promise<string | undefined> {
  const { deployments = [], runningCount, desiredCount } = (await describeService(name, cluster)) ?? {};
  if (deployments.length !== 1 || runningCount !== desiredCount) return undefined;
  return (await taskDefinitionOf(name, cluster))?.containerDefinitions?.[0]?.image;
}

export function requestRedeploy(detail: object): Promise<string> {
  return putEvent(aws.client(EventBridgeClient), cloud.installed.eventBus, REDEPLOY_REQUESTED, detail);
}
