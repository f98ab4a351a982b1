import type { Siblings } from "../../spec/kind-schema.ts";
import type { ServiceSpec } from "./schema.ts";

/** The service in hand with its references still in place. */
export function writtenService(siblings: Siblings): ServiceSpec {
  return siblings.resources[siblings.self]?.spec as ServiceSpec;
}

export function isRolledOutByEcs({ deploymentController }: ServiceSpec): boolean {
  return deploymentController?.type !== "CODE_DEPLOY" && deploymentController?.type !== "EXTERNAL";
}

/** The count that the spec asks for, which with autoscaling is only where it starts. */
export function startingCount({ desiredCount, autoScaling }: ServiceSpec): number {
  return desiredCount ?? Math.min(Math.max(1, autoScaling?.minCapacity ?? 1), autoScaling?.maxCapacity ?? 1);
}
