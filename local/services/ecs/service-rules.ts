import { refuseIf } from "./requests.ts";
import { type Cluster, isFargate, onFargate, type Revision, type Settings, type TaskDefinition } from "./state.ts";

/** Refuses the combinations that CreateService and UpdateService refuse. */
export function checkService(
  cluster: Cluster,
  settings: Settings,
  revision: Revision,
  definition: TaskDefinition | undefined,
): void {
  const { capacityProviderStrategy: strategy, networkConfiguration } = revision;
  const fargate = onFargate(revision);
  refuseIf(
    revision.launchType && strategy,
    "Specifying both a launch type and capacity provider strategy is not supported.",
  );
  for (const { capacityProvider = "" } of strategy ?? []) {
    refuseIf(
      !isFargate(capacityProvider) && !cluster.settings.capacityProviders?.includes(capacityProvider),
      `The capacity provider ${capacityProvider} is not associated with the cluster.`,
    );
  }
  refuseIf(
    settings.schedulingStrategy === "DAEMON" && (fargate || strategy),
    "The daemon scheduling strategy needs the EC2 or EXTERNAL launch type.",
  );
  refuseIf(
    fargate && (settings.placementConstraints?.length || settings.placementStrategy?.length),
    "Placement constraints and strategies are not supported with FARGATE launch type.",
  );
  refuseIf(
    !fargate && revision.platformVersion,
    "The platform version must be null when specifying an EC2 launch type.",
  );
  refuseIf(
    settings.availabilityZoneRebalancing === "ENABLED" && !canRebalance(settings),
    "Availability Zone Rebalancing needs a maximumPercent above 100, and no placement rule that competes with it.",
  );
  refuseIf(
    !fargate && networkConfiguration?.awsvpcConfiguration?.assignPublicIp === "ENABLED",
    "Assign public IP is not supported for this launch type.",
  );
  if (definition) checkDefinition(revision, definition);
  else refuseIf(settings.deploymentController?.type !== "EXTERNAL", "TaskDefinition can not be blank.");
}

export function canRebalance({ deploymentConfiguration, placementStrategy, placementConstraints }: Settings): boolean {
  const [first] = placementStrategy ?? [];
  const zone = "attribute:ecs.availability-zone";
  return (
    (deploymentConfiguration?.maximumPercent ?? 200) > 100 &&
    (!first || (first.type === "spread" && first.field === zone)) &&
    !placementConstraints?.some(({ expression }) => expression?.includes(zone))
  );
}

function checkDefinition(revision: Revision, definition: TaskDefinition): void {
  const { networkConfiguration, loadBalancers = [] } = revision;
  const awsvpc = definition.networkMode === "awsvpc";
  refuseIf(
    awsvpc && !networkConfiguration,
    "Network Configuration must be provided when networkMode 'awsvpc' is specified.",
  );
  refuseIf(
    !awsvpc && networkConfiguration,
    "Network Configuration is not valid for the given networkMode of this task definition.",
  );
  refuseIf(awsvpc && !networkConfiguration?.awsvpcConfiguration?.subnets?.length, "subnets can not be empty.");
  refuseIf(
    onFargate(revision) && !definition.compatibilities?.includes("FARGATE"),
    "Task definition does not support launch_type FARGATE.",
  );
  for (const { containerName, containerPort } of loadBalancers) {
    const container = definition.containerDefinitions.find(({ name }) => name === containerName);
    refuseIf(!container, `The container ${containerName} does not exist in the task definition.`);
    refuseIf(
      !container?.portMappings?.some((mapping) => mapping.containerPort === containerPort),
      `The container ${containerName} did not have a container port ${containerPort} defined.`,
    );
  }
}
