import type { Deployment, Service, ServiceDeployment, ServiceEvent } from "@aws-sdk/client-ecs";
import type { ServiceCheck } from "./check.ts";

/** How a reading relates to the ECS deployment that a check follows. */
export type Standing =
  | { is: "current"; deployment: Deployment }
  | { is: "stale" }
  | { is: "abandoned"; id: string | undefined; primary: Deployment }
  | { is: "replaced"; primary: Deployment };

export function timeOf(date: Date | string | undefined): number {
  return date === undefined ? 0 : new Date(date).getTime();
}

export function primaryOf(service: Service | undefined): Deployment | undefined {
  return service?.deployments?.find(({ status }) => status === "PRIMARY");
}

export function eventsAfter(service: Service, time: Date | string | undefined): ServiceEvent[] {
  return (service.events ?? []).filter(({ createdAt }) => timeOf(createdAt) > timeOf(time));
}

/** The deployments that ECS gave up on since the check began. It soon stops listing them, but keeps their events. */
function failuresOf(check: ServiceCheck, service: Service): { id: string | undefined; at: number }[] {
  const reported = eventsAfter(service, check.since)
    .filter(({ message = "" }) => /deployment failed/i.test(message))
    .map(({ message, createdAt }) => ({ id: message?.match(/ecs-svc\/\w+/)?.[0], at: timeOf(createdAt) }));
  const listed = (service.deployments ?? [])
    .filter(({ rolloutState, createdAt }) => rolloutState === "FAILED" && timeOf(createdAt) > timeOf(check.since))
    .map(({ id, createdAt }) => ({ id, at: timeOf(createdAt) }));
  return [...listed, ...reported].filter(({ id }) => id === undefined || id !== check.replaces?.id);
}

function isRollbackTarget(check: ServiceCheck, service: Service, primary: Deployment): boolean {
  return eventsAfter(service, check.since).some(
    ({ message = "" }) => message.match(/rolling back to deployment (ecs-svc\/\w+)/i)?.[1] === primary.id,
  );
}

/** The id of the deployment that a rollout leads to. Its service revision has the same number. */
function targetOf({ targetServiceRevision }: ServiceDeployment): string {
  return `ecs-svc/${targetServiceRevision?.arn?.split("/").at(-1)}`;
}

/** The rollout of this deployment, unless it ended before the check began. */
export function rolloutOf(
  check: ServiceCheck,
  { id }: Deployment,
  rollout: ServiceDeployment | undefined,
): ServiceDeployment | undefined {
  const isPast = rollout?.finishedAt && timeOf(rollout.createdAt) <= timeOf(check.since);
  return rollout && targetOf(rollout) === id && !isPast ? rollout : undefined;
}

/** The deployment that ECS says it has rolled back from, if that is this check's. A rollback is no rollout of its own. */
function rolledBackFrom(check: ServiceCheck, rollout: ServiceDeployment | undefined): string | undefined {
  if (!rollout?.status?.startsWith("ROLLBACK") || timeOf(rollout.createdAt) <= timeOf(check.since)) return undefined;
  const id = targetOf(rollout);
  const { deployment: pin } = check;
  const isAnothers = pin && pin.id !== id && timeOf(rollout.createdAt) > timeOf(pin.createdAt);
  return isAnothers || id === check.replaces?.id ? undefined : id;
}

function standingOfPinned(check: ServiceCheck, service: Service, primary: Deployment): Standing {
  const { id, createdAt } = check.deployment ?? {};
  if (primary.id === id) return { is: "current", deployment: primary };
  if (failuresOf(check, service).some((failure) => failure.id === id)) return { is: "abandoned", id, primary };
  if (timeOf(primary.createdAt) > timeOf(createdAt)) return { is: "replaced", primary };
  // An older deployment leads. That is a rollback if the reading knows of anything since ours began.
  const isRecent =
    service.deployments?.some((each) => each.id === id || timeOf(each.updatedAt) > timeOf(createdAt)) ||
    eventsAfter(service, createdAt).length > 0;
  return isRecent ? { is: "abandoned", id, primary } : { is: "stale" };
}

/**
 * `patient` says that a reading may still be from before an update which need not have started a deployment. The status
 * of `rollout` tells of a rollback first. The events do where ECS names no rollout, or a later one.
 */
export function standingOf(
  check: ServiceCheck,
  service: Service,
  patient: boolean,
  rollout?: ServiceDeployment,
): Standing {
  const primary = primaryOf(service);
  if (!primary) return { is: "stale" };
  if (check.taskDefinition === undefined) return { is: "current", deployment: primary };
  const abandoned = rolledBackFrom(check, rollout);
  if (abandoned && abandoned !== primary.id) return { is: "abandoned", id: abandoned, primary };
  if (check.deployment) return standingOfPinned(check, service, primary);

  // A later pass cannot name what the first replaced. There, a failure from before the leader began is another's.
  const returned = isRollbackTarget(check, service, primary);
  const failure = failuresOf(check, service).find(
    ({ id, at }) => id !== primary.id && (check.replaces || returned || at >= timeOf(primary.createdAt)),
  );
  if (failure) return { is: "abandoned", id: failure.id, primary };

  if (primary.id === check.replaces?.id) {
    if (returned) return { is: "abandoned", id: undefined, primary };
    if (check.replaces?.certain || patient) return { is: "stale" };
  }
  if (primary.taskDefinition === check.taskDefinition) return { is: "current", deployment: primary };
  const mayLag = timeOf(primary.createdAt) <= timeOf(check.since) && (check.replaces?.certain || patient);
  return mayLag ? { is: "stale" } : { is: "replaced", primary };
}

/** The check, made to follow this deployment from now on. */
export function pinned(check: ServiceCheck, { id, createdAt }: Deployment): ServiceCheck {
  if (check.deployment || check.taskDefinition === undefined || !id) return check;
  return { ...check, deployment: { id, createdAt: new Date(timeOf(createdAt)).toISOString() } };
}

/** Tasks of other deployments, which still take traffic or soon will. */
export function olderTasks(service: Service, deployment: Deployment): number {
  return (service.deployments ?? [])
    .filter(({ id }) => id !== deployment.id)
    .reduce((sum, { runningCount = 0, pendingCount = 0 }) => sum + runningCount + pendingCount, 0);
}

/**
 * A rollout stays COMPLETED for tasks that start later, such as a daemon's or those of a scale-out, and a task that
 * crashes counts as running for some seconds. ECS reports a steady state only once they have stayed up.
 */
function awaitsSteadyState({ events = [] }: Service): boolean {
  const latest = events.find(({ message = "" }) => /has started \d+ tasks?|reached a steady state/.test(message));
  return latest?.message?.includes("has started") ?? false;
}

/** ECS has nothing left to do. Behind a Classic Load Balancer it reports no rollout state. */
export function isSettled(service: Service, deployment: Deployment): boolean {
  return (
    (deployment.rolloutState ?? "COMPLETED") === "COMPLETED" &&
    (deployment.runningCount ?? 0) === (service.desiredCount ?? 0) &&
    olderTasks(service, deployment) === 0 &&
    !awaitsSteadyState(service)
  );
}
