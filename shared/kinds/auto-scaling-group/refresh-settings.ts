import type { autoscaling } from "@pulumi/aws/types/input.js";
import { snakeCase } from "es-toolkit";
import type { GroupCheck } from "./check.ts";
import type { GroupSpec } from "./schema.ts";
import { isInline, selectsByAttributes, templateUses } from "./templates.ts";

type Preferences = NonNullable<NonNullable<GroupSpec["instanceRefresh"]>["preferences"]>;

const SINGULAR = new Map([
  ["tags", "tag"],
  ["initial_lifecycle_hooks", "initial_lifecycle_hook"],
  ["traffic_sources", "traffic_source"],
  ["vpc_zone_identifiers", "vpc_zone_identifier"],
]);

/** The provider knows a trigger only by its Terraform name. A spec may use either. */
export function triggerName(field: string): string {
  const name = snakeCase(field);
  return SINGULAR.get(name) ?? name;
}

/** With every default spelt out, so that a refresh goes the same way whether the provider or Landfall starts it. */
export function refreshPreferences(
  spec: GroupSpec,
  isCapacity: boolean,
): Preferences & { minHealthyPercentage: number; maxHealthyPercentage: number } {
  const { instanceMaintenancePolicy: policy, instanceRefresh } = spec;
  const bounds = policy && policy.minHealthyPercentage >= 0 && policy.maxHealthyPercentage >= 0 ? policy : undefined;
  const uses = templateUses(spec);
  // Matching looks only at the template and the instance type, so it would make every other trigger a no-op.
  const canMatch =
    uses.length > 0 && uses.every(isInline) && !selectsByAttributes(spec) && !instanceRefresh?.triggers?.length;
  return {
    minHealthyPercentage: bounds?.minHealthyPercentage ?? 90,
    maxHealthyPercentage: bounds?.maxHealthyPercentage ?? 100,
    skipMatching: canMatch,
    // ECS protects every instance that runs a task, and drains it when it is terminated.
    scaleInProtectedInstances: isCapacity ? "Refresh" : "Ignore",
    standbyInstances: "Ignore",
    ...instanceRefresh?.preferences,
  };
}

export function refreshArgs(spec: GroupSpec, preferences: Preferences): autoscaling.GroupInstanceRefresh {
  const { instanceWarmup, checkpointDelay } = preferences;
  return {
    strategy: "Rolling",
    preferences: {
      ...preferences,
      instanceWarmup: instanceWarmup?.toString(),
      checkpointDelay: checkpointDelay?.toString(),
    },
    triggers: spec.instanceRefresh?.triggers?.map(triggerName),
  };
}

export function refreshRequest(preferences: Preferences): GroupCheck["refresh"] {
  return {
    strategy: "Rolling",
    preferences: {
      MinHealthyPercentage: preferences.minHealthyPercentage,
      MaxHealthyPercentage: preferences.maxHealthyPercentage,
      InstanceWarmup: preferences.instanceWarmup,
      CheckpointPercentages: preferences.checkpointPercentages,
      CheckpointDelay: preferences.checkpointDelay,
      SkipMatching: preferences.skipMatching,
      AutoRollback: preferences.autoRollback,
      AlarmSpecification: preferences.alarmSpecification && { Alarms: preferences.alarmSpecification.alarms },
      ScaleInProtectedInstances: preferences.scaleInProtectedInstances,
      StandbyInstances: preferences.standbyInstances,
    },
  };
}
