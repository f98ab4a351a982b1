import type * as Api from "@aws-sdk/client-ecs";
import { difference } from "es-toolkit";
import { describeBatch, findCluster, page, refuseIf } from "./requests.ts";
import { addCluster, arnOf, type Cluster, type Ecs, isFargate, liveServices, type Operations } from "./state.ts";
import { countTasks } from "./task-life.ts";

export const clusterOperations: Operations = {
  CreateCluster: (request: Api.CreateClusterRequest, ecs, now) => {
    const { clusterName = "default" } = request;
    refuseIf(
      !/^[\w-]{1,255}$/.test(clusterName),
      "Cluster name must be up to 255 letters, digits, hyphens and underscores.",
    );
    checkProviders(request, ecs);
    const existing = ecs.clusters.get(clusterName);
    return { cluster: viewCluster(existing?.status === "ACTIVE" ? existing : addCluster(ecs, request), ecs, now) };
  },

  UpdateCluster: configure,
  UpdateClusterSettings: configure,

  PutClusterCapacityProviders: (request: Api.PutClusterCapacityProvidersRequest, ecs, now) => {
    const cluster = findCluster(ecs, request.cluster);
    checkProviders(request, ecs);
    const removed = difference(cluster.settings.capacityProviders ?? [], request.capacityProviders ?? []);
    refuseIf(
      removed.some((provider) => !isFargate(provider) && needsProvider(cluster, provider)),
      "The specified capacity provider is in use and cannot be removed.",
      "ResourceInUseException",
    );
    return configure(request, ecs, now);
  },

  DeleteCluster: (request: Api.DeleteClusterRequest, ecs, now) => {
    const cluster = findCluster(ecs, request.cluster);
    refuseIf(
      liveServices(cluster).length > 0,
      "The Cluster cannot be deleted while Services are active.",
      "ClusterContainsServicesException",
    );
    refuseIf(
      cluster.instances.length > 0,
      "The Cluster cannot be deleted while Container Instances are active or draining.",
      "ClusterContainsContainerInstancesException",
    );
    cluster.status = "INACTIVE";
    cluster.settings = {};
    return { cluster: viewCluster(cluster, ecs, now) };
  },

  DescribeClusters: (request: Api.DescribeClustersRequest, ecs, now) =>
    describeBatch(
      {
        field: "clusters",
        limit: 100,
        references: request.clusters?.length ? request.clusters : ["default"],
        find: (name) => ecs.clusters.get(name),
        arn: (name) => arnOf(ecs, `cluster/${name}`),
      },
      (cluster) => viewCluster(cluster, ecs, now, request.include ?? []),
    ),

  ListClusters: (request: Api.ListClustersRequest, ecs) => {
    const arns = [...ecs.clusters.values()].filter(({ status }) => status === "ACTIVE").map(({ arn }) => arn);
    return page("clusterArns", arns, request);
  },
};

export function needsProvider(cluster: Cluster, provider: string): boolean {
  return liveServices(cluster).some(
    ({ primary, settings }) =>
      settings.desiredCount &&
      primary.revision.capacityProviderStrategy?.some((item) => item.capacityProvider === provider),
  );
}

function configure(request: Cluster["settings"] & { cluster: string | undefined }, ecs: Ecs, now: number): object {
  const { cluster: reference, ...changes } = request;
  const cluster = findCluster(ecs, reference);
  refuseIf(cluster.status !== "ACTIVE", "Cluster was not ACTIVE.", "ClientException");
  Object.assign(cluster.settings, changes);
  return { cluster: viewCluster(cluster, ecs, now) };
}

function checkProviders(request: Cluster["settings"], ecs: Ecs): void {
  const { capacityProviders = [], defaultCapacityProviderStrategy = [] } = request;
  for (const name of capacityProviders) {
    refuseIf(ecs.capacityProviders.get(name)?.status !== "ACTIVE", `The capacity provider ${name} was not found.`);
  }
  for (const { capacityProvider = "" } of defaultCapacityProviderStrategy) {
    refuseIf(
      !capacityProviders.includes(capacityProvider),
      `The default strategy names the capacity provider ${capacityProvider}, which is not associated with the cluster.`,
    );
  }
}

function viewCluster(
  cluster: Cluster,
  ecs: Ecs,
  now: number,
  include: Api.ClusterField[] = ["SETTINGS", "CONFIGURATIONS", "TAGS"],
): Api.Cluster {
  const { settings, configuration, serviceConnectDefaults, capacityProviders = [] } = cluster.settings;
  const { defaultCapacityProviderStrategy: strategy = [] } = cluster.settings;
  const services = liveServices(cluster);
  const counts = countTasks(
    services.flatMap(({ tasks }) => tasks),
    now,
  );
  return {
    clusterArn: cluster.arn,
    clusterName: cluster.name,
    status: cluster.status,
    registeredContainerInstancesCount: cluster.instances.length,
    runningTasksCount: counts.runningCount,
    pendingTasksCount: counts.pendingCount,
    activeServicesCount: services.length,
    capacityProviders,
    defaultCapacityProviderStrategy: strategy.map((item) => ({ weight: 0, base: 0, ...item })),
    serviceConnectDefaults: serviceConnectDefaults?.namespace ? serviceConnectDefaults : undefined,
    settings: include.includes("SETTINGS") ? (settings ?? [{ name: "containerInsights", value: "disabled" }]) : [],
    configuration: include.includes("CONFIGURATIONS") ? configuration : undefined,
    tags: include.includes("TAGS") ? ecs.tags.get(cluster.arn) : [],
  };
}
