import * as pulumi from "@pulumi/pulumi";
import type { GroupSpec } from "../auto-scaling-group/schema.ts";
import { providerText } from "../ecs-cluster/capacity.ts";
import { describeCluster } from "../ecs-cluster/describe.ts";
import { nameIn } from "../ecs-cluster/fields.ts";
import type { ClusterSpec } from "../ecs-cluster/schema.ts";
import { sibling } from "../ecs-task-definition/launch.ts";
import type { Launch } from "../ecs-task-definition/task.ts";
import { NotYet } from "../not-yet.ts";
import type { Scope } from "../scope.ts";
import { startingCount, writtenService } from "./launch.ts";
import type { ServiceSpec } from "./schema.ts";

/** An instance joins within a few minutes. If none has by now, the verdicts of the group and the service say why. */
const PATIENCE_MS = 10 * 60_000;

/** Whether the spec gives the service's cluster a group that launches instances without being asked by a task. */
function expectsInstances({ siblings }: Scope): boolean {
  const cluster = sibling<ClusterSpec>(writtenService(siblings).cluster, "EcsCluster", siblings);
  return (cluster?.spec.capacityProviders ?? []).some((entry) => {
    const group = sibling<GroupSpec>(providerText(entry), "AutoScalingGroup", siblings)?.spec;
    return group !== undefined && (group.desiredCapacity ?? group.minSize) > 0;
  });
}

/**
 * Holds a new service back until its cluster has an instance. The circuit breaker counts tasks that cannot be placed,
 * and once it has tripped ECS starts no more of them.
 */
export async function awaitFirstInstance(spec: ServiceSpec, launch: Launch, scope: Scope): Promise<void> {
  const placesTasks = launch.type === "EC2" && spec.schedulingStrategy !== "DAEMON" && startingCount(spec) > 0;
  const isPatient = Date.now() - Date.parse(scope.startedAt) < PATIENCE_MS;
  if (!placesTasks || !isPatient || pulumi.runtime.isDryRun() || !expectsInstances(scope)) return;
  if ((await describeCluster(scope.aws, spec.cluster))?.registeredContainerInstancesCount) return;
  throw new NotYet(`${scope.name} waits for the first instance to join the cluster ${nameIn(spec.cluster)}.`);
}
