import type { Service } from "@aws-sdk/client-ecs";
import { omitBy } from "es-toolkit";
import { ecsTagMap } from "../ecs-cluster/fields.ts";
import { primaryOf } from "../ecs-service/identity.ts";
import type { EXISTING_ATTRIBUTES } from "./schema.ts";

type Attributes = Record<Exclude<keyof typeof EXISTING_ATTRIBUTES, `${string}.${string}`>, unknown>;

/** Shaped so that they can stand for the matching fields of an `EcsService`. What does not apply is empty. */
export function attributesOf(service: Service): Attributes {
  const taskSet = service.taskSets?.find(({ status }) => status === "PRIMARY");
  const network = (service.networkConfiguration ?? taskSet?.networkConfiguration)?.awsvpcConfiguration;
  return {
    name: service.serviceName,
    serviceArn: service.serviceArn,
    clusterArn: service.clusterArn,
    taskDefinition: service.taskDefinition ?? taskSet?.taskDefinition ?? "",
    desiredCount: service.desiredCount ?? 0,
    schedulingStrategy: service.schedulingStrategy ?? "REPLICA",
    launchType: service.launchType ?? "",
    capacityProviderStrategy: service.capacityProviderStrategy ?? [],
    platformVersion: service.platformVersion ?? "",
    networkConfiguration: {
      subnets: network?.subnets ?? [],
      securityGroups: network?.securityGroups ?? [],
      assignPublicIp: network?.assignPublicIp === "ENABLED",
    },
    loadBalancers: (service.loadBalancers ?? []).map(({ loadBalancerName: elbName, ...rest }) =>
      elbName ? { ...rest, elbName } : rest,
    ),
    serviceRegistries: service.serviceRegistries ?? [],
    vpcLatticeConfigurations: primaryOf(service)?.vpcLatticeConfigurations ?? [],
    deploymentConfiguration: { minimumHealthyPercent: 100, maximumPercent: 200, ...service.deploymentConfiguration },
    deploymentController: service.deploymentController ?? { type: "ECS" },
    placementConstraints: service.placementConstraints ?? [],
    orderedPlacementStrategies: service.placementStrategy ?? [],
    availabilityZoneRebalancing: service.availabilityZoneRebalancing ?? "DISABLED",
    healthCheckGracePeriodSeconds: service.healthCheckGracePeriodSeconds ?? 0,
    enableEcsManagedTags: service.enableECSManagedTags ?? false,
    propagateTags: service.propagateTags ?? "NONE",
    enableExecuteCommand: service.enableExecuteCommand ?? false,
    tags: omitBy(ecsTagMap(service.tags), (_, key) => /^(aws|landfall):/i.test(key)),
  };
}
