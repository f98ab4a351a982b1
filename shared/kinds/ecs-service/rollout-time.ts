import type { LeastTime } from "../../spec/kind-schema.ts";
import type { ServiceSpec } from "./schema.ts";

/** ECS's defaults, in minutes. */
const STEP_BAKE = 6;
const CANARY_BAKE = 10;
const STEP_PERCENT = 10;

/** ECS's API asks for a bake time with `BLUE_GREEN`. */
const BLUE_GREEN_BAKE = 15;

type Configuration = NonNullable<ServiceSpec["deploymentConfiguration"]>;

export function bakeMinutes({ strategy, bakeTimeInMinutes }: Configuration): number | undefined {
  return bakeTimeInMinutes ?? (strategy === "BLUE_GREEN" ? BLUE_GREEN_BAKE : undefined);
}

/** There is no pause after the step that reaches 100 percent. */
function shiftMinutes({ strategy, linearConfiguration: linear, canaryConfiguration: canary }: Configuration): number {
  if (strategy === "CANARY") return canary?.canaryBakeTimeInMinutes ?? CANARY_BAKE;
  if (strategy !== "LINEAR") return 0;
  return (Math.ceil(100 / (linear?.stepPercent ?? STEP_PERCENT)) - 1) * (linear?.stepBakeTimeInMinutes ?? STEP_BAKE);
}

export function leastRolloutTime({ deploymentConfiguration, waitForSteadyState }: ServiceSpec): LeastTime | undefined {
  if (!deploymentConfiguration || !waitForSteadyState) return undefined;
  const [shift, bake] = [shiftMinutes(deploymentConfiguration), bakeMinutes(deploymentConfiguration) ?? 0];
  const waits = [shift > 0 && `shifts traffic for ${shift} min`, bake > 0 && `bakes for ${bake} min`];
  return { seconds: (shift + bake) * 60, because: `ECS ${waits.filter(Boolean).join(" and ")}` };
}
