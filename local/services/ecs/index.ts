import type { CreateCapacityProviderRequest } from "@aws-sdk/client-ecs";
import { AwsError, type Call, jsonReply, type Service } from "../../gateway/exchange.ts";
import { capacityProviderOperations } from "./capacity-providers.ts";
import { clusterOperations } from "./clusters.ts";
import { claimGroup, containerInstanceOperations, surveyInstances } from "./container-instances.ts";
import { oneOffOperations } from "./one-offs.ts";
import { advanceAll } from "./scheduler.ts";
import { serviceDeploymentOperations } from "./service-deployments.ts";
import { serviceOperations } from "./services.ts";
import { type Cluster, type Ecs, ecsAt, liveServices, nameOf, onFargate } from "./state.ts";
import { tagOperations } from "./tags.ts";
import { taskDefinitionOperations } from "./task-definitions.ts";
import { taskOperations } from "./tasks.ts";

const operations = new Map(
  Object.entries({
    ...capacityProviderOperations,
    ...clusterOperations,
    ...containerInstanceOperations,
    ...oneOffOperations,
    ...serviceDeploymentOperations,
    ...serviceOperations,
    ...tagOperations,
    ...taskDefinitionOperations,
    ...taskOperations,
  }),
);

/** All of ECS is played here: moto has no rollouts, and drops many fields of what it does have. */
export const ecs: Service = {
  name: "ecs",
  start(context) {
    const surveys = new Map<Ecs, Promise<void>>();
    // Calls that overlap share one survey, so an older reading never overwrites a newer one.
    const survey = (state: Ecs): Promise<void> => {
      const running =
        surveys.get(state) ??
        surveyInstances(state, context.cloud(state), () => context.now()).finally(() => surveys.delete(state));
      surveys.set(state, running);
      return running;
    };

    return async (call) => {
      const operation = operations.get(call.action);
      if (!operation)
        throw new AwsError("UnsupportedFeatureException", `The local cloud does not play ${call.action}.`);
      const state = ecsAt(context, call);
      if (dependsOnInstances(call, state)) await survey(state);
      const { autoScalingGroupProvider }: Partial<CreateCapacityProviderRequest> = call.params;
      if (call.action === "CreateCapacityProvider" && autoScalingGroupProvider) {
        await claimGroup(autoScalingGroupProvider, context.cloud(call));
      }

      const now = context.now();
      advanceAll(state, now);
      return jsonReply(operation(call.params as never, state, now));
    };
  },
};

/** A survey costs calls to moto, which a cluster of Fargate services is spared. */
function dependsOnInstances({ action, params }: Call<{ cluster?: string; clusters?: string[] }>, state: Ecs): boolean {
  if (action === "DeleteCluster" || action === "RunTask" || action in containerInstanceOperations) return true;
  if (!["DescribeServices", "DescribeClusters", "ListTasks"].includes(action)) return false;
  const hasGroups = ({ settings }: Cluster): boolean =>
    (settings.capacityProviders ?? []).some((name) => !name.startsWith("FARGATE"));
  return (params.clusters ?? [params.cluster])
    .flatMap((reference) => state.clusters.get(nameOf(reference)) ?? [])
    .some(
      (cluster) =>
        (action === "DescribeClusters" && hasGroups(cluster)) ||
        liveServices(cluster).some(({ primary }) => !onFargate(primary.revision)),
    );
}
