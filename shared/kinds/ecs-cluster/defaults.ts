import { ECSClient, UpdateClusterCommand } from "@aws-sdk/client-ecs";
import type { Aws } from "../../aws/clients.ts";
import { type DefaultsByType, defaultsOf } from "../defaults.ts";
import type { Inputs } from "../resource-type.ts";
import { CLUSTER } from "./capacity.ts";

/** ECS takes an empty namespace for "none", which the provider does not send. */
function removeNamespace({ name }: Inputs, aws: Aws): Promise<unknown> {
  const command = new UpdateClusterCommand({ cluster: String(name), serviceConnectDefaults: { namespace: "" } });
  return aws.client(ECSClient).send(command);
}

const SCALING = "autoScalingGroupProvider.managedScaling";

export const ECS_CLUSTER_DEFAULTS: DefaultsByType = {
  [CLUSTER]: () => [{ path: "serviceConnectDefaults", undo: removeNamespace }],
  "aws:ecs/capacityProvider:CapacityProvider": () =>
    defaultsOf({
      [`${SCALING}.minimumScalingStepSize`]: 1,
      [`${SCALING}.maximumScalingStepSize`]: 10_000,
    }),
};
