import {
  ApplicationAutoScalingClient,
  ListTagsForResourceCommand,
  paginateDescribeScalableTargets,
  paginateDescribeScalingPolicies,
} from "@aws-sdk/client-application-auto-scaling";
import type { Service } from "@aws-sdk/client-ecs";
import pMap from "p-map";
import { byParent, inBatches, itemsOf, sighting } from "../common/looks.ts";
import { describeServices } from "../ecs-cluster/describe.ts";
import { ecsTagMap, nameIn } from "../ecs-cluster/fields.ts";
import type { Sighting } from "../resource-type.ts";
import { primaryOf } from "./identity.ts";

const PER_CALL = 50;

const SETTINGS = [
  "availabilityZoneRebalancing",
  "deploymentConfiguration",
  "deploymentController",
  "desiredCount",
  "enableECSManagedTags",
  "enableExecuteCommand",
  "healthCheckGracePeriodSeconds",
  "placementConstraints",
  "placementStrategy",
  "propagateTags",
  "serviceRegistries",
] as const;

/** With another controller than ECS's own, these belong to whoever rolls the service out. */
const ROLLED_OUT = [
  "capacityProviderStrategy",
  "loadBalancers",
  "networkConfiguration",
  "platformVersion",
  "taskDefinition",
] as const;

function sightingOf(live: Service): Sighting {
  const tags = ecsTagMap(live.tags);
  if ((live.deploymentController?.type ?? "ECS") !== "ECS") return sighting(live, SETTINGS, tags);
  const { serviceConnectConfiguration, volumeConfigurations, vpcLatticeConfigurations } = primaryOf(live) ?? {};
  const ofDeployment = { serviceConnectConfiguration, volumeConfigurations, vpcLatticeConfigurations };
  return sighting(live, [...SETTINGS, ...ROLLED_OUT], tags, ofDeployment);
}

/** An address ends in the cluster's name and the service's. */
export const lookAtServices = byParent(
  (address) => address.split("/").at(-2) ?? "",
  async (cluster, addresses, aws) => {
    const services = await describeServices(aws, cluster, addresses.map(nameIn), true);
    return addresses.map((address) => {
      const live = services.find(({ serviceName, status }) => serviceName === nameIn(address) && status === "ACTIVE");
      return [address, live && sightingOf(live)];
    });
  },
);

export const lookAtScalingTargets = inBatches(PER_CALL, async (ResourceIds, aws) => {
  const client = aws.client(ApplicationAutoScalingClient);
  const pages = paginateDescribeScalableTargets({ client }, { ServiceNamespace: "ecs", ResourceIds });
  return pMap(
    await itemsOf(pages, (page) => page.ScalableTargets),
    async (live) => {
      const { Tags = {} } = await client.send(new ListTagsForResourceCommand({ ResourceARN: live.ScalableTargetARN }));
      return [live.ResourceId, sighting(live, ["MinCapacity", "MaxCapacity"], Tags)] as const;
    },
    { concurrency: 2 },
  );
});

export const lookAtScalingPolicies = inBatches(PER_CALL, async (PolicyNames, aws) => {
  const client = aws.client(ApplicationAutoScalingClient);
  const pages = paginateDescribeScalingPolicies({ client }, { ServiceNamespace: "ecs", PolicyNames });
  return (await itemsOf(pages, (page) => page.ScalingPolicies)).map((live) => [
    live.PolicyName,
    sighting(live, ["PolicyType", "TargetTrackingScalingPolicyConfiguration"]),
  ]);
});
