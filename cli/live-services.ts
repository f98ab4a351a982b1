import type { ContainerDefinition, Service } from "@aws-sdk/client-ecs";
import { GetCallerIdentityCommand, STSClient } from "@aws-sdk/client-sts";
import { compact, memoize, uniq } from "es-toolkit";
import type { Aws, connect } from "../shared/aws/clients.ts";
import { isAccessDenied } from "../shared/aws/errors.ts";
import type { ResourceHealth } from "../shared/contract/record.ts";
import { messageOf } from "../shared/errors.ts";
import { describeService } from "../shared/kinds/ecs-cluster/describe.ts";
import { containersOf } from "../shared/kinds/ecs-task-definition/containers.ts";
import { readRecord } from "../shared/store/history.ts";
import type { StackHead } from "../shared/store/stack-head.ts";
import type { Store } from "../shared/store/store.ts";
import { UsageError } from "./exit.ts";
import type { Installation } from "./installation.ts";
import { openStack } from "./stacks.ts";

/** A stack's ECS services, reached with the caller's own credentials, so that these commands give nobody a new right. */

export interface LiveService {
  resource: string;
  service: Service;
  containers: ContainerDefinition[];
}

export interface TargetOptions {
  resource?: string | undefined;
  /** The AWS profile for the stack's account, where that is not Landfall's own. */
  profile?: string | undefined;
}

/** Clients in the stack's account, by default in its region. */
export type InTarget = (region?: string) => Aws;

/** Says which permission a call lacked, since AWS does not always. */
export async function needing<Result>(permission: string, call: Promise<Result>): Promise<Result> {
  try {
    return await call;
  } catch (error) {
    if (!isAccessDenied(error)) throw error;
    throw new Error(`Your own credentials need ${permission} in the stack's account. AWS said: ${messageOf(error)}`);
  }
}

/** A deployment that was refused, or has only begun, lists no resources. */
async function recordedServices({ stack, latest, lastGood }: StackHead, store: Store): Promise<ResourceHealth[]> {
  for (const id of uniq(compact([latest, lastGood?.deploymentId]))) {
    const { resources = [] } = (await readRecord(store, stack, id)) ?? {};
    if (resources.length > 0) return resources.filter(({ kind }) => kind.endsWith("EcsService"));
  }
  return [];
}

async function enterTarget(
  { stack, place }: StackHead,
  profile: string | undefined,
  connectTo: typeof connect,
): Promise<InTarget> {
  const inRegion = memoize((region: string | undefined) => connectTo({ region, profile }));
  const { Account } = await inRegion(place?.region).client(STSClient).send(new GetCallerIdentityCommand());
  if (place && Account !== place.accountId) {
    throw new UsageError(
      `${stack} runs in the account ${place.accountId}, and your credentials are for ${Account}. Name an AWS profile for that account with --profile.`,
    );
  }
  return (region = place?.region) => inRegion(region);
}

export async function openServices(
  stack: string,
  { resource, profile }: TargetOptions,
  installation: Installation,
): Promise<{ services: LiveService[]; inTarget: InTarget }> {
  const head = await openStack(installation, stack);
  const all = await recordedServices(head, installation.store);
  if (all.length === 0) throw new Error(`The stack ${stack} has no ECS service.`);
  const chosen = all.filter(({ name }) => name === (resource ?? name));
  if (chosen.length === 0)
    throw new UsageError(
      `${stack} has no service named ${resource}. It has ${all.map(({ name }) => name).join(", ")}.`,
    );

  const inTarget = await enterTarget(head, profile, installation.connect);
  const open = async ({ name, ecs }: ResourceHealth): Promise<LiveService> => {
    if (!ecs)
      throw new Error(
        `An earlier Landfall deployed ${stack}, and did not record where ${name} runs. Run "landfall redeploy ${stack}" once.`,
      );
    const service = await needing("ecs:DescribeServices", describeService(inTarget(), ecs.cluster, ecs.service));
    if (!service) throw new Error(`ECS no longer has the service ${ecs.service}. Deploy ${stack} to make it again.`);
    const containers = service.taskDefinition
      ? await needing("ecs:DescribeTaskDefinition", containersOf(service.taskDefinition, inTarget()))
      : [];
    return { resource: name, service, containers };
  };
  return { services: await Promise.all(chosen.map(open)), inTarget };
}
