import { ECSClient, UpdateServiceCommand } from "@aws-sdk/client-ecs";
import type { Aws } from "../../aws/clients.ts";
import { type Default, type DefaultsByType, defaultsOf } from "../defaults.ts";
import type { Inputs } from "../resource-type.ts";
import { SERVICE } from "./look-ups.ts";
import type { Settings } from "./settings.ts";

const ZONE = "attribute:ecs.availability-zone";

/** ECS turns zone rebalancing on for a new service that can have it, and afterwards never changes it. */
function rebalancingOf(service: Settings): string | undefined {
  const [first] = service.orderedPlacementStrategies ?? [];
  const cannot =
    service.schedulingStrategy === "DAEMON" ||
    (service.deploymentMaximumPercent ?? 200) <= 100 ||
    service.loadBalancers?.some(({ elbName }) => elbName) ||
    service.placementConstraints?.some(({ expression }) => expression?.includes(ZONE)) ||
    (first && !(first.type === "spread" && first.field === ZONE));
  if (cannot) return "DISABLED";
  // AWS does not document the default for these.
  return service.launchType === "EXTERNAL" || service.deploymentController?.type !== "ECS" ? undefined : "ENABLED";
}

const STEPS: Record<string, Inputs> = {
  LINEAR: { "linearConfiguration.stepPercent": 10, "linearConfiguration.stepBakeTimeInMinutes": "6" },
  CANARY: { "canaryConfiguration.canaryPercent": 5, "canaryConfiguration.canaryBakeTimeInMinutes": "10" },
};

function rolloutDefaults({ deploymentConfiguration: { strategy = "ROLLING" } = {} }: Settings): Default[] {
  return [
    ...defaultsOf({ strategy, ...STEPS[strategy] }),
    // AWS does not document the default for linear and canary rollouts, so one that ECS chose stays.
    { path: "bakeTimeInMinutes", value: "0", onlyWhenDropped: strategy !== "ROLLING" },
  ].map((each) => ({ ...each, path: `deploymentConfiguration.${each.path}` }));
}

/** A change to any of these restarts the tasks. */
function connectDefaults({ serviceConnectConfiguration: connect }: Settings): Default[] {
  if (!connect) return [];
  const lasts = "the provider cannot unset it, so give it a value, or remove serviceConnectConfiguration once";
  const defaults: Default[] = [
    { path: "namespace", lasts },
    ...(connect.logConfiguration ? [{ path: "logConfiguration.options", lasts }] : []),
    ...(connect.accessLogConfiguration
      ? [{ path: "accessLogConfiguration.includeQueryParameters", value: "DISABLED" }]
      : []),
    ...(connect.services ?? []).flatMap(({ portName, clientAlias }, index) => [
      { path: `services.${index}.discoveryName`, value: portName },
      ...(clientAlias?.length ? [{ path: `services.${index}.clientAlias.0.dnsName`, lasts }] : []),
    ]),
  ];
  return defaults.map((each) => ({ ...each, path: `serviceConnectConfiguration.${each.path}`, onlyWhenDropped: true }));
}

/** ECS removes a volume only for an empty list, which the provider never sends, and together with the new revision. */
function removeVolume({ cluster, name, taskDefinition }: Inputs, aws: Aws): Promise<unknown> {
  const request = { cluster: String(cluster), service: String(name), taskDefinition: String(taskDefinition) };
  return aws.client(ECSClient).send(new UpdateServiceCommand({ ...request, volumeConfigurations: [] }));
}

export function serviceDefaults(service: Settings): Default[] {
  const availabilityZoneRebalancing = rebalancingOf(service);
  return [
    ...(availabilityZoneRebalancing ? defaultsOf({ availabilityZoneRebalancing }) : []),
    ...(service.deploymentController?.type === "ECS"
      ? [...rolloutDefaults(service), { path: "volumeConfiguration.managedEbsVolume", undo: removeVolume }]
      : []),
    ...connectDefaults(service),
  ];
}

export const ECS_SERVICE_DEFAULTS: DefaultsByType = { [SERVICE]: serviceDefaults };
