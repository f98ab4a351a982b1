import { type ContainerDefinition, DescribeTaskDefinitionCommand, ECSClient } from "@aws-sdk/client-ecs";
import type { Aws } from "../../aws/clients.ts";
import { nameIn } from "../ecs-cluster/fields.ts";

/** The containers of a registered revision: what they run, and where they log. */

export interface LogPlace {
  group: string;
  region: string | undefined;
  /** How the names of the container's streams begin. With none, each is named after the container's id on its host. */
  streamPrefix: string | undefined;
}

export async function containersOf(taskDefinition: string | undefined, aws: Aws): Promise<ContainerDefinition[]> {
  const reply = await aws.client(ECSClient).send(new DescribeTaskDefinitionCommand({ taskDefinition }));
  return reply.taskDefinition?.containerDefinitions ?? [];
}

export function imagesOf(containers: readonly { name?: string; image?: string }[] = []): Record<string, string> {
  return Object.fromEntries(containers.map(({ name = "", image = "" }) => [name, image]));
}

/** Only the `awslogs` driver says where in CloudWatch Logs a container's output is. */
export function logPlaceOf({ name, logConfiguration }: ContainerDefinition): LogPlace | undefined {
  const options = logConfiguration?.logDriver === "awslogs" ? logConfiguration.options : undefined;
  const { "awslogs-group": group, "awslogs-region": region, "awslogs-stream-prefix": prefix } = options ?? {};
  return group ? { group, region, streamPrefix: prefix && `${prefix}/${name}/` } : undefined;
}

export function logStreamOf({ streamPrefix }: LogPlace, taskArn: string, runtimeId?: string): string | undefined {
  return streamPrefix ? streamPrefix + nameIn(taskArn) : runtimeId;
}
