import {
  type Cluster,
  DescribeClustersCommand,
  DescribeServicesCommand,
  ECSClient,
  paginateListServices,
  type Service,
} from "@aws-sdk/client-ecs";
import { chunk } from "es-toolkit";
import pMap from "p-map";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";

const NO_CLUSTER = "ClusterNotFoundException";
const SERVICES_PER_CALL = 10;

/** A deleted cluster stays visible for a while as INACTIVE, and does not count. */
export async function describeCluster(aws: Aws, cluster: string): Promise<Cluster | undefined> {
  const command = new DescribeClustersCommand({ clusters: [cluster], include: ["TAGS", "ATTACHMENTS"] });
  const { clusters } = await aws.client(ECSClient).send(command);
  return clusters?.find(({ status }) => status !== "INACTIVE");
}

/** Those of the named services that exist, in any status and in no particular order. */
export async function describeServices(aws: Aws, cluster: string, names: string[], tags = false): Promise<Service[]> {
  const describe = async (services: string[]): Promise<Service[]> => {
    const command = new DescribeServicesCommand({ cluster, services, include: tags ? ["TAGS"] : undefined });
    return (await unlessMissing(aws.client(ECSClient).send(command), NO_CLUSTER))?.services ?? [];
  };
  return (await pMap(chunk(names, SERVICES_PER_CALL), describe, { concurrency: 4 })).flat();
}

/** One service with its tags, unless it is missing or INACTIVE. */
export async function describeService(aws: Aws, cluster: string, name: string): Promise<Service | undefined> {
  return (await describeServices(aws, cluster, [name], true)).find(({ status }) => status !== "INACTIVE");
}

export async function providersInUse(aws: Aws, cluster: string): Promise<string[]> {
  const paginator = paginateListServices({ client: aws.client(ECSClient), pageSize: 100 }, { cluster });
  const pages = (await unlessMissing(Array.fromAsync(paginator), NO_CLUSTER)) ?? [];
  const services = await describeServices(
    aws,
    cluster,
    pages.flatMap((page) => page.serviceArns ?? []),
  );
  return services
    .filter(({ status }) => status !== "INACTIVE")
    .flatMap((service) => [service, ...(service.deployments ?? [])])
    .flatMap((user) => user.capacityProviderStrategy ?? [])
    .flatMap((item) => item.capacityProvider ?? []);
}
