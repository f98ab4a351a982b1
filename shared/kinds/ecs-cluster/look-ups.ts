import { DescribeCapacityProvidersCommand, ECSClient } from "@aws-sdk/client-ecs";
import type { Aws } from "../../aws/clients.ts";
import type { Found, Inputs, ResourceTypes } from "../resource-type.ts";
import { CLUSTER } from "./capacity.ts";
import { describeCluster } from "./describe.ts";
import { ecsTagMap } from "./fields.ts";
import { lookAtClusterCapacity, lookAtClusters, lookAtProviders } from "./live.ts";

const CAPACITY_PROVIDER = "aws:ecs/capacityProvider:CapacityProvider";
export const CLUSTER_CAPACITY = "aws:ecs/clusterCapacityProviders:ClusterCapacityProviders";

async function findCluster({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const cluster = await describeCluster(aws, String(name));
  if (!cluster) return undefined;
  const [busy, deleting] = [cluster.status === "PROVISIONING", cluster.status === "DEPROVISIONING"];
  return { id: String(name), tags: ecsTagMap(cluster.tags), busy, deleting };
}

async function findProvider({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const command = new DescribeCapacityProvidersCommand({ capacityProviders: [String(name)], include: ["TAGS"] });
  const { capacityProviders } = await aws.client(ECSClient).send(command);
  const provider = capacityProviders?.find(({ status }) => status !== "INACTIVE");
  if (!provider?.capacityProviderArn) return undefined;
  const deleting = provider.updateStatus === "DELETE_IN_PROGRESS";
  return { id: provider.capacityProviderArn, tags: ecsTagMap(provider.tags), deleting };
}

async function findClusterCapacity({ clusterName }: Inputs, aws: Aws): Promise<Found | undefined> {
  const cluster = await describeCluster(aws, String(clusterName));
  if (!cluster?.capacityProviders?.length) return undefined;
  return { id: String(clusterName), busy: cluster.attachmentsStatus === "UPDATE_IN_PROGRESS" };
}

export const ECS_CLUSTER_TYPES: ResourceTypes = {
  [CLUSTER]: {
    tags: "map",
    naming: { field: "name", limit: 255, replacedBy: [] },
    find: findCluster,
    look: lookAtClusters,
  },
  [CAPACITY_PROVIDER]: {
    routine: true,
    tags: "map",
    // ECS refuses a provider whose name begins with "aws", "ecs" or "fargate", as a stack's name may.
    naming: { field: "name", limit: 255, prefix: "cp-", replacedBy: ["autoScalingGroupProvider.autoScalingGroupArn"] },
    find: findProvider,
    look: lookAtProviders,
  },
  [CLUSTER_CAPACITY]: { routine: true, find: findClusterCapacity, look: lookAtClusterCapacity },
};
