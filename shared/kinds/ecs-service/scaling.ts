import { Policy } from "@pulumi/aws/appautoscaling/policy.js";
import { Target } from "@pulumi/aws/appautoscaling/target.js";
import type * as pulumi from "@pulumi/pulumi";
import { ecsTagMap } from "../ecs-cluster/fields.ts";
import type { Scope } from "../scope.ts";
import { DIMENSION } from "./look-ups.ts";
import type { ServiceSpec } from "./schema.ts";

const SCALING_PART = "scaling";

export function addScaling({ autoScaling, tags }: ServiceSpec, resourceId: pulumi.Output<string>, scope: Scope): void {
  if (!autoScaling) return;
  const { minCapacity, maxCapacity, targetCpuPercent, targetMemoryPercent } = autoScaling;
  const scaled = { serviceNamespace: "ecs", scalableDimension: DIMENSION };
  const target = scope.add(
    Target,
    { ...scaled, resourceId, minCapacity, maxCapacity, tags: ecsTagMap(tags) },
    { part: SCALING_PART },
  );
  const metrics = [
    ["cpu", "ECSServiceAverageCPUUtilization", targetCpuPercent],
    ["memory", "ECSServiceAverageMemoryUtilization", targetMemoryPercent],
  ] as const;
  for (const [name, predefinedMetricType, targetValue] of metrics) {
    if (targetValue === undefined) continue;
    scope.add(
      Policy,
      {
        ...scaled,
        resourceId: target.resourceId,
        policyType: "TargetTrackingScaling",
        targetTrackingScalingPolicyConfiguration: {
          targetValue,
          predefinedMetricSpecification: { predefinedMetricType },
        },
      },
      { part: `${SCALING_PART}-${name}` },
    );
  }
}
