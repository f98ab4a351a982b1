import type * as Api from "@aws-sdk/client-ecs";
import { AwsError } from "../../gateway/exchange.ts";
import { describeBatch, refuseIf } from "./requests.ts";
import { arnOf, type Ecs, nameOf, type Operations } from "./state.ts";

export const capacityProviderOperations: Operations = {
  CreateCapacityProvider: (request: Api.CreateCapacityProviderRequest, ecs) => {
    const { name = "", tags = [], autoScalingGroupProvider: group } = request;
    if (!group) throw new AwsError("ClientException", "The local cloud plays only Auto Scaling group providers.");
    refuseIf(
      !/^(?!aws|ecs|fargate)[\w-]{1,255}$/i.test(name),
      'The capacity provider name is invalid. It cannot be prefixed with "aws", "ecs", or "fargate".',
      "ClientException",
    );
    refuseIf(
      ecs.capacityProviders.get(name)?.status === "ACTIVE",
      "The specified capacity provider already exists.",
      "ClientException",
    );
    refuseIf(
      providerOfGroup(ecs, groupName(group)),
      "The specified Auto Scaling group ARN is already being used by another capacity provider.",
      "ClientException",
    );
    const capacityProviderArn = arnOf(ecs, `capacity-provider/${name}`);
    const provider: Api.CapacityProvider = {
      name,
      capacityProviderArn,
      status: "ACTIVE",
      type: "EC2_AUTOSCALING",
      autoScalingGroupProvider: withDefaults(group),
    };
    ecs.capacityProviders.set(name, provider);
    ecs.tags.set(capacityProviderArn, tags);
    return { capacityProvider: { ...provider, tags } };
  },

  UpdateCapacityProvider: (request: Api.UpdateCapacityProviderRequest, ecs) => {
    const provider = findProvider(ecs, request.name);
    const group = {
      autoScalingGroupArn: "",
      ...provider.autoScalingGroupProvider,
      ...request.autoScalingGroupProvider,
    };
    provider.autoScalingGroupProvider = withDefaults(group);
    provider.updateStatus = "UPDATE_COMPLETE";
    return { capacityProvider: provider };
  },

  DeleteCapacityProvider: (request: Api.DeleteCapacityProviderRequest, ecs) => {
    const provider = findProvider(ecs, request.capacityProvider);
    const user = ecs.clusters
      .values()
      .find(({ settings }) => settings.capacityProviders?.includes(provider.name ?? ""));
    refuseIf(user, `The capacity provider cannot be deleted because it is associated with cluster: ${user?.name}.`);
    provider.status = "INACTIVE";
    provider.updateStatus = "DELETE_COMPLETE";
    return { capacityProvider: provider };
  },

  DescribeCapacityProviders: (request: Api.DescribeCapacityProvidersRequest, ecs) =>
    describeBatch(
      {
        field: "capacityProviders",
        limit: request.capacityProviders ? 100 : Infinity,
        references:
          request.capacityProviders ??
          [...ecs.capacityProviders].filter(([, { status }]) => status === "ACTIVE").map(([name]) => name),
        find: (name) => ecs.capacityProviders.get(name),
        arn: (name) => arnOf(ecs, `capacity-provider/${name}`),
      },
      (provider) => ({
        ...provider,
        tags: request.include?.includes("TAGS") ? ecs.tags.get(provider.capacityProviderArn ?? "") : [],
      }),
    ),
};

export function groupName({ autoScalingGroupArn = "" }: Api.AutoScalingGroupProvider): string {
  return autoScalingGroupArn.replace(/^arn:.*?:autoScalingGroupName\//, "");
}

export function providerOfGroup(ecs: Ecs, name: string | undefined): Api.CapacityProvider | undefined {
  return ecs.capacityProviders
    .values()
    .find(({ status, autoScalingGroupProvider: group }) => status === "ACTIVE" && group && groupName(group) === name);
}

function findProvider(ecs: Ecs, reference = ""): Api.CapacityProvider {
  const provider = ecs.capacityProviders.get(nameOf(reference));
  if (!provider?.autoScalingGroupProvider || provider.status !== "ACTIVE") {
    throw new AwsError("ClientException", "The specified capacity provider does not exist.");
  }
  return provider;
}

function withDefaults(group: Api.AutoScalingGroupProvider): Api.AutoScalingGroupProvider {
  return {
    managedTerminationProtection: "DISABLED",
    managedDraining: "ENABLED",
    ...group,
    managedScaling: {
      status: "DISABLED",
      targetCapacity: 100,
      minimumScalingStepSize: 1,
      maximumScalingStepSize: 10_000,
      instanceWarmupPeriod: 300,
      ...group.managedScaling,
    },
  };
}
