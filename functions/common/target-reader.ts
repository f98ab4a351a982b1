import type { Aws } from "../../shared/aws/clients.ts";
import { assume, requireTarget } from "../../shared/aws/target.ts";
import type { Clock } from "../../shared/kinds/health.ts";
import { HEALTH } from "../../shared/kinds/registry/health.ts";
import { TYPES } from "../../shared/kinds/registry/resource-types.ts";
import type { Applied } from "../../shared/store/release.ts";
import { type Assessment, assess } from "./assess.ts";
import type { Services } from "./services.ts";

/** One look at what applying a release gave. With `exact`, a setting that has changed since then counts too. */
export type Assess = (
  stack: string,
  result: Applied,
  clock: Clock,
  services: Services,
  exact?: boolean,
) => Promise<Assessment>;

/** The stack's target, with the read role. */
export function readerOf(stack: string, { settings, aws }: Services, region?: string): Aws {
  const target = requireTarget(settings, stack);
  return assume(aws, target.readRoleArn, region ?? target.region);
}

export const assessInTarget: Assess = (stack, { checks, inventory }, clock, services, exact = false) => {
  const owner = { install: services.settings.install, stack };
  return assess(checks, HEALTH, readerOf(stack, services), clock, { inventory, exact, owner, types: TYPES });
};
