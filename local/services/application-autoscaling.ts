import { randomBytes, randomUUID } from "node:crypto";
import type * as Api from "@aws-sdk/client-application-auto-scaling";
import {
  ApplicationAutoScalingClient,
  DeregisterScalableTargetCommand,
} from "@aws-sdk/client-application-auto-scaling";
import {
  type DeleteServiceRequest,
  DescribeServicesCommand,
  ECSClient,
  UpdateServiceCommand,
} from "@aws-sdk/client-ecs";
import { clamp, omit } from "es-toolkit";
import { unlessMissing } from "../../shared/aws/errors.ts";
import { AwsError, byAction, type Call, jsonReply, type Place, type Service, succeeded } from "../gateway/exchange.ts";
import { nameOf } from "./ecs/state.ts";

interface Target extends Place {
  target: Api.ScalableTarget;
  tags: Record<string, string>;
  policies: Map<string | undefined, object>;
}

type Address = Pick<Api.DeregisterScalableTargetRequest, "ResourceId" | "ScalableDimension">;

/** Played here because moto's version looks for the services in moto's own ECS. No metric ever moves a count. */
export const applicationAutoScaling: Service = {
  name: "application-autoscaling",
  start(context) {
    const targets = new Map<string, Target>();
    const key = ({ account, region, params }: Call<Address>): string =>
      [account, region, params.ResourceId, params.ScalableDimension].join(" ");
    const visible = ({ account, region }: Place): Target[] =>
      [...targets.values()].filter((entry) => entry.account === account && entry.region === region);
    const registered = (call: Call<Address>): Target => {
      const entry = targets.get(key(call));
      if (!entry)
        throw new AwsError("ObjectNotFoundException", `No scalable target found for ${call.params.ResourceId}`);
      return entry;
    };
    const tagged = (call: Call<{ ResourceARN: string | undefined }>): Target => {
      const entry = visible(call).find(({ target }) => target.ScalableTargetARN === call.params.ResourceARN);
      if (!entry) throw new AwsError("ResourceNotFoundException", `No resource found for ${call.params.ResourceARN}`);
      return entry;
    };

    return byAction({
      RegisterScalableTarget: async (call: Call<Api.RegisterScalableTargetRequest>) => {
        const { account, region, params } = call;
        const known = targets.get(key(call));
        const target = { ...(known?.target ?? newTarget(call, context.now())), ...omit(params, ["Tags"]) };
        await enforceRange(target, context.cloud(call).client(ECSClient));
        targets.set(key(call), { account, region, tags: params.Tags ?? {}, policies: new Map(), ...known, target });
        return jsonReply({ ScalableTargetARN: target.ScalableTargetARN });
      },
      DeregisterScalableTarget: (call: Call<Address>) => {
        registered(call);
        targets.delete(key(call));
        return jsonReply({});
      },
      DescribeScalableTargets: (call: Call<Api.DescribeScalableTargetsRequest>) => {
        const { ServiceNamespace, ResourceIds = [] } = call.params;
        const ScalableTargets = visible(call)
          .map(({ target }) => target)
          .filter((target) => target.ServiceNamespace === ServiceNamespace)
          .filter(({ ResourceId = "" }) => ResourceIds.length === 0 || ResourceIds.includes(ResourceId));
        return jsonReply({ ScalableTargets });
      },

      PutScalingPolicy: (call: Call<Api.PutScalingPolicyRequest>) => {
        const { PolicyName, ServiceNamespace, ResourceId } = call.params;
        const { policies } = registered(call);
        const resource = `resource/${ServiceNamespace}/${ResourceId}:policyName/${PolicyName}`;
        const policy = {
          PolicyARN: `arn:aws:autoscaling:${call.region}:${call.account}:scalingPolicy:${randomUUID()}:${resource}`,
          CreationTime: new Date(context.now()),
          Alarms: [],
          ...policies.get(PolicyName),
          ...call.params,
        };
        policies.set(PolicyName, policy);
        return jsonReply({ PolicyARN: policy.PolicyARN, Alarms: policy.Alarms });
      },
      DeleteScalingPolicy: (call: Call<Api.DeleteScalingPolicyRequest>) => {
        const { PolicyName } = call.params;
        if (registered(call).policies.delete(PolicyName)) return jsonReply({});
        throw new AwsError("ObjectNotFoundException", `No scaling policy found with the name ${PolicyName}`);
      },
      DescribeScalingPolicies: (call: Call<Api.DescribeScalingPoliciesRequest>) => {
        const { ServiceNamespace, ResourceId, PolicyNames = [] } = call.params;
        const ScalingPolicies = visible(call)
          .filter(({ target }) => target.ServiceNamespace === ServiceNamespace)
          .filter(({ target }) => !ResourceId || target.ResourceId === ResourceId)
          .flatMap(({ policies }) => [...policies])
          .filter(([name = ""]) => PolicyNames.length === 0 || PolicyNames.includes(name))
          .map(([, policy]) => policy);
        return jsonReply({ ScalingPolicies });
      },

      ListTagsForResource: (call: Call<Api.ListTagsForResourceRequest>) => jsonReply({ Tags: tagged(call).tags }),
      TagResource: (call: Call<Api.TagResourceRequest>) => {
        Object.assign(tagged(call).tags, call.params.Tags);
        return jsonReply({});
      },
      UntagResource: (call: Call<Api.UntagResourceRequest>) => {
        const entry = tagged(call);
        entry.tags = omit(entry.tags, call.params.TagKeys ?? []);
        return jsonReply({});
      },
    });
  },
};

/** A service's scalable target, and so its policies, go when the service is deleted. */
export const scalingCleanUp: Service = {
  name: "ecs",
  start: (context) =>
    byAction({
      DeleteService: async (call: Call<DeleteServiceRequest>, next) => {
        const reply = await next(call);
        if (!succeeded(reply)) return reply;
        const command = new DeregisterScalableTargetCommand({
          ServiceNamespace: "ecs",
          ScalableDimension: "ecs:service:DesiredCount",
          ResourceId: `service/${nameOf(call.params.cluster)}/${nameOf(call.params.service)}`,
        });
        const client = context.cloud(call).client(ApplicationAutoScalingClient);
        await unlessMissing(client.send(command), "ObjectNotFoundException");
        return reply;
      },
    }),
};

function newTarget(
  { account, region, params }: Call<Api.RegisterScalableTargetRequest>,
  now: number,
): Api.ScalableTarget {
  const { ServiceNamespace, ResourceId, ScalableDimension, MinCapacity, MaxCapacity } = params;
  const role =
    "aws-service-role/ecs.application-autoscaling.amazonaws.com/AWSServiceRoleForApplicationAutoScaling_ECSService";
  const id = randomBytes(18).toString("hex");
  return {
    ServiceNamespace,
    ResourceId,
    ScalableDimension,
    MinCapacity,
    MaxCapacity,
    RoleARN: `arn:aws:iam::${account}:role/${role}`,
    CreationTime: new Date(now),
    SuspendedState: {
      DynamicScalingInSuspended: false,
      DynamicScalingOutSuspended: false,
      ScheduledScalingSuspended: false,
    },
    ScalableTargetARN: `arn:aws:application-autoscaling:${region}:${account}:scalable-target/${id}`,
  };
}

/** Registering a target moves a count that is outside its range to the nearer end. */
async function enforceRange(target: Api.ScalableTarget, ecs: ECSClient): Promise<void> {
  const { ResourceId = "", MinCapacity, MaxCapacity } = target;
  if (MinCapacity === undefined || MaxCapacity === undefined || MinCapacity > MaxCapacity) {
    throw new AwsError("ValidationException", "A target needs a minimum capacity, and a maximum that is no less.");
  }
  if (target.ServiceNamespace !== "ecs") return;
  const [, cluster, service = ""] = ResourceId.split("/");
  const reply = await ecs.send(new DescribeServicesCommand({ cluster, services: [service] })).catch(() => undefined);
  const { status, desiredCount: live = 0 } = reply?.services?.[0] ?? {};
  if (status !== "ACTIVE") throw new AwsError("ValidationException", `ECS service doesn't exist: ${ResourceId}`);
  const desiredCount = clamp(live, MinCapacity, MaxCapacity);
  if (desiredCount !== live) await ecs.send(new UpdateServiceCommand({ cluster, service, desiredCount }));
}
