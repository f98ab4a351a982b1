import pluralize from "pluralize";
import type { LeastTime } from "../../spec/kind-schema.ts";
import { secondsIn } from "./duration.ts";
import { refreshPreferences } from "./refresh-settings.ts";
import type { GroupSpec } from "./schema.ts";
import { overridesOf } from "./templates.ts";

const GRACE_SECONDS = 300;
const CHECKPOINT_SECONDS = 3600;

/** The fewest instances that the group can consist of. Sizes in vCPUs or memory do not tell. */
function fewestInstances(spec: GroupSpec): number {
  const capacity = spec.desiredCapacity ?? spec.minSize;
  if ((spec.desiredCapacityType ?? "units") !== "units") return Math.min(capacity, 1);
  return Math.ceil(capacity / Math.max(1, ...overridesOf(spec).map((override) => override.weightedCapacity ?? 1)));
}

/** An instance refresh warms up each batch before it begins the next, and pauses at each checkpoint before the last. */
export function leastRefreshTime(spec: GroupSpec): LeastTime | undefined {
  if (spec.waitForCapacityTimeout !== undefined && secondsIn(spec.waitForCapacityTimeout) === 0) return undefined;
  const preferences = refreshPreferences(spec, false);
  const { minHealthyPercentage, maxHealthyPercentage, checkpointDelay = CHECKPOINT_SECONDS } = preferences;
  const instances = fewestInstances(spec);
  const batch = Math.max(1, Math.floor((instances * (maxHealthyPercentage - minHealthyPercentage)) / 100));
  const batches = Math.ceil(instances / batch);
  const groupWarmup = spec.defaultInstanceWarmup === -1 ? undefined : spec.defaultInstanceWarmup;
  const warmup = preferences.instanceWarmup ?? groupWarmup ?? spec.healthCheckGracePeriod ?? GRACE_SECONDS;
  // In a small group, one instance may pass several checkpoints at once.
  const pauses = Math.max(0, Math.min(preferences.checkpointPercentages?.length ?? 0, instances) - 1);
  const paused = pauses > 0 ? `, and ${pluralize("checkpoint", pauses, true)} of ${checkpointDelay} s` : "";
  return {
    seconds: batches * warmup + pauses * checkpointDelay,
    because: `an instance refresh has ${pluralize("batch", batches, true)} with a warm-up of ${warmup} s${paused}`,
  };
}
