import { set } from "es-toolkit/compat";
import { LandfallError } from "../../errors.ts";
import { isUnknown, UNKNOWN } from "../../spec/unknown.ts";
import { describeService } from "../ecs-cluster/describe.ts";
import { nameIn } from "../ecs-cluster/fields.ts";
import type { ServiceCheck } from "../ecs-service/check.ts";
import type { Built, Scope } from "../scope.ts";
import { attributesOf } from "./attributes.ts";
import { EXISTING_ATTRIBUTES, type ExistingServiceSpec } from "./schema.ts";

export async function existingEcsServiceResources(
  spec: ExistingServiceSpec,
  scope: Scope,
): Promise<Built<ServiceCheck>> {
  if (isUnknown(spec.cluster) || isUnknown(spec.service)) {
    return { attributes: Object.keys(EXISTING_ATTRIBUTES).reduce((all, name) => set(all, name, UNKNOWN), {}) };
  }
  // A service's ARN names its cluster, so the default must not contradict it.
  const cluster = (spec.cluster === "default" && spec.service.match(/:service\/(.+)\//)?.[1]) || spec.cluster;
  const name = nameIn(spec.service);
  const service = await describeService(scope.aws, cluster, spec.service);
  if (!service) {
    throw new LandfallError(
      "Unresolved",
      `${scope.name} names the service ${name}, which the cluster ${nameIn(cluster)} does not have.`,
    );
  }
  return {
    attributes: attributesOf(service),
    check: spec.waitForSteadyState ? { cluster, service: name, since: scope.startedAt } : "unchecked",
    workload: { ecs: { cluster, service: name } },
  };
}
