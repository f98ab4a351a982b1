import { ECSClient, UpdateServiceCommand } from "@aws-sdk/client-ecs";
import type { Aws } from "../../aws/clients.ts";
import { describeService } from "../ecs-cluster/describe.ts";
import type { KindHealth } from "../health.ts";
import type { ServiceCheck, ServiceObservation } from "./check.ts";
import { pinned, standingOf } from "./identity.ts";
import { judgeService } from "./judge.ts";
import { observeServices } from "./observe.ts";

/** Pins the deployment at the earliest moment, so that one which someone else starts next is not taken for it. */
async function afterApply({ mend, ...check }: ServiceCheck, aws: Aws): Promise<ServiceCheck> {
  if (!mend && !check.replaces) return check;
  const { cluster, service: name } = check;
  const service = await describeService(aws, cluster, name);
  if (service?.status !== "ACTIVE") return check;

  const desiredCount = mend?.desiredCount === service.desiredCount ? undefined : mend?.desiredCount;
  const hasHooks = mend?.removeHooks && service.deploymentConfiguration?.lifecycleHooks?.length;
  if (desiredCount !== undefined || hasHooks) {
    const deploymentConfiguration = hasHooks ? { ...service.deploymentConfiguration, lifecycleHooks: [] } : undefined;
    await aws
      .client(ECSClient)
      .send(new UpdateServiceCommand({ cluster, service: name, desiredCount, deploymentConfiguration }));
  }
  const standing = standingOf(check, service, true);
  return standing.is === "current" ? pinned(check, standing.deployment) : check;
}

export const ecsServiceHealth: KindHealth<ServiceCheck, ServiceObservation> = {
  afterApply,
  observe: observeServices,
  judge: judgeService,
};
