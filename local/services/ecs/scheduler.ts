import { randomUUID } from "node:crypto";
import { clamp, partition, sortBy } from "es-toolkit";
import {
  type Deployment,
  deploymentId,
  type Ecs,
  type Instance,
  nameOf,
  onFargate,
  type Service,
  type Task,
} from "./state.ts";
import { isWanted, launchTask, stopTask, TICK, tasksOf } from "./task-life.ts";

const KEPT_EVENTS = 100;
const KEPT_STOPPED_TASKS = 100;
const LONGEST_BACKOFF = 30_000;

/** Plays a service up to `now`. Nothing runs between calls, and how often it is called changes nothing. */
export function advance(service: Service, now: number): void {
  while (service.wakeAt <= now) {
    const at = service.wakeAt;
    if (service.status === "ACTIVE") schedule(service, at);
    else drain(service, at);
    service.wakeAt = service.tasks
      .flatMap((task) => [task.readyAt, task.failsAt, task.stoppedAt])
      .concat(service.primary.launchAt)
      .reduce((next, moment) => (moment > at ? Math.min(next, moment) : next), Infinity);
  }
}

export function advanceAll({ clusters }: Ecs, now: number): void {
  for (const { services, oneOffs } of clusters.values()) {
    for (const service of services.values()) advance(service, now);
    for (const task of oneOffs.filter(isWanted))
      if (task.stop && task.failsAt <= now) stopTask(task, task.stop, task.failsAt);
  }
}

/** Tells the scheduler that something changed. */
export function wake(service: Service, now: number): void {
  service.wakeAt = Math.min(service.wakeAt, now + TICK);
}

export function desiredCount(service: Service): number {
  if (service.status !== "ACTIVE") return 0;
  return isDaemon(service) ? service.cluster.instances.length : (service.settings.desiredCount ?? 0);
}

export function failureThreshold(service: Service): number {
  return clamp(Math.ceil(desiredCount(service) / 2), 3, 200);
}

function isDaemon({ settings }: Service): boolean {
  return settings.schedulingStrategy === "DAEMON";
}

function drain(service: Service, at: number): void {
  scaleIn(service, service.tasks.filter(isWanted), at);
  if (service.tasks.every((task) => task.stoppedAt <= at)) service.status = "INACTIVE";
}

function schedule(service: Service, at: number): void {
  if (service.settings.deploymentController?.type === "EXTERNAL") return;
  reap(service, at);
  breakCircuit(service, at);
  const { primary } = service;
  if (at < primary.launchAt && primary.failedTasks === 0) return;
  primary.desiredCount = desiredCount(service);
  stopSurplus(service, at);
  if (primary.rolloutState === "FAILED" || at < primary.launchAt) return;
  replaceTasks(service, at);
  settle(service, at);
}

/** Stops the tasks that have failed or lost their instance. */
function reap(service: Service, at: number): void {
  for (const task of service.tasks.filter(isWanted)) {
    const { deployment, instance, stop } = task;
    if (instance && !service.cluster.instances.includes(instance)) {
      const stoppedReason = `Host EC2 (instance ${instance.ec2InstanceId}) terminated.`;
      stopTask(task, { stopCode: "TerminationNotice", stoppedReason }, at);
    } else if (stop && task.failsAt <= at) {
      stopTask(task, stop, at);
      if (!stop.culprit) report(service, `(task ${nameOf(task.arn)}) is unhealthy: ${stop.stoppedReason}.`, at);
      if (stop.uncounted) continue;
      // ECS launches ever more slowly for a deployment that keeps failing.
      const excess = Math.max(0, ++deployment.failedTasks - failureThreshold(service));
      deployment.launchAt = at + Math.min(TICK * 2 ** excess, LONGEST_BACKOFF);
    }
  }
  const forgotten = new Set(service.tasks.filter((task) => task.stoppedAt < at).slice(0, -KEPT_STOPPED_TASKS));
  service.tasks = service.tasks.filter((task) => !forgotten.has(task));
}

function breakCircuit(service: Service, at: number): void {
  const { primary: failed } = service;
  const breaker = service.settings.deploymentConfiguration?.deploymentCircuitBreaker;
  if (!breaker?.enable || failed.rolloutState !== "IN_PROGRESS") return;
  if (failed.failedTasks < failureThreshold(service)) return;

  const reason = "ECS deployment circuit breaker: tasks failed to start.";
  Object.assign(failed, { rolloutState: "FAILED", rolloutStateReason: reason, updatedAt: at });
  report(service, `(deployment ${deploymentId(failed)}) deployment failed: tasks failed to start.`, at);
  const good = service.deployments.find(({ rolloutState }) => rolloutState === "COMPLETED");
  if (!breaker.rollback || !good) {
    closeHistory(service, breaker.rollback ? "ROLLBACK_FAILED" : "STOPPED", at, reason);
    return;
  }

  // The earlier deployment comes back under its own id, so the service ends up looking as it did before.
  const serviceRevisionArn = revisionArn(service, good);
  failed.history = {
    status: "ROLLBACK_IN_PROGRESS",
    rollback: { reason, startedAt: new Date(at), serviceRevisionArn },
  };
  failed.status = "ACTIVE";
  service.primary = Object.assign(good, {
    status: "PRIMARY",
    rolloutState: "IN_PROGRESS",
    rolloutStateReason: `ECS deployment circuit breaker: rolling back to deploymentId ${deploymentId(good)}.`,
    failedTasks: 0,
    updatedAt: at,
    launchAt: at + 5 * TICK,
  } satisfies Partial<Deployment>);
  report(service, `rolling back to deployment ${deploymentId(good)}.`, at);
}

export function revisionArn({ arn }: Service, { number }: Deployment): string {
  return `${arn.replace(":service/", ":service-revision/")}/${number}`;
}

/** Ends the service deployment that is under way, if one is. */
export function closeHistory(
  { deployments }: Service,
  status: "SUCCESSFUL" | "STOPPED" | "ROLLBACK_FAILED",
  at: number,
  statusReason?: string,
): void {
  const open = deployments.find(({ history }) => !history.finishedAt)?.history;
  if (!open) return;
  open.status = open.rollback && status === "SUCCESSFUL" ? "ROLLBACK_SUCCESSFUL" : status;
  open.statusReason = statusReason ?? open.rollback?.reason;
  open.finishedAt = new Date(at);
}

/** The wanted tasks of the primary deployment, and those of the others. */
function generations({ tasks, primary }: Service): [Task[], Task[]] {
  return partition(tasks.filter(isWanted), (task) => task.deployment === primary);
}

function stopSurplus(service: Service, at: number): void {
  const [current, older] = generations(service);
  const { desiredCount } = service.primary;
  const [serving, starting] = partition(older, (task) => task.readyAt <= at);
  const stillNeeded = Math.max(0, desiredCount - current.filter((task) => task.readyAt <= at).length);
  scaleIn(service, [...current.slice(desiredCount), ...starting, ...serving.slice(stillNeeded)], at);
}

/** Starts new tasks as far as the maximum percent allows, and makes room as far as the minimum does. */
function replaceTasks(service: Service, at: number): void {
  const [current, older] = generations(service);
  const { desiredCount } = service.primary;
  const missing = desiredCount - current.length;
  if (missing <= 0) return;

  const { maximumPercent = 200, minimumHealthyPercent = 100 } = service.settings.deploymentConfiguration ?? {};
  const room = Math.floor((desiredCount * maximumPercent) / 100) - current.length - older.length;
  if (room > 0) {
    launch(service, Math.min(missing, room), at);
  } else if (current.every((task) => task.readyAt <= at)) {
    const spare = current.length + older.length - Math.ceil((desiredCount * minimumHealthyPercent) / 100);
    if (spare > 0) scaleIn(service, older.slice(0, spare), at);
    else report(service, "was unable to stop or start tasks because of the service deployment configuration.", at);
  }
}

function launch(service: Service, count: number, at: number): void {
  const hosts = onFargate(service.primary.revision) ? [undefined] : freeInstances(service);
  if (hosts.length === 0) {
    const reason = "Reason: No Container Instances were found in your cluster.";
    report(
      service,
      `was unable to place a task because no container instance met all of its requirements. ${reason}`,
      at,
    );
    return;
  }
  const tasks = Array.from({ length: count }, (_, index) => launchTask(service, hosts[index % hosts.length], at));
  service.tasks.push(...tasks);
  report(service, `has started ${listTasks(tasks, "tasks")}`, at);
}

/** The emptiest first. An instance has room for any number of tasks. */
function freeInstances({ cluster, primary, tasks }: Service): Instance[] {
  const providers = primary.revision.capacityProviderStrategy?.map((item) => item.capacityProvider);
  const hosted = Map.groupBy(tasks.filter(isWanted), (task) => task.instance);
  const eligible = cluster.instances.filter((instance) => providers?.includes(instance.capacityProvider) ?? true);
  return sortBy(eligible, [(instance): number => hosted.get(instance)?.length ?? 0]);
}

function scaleIn(service: Service, tasks: Task[], at: number): void {
  if (tasks.length === 0) return;
  const stoppedReason = `Scaling activity initiated by (deployment ${deploymentId(service.primary)})`;
  for (const task of tasks) stopTask(task, { stopCode: "ServiceSchedulerInitiated", stoppedReason }, at);
  report(service, `has stopped ${listTasks(tasks, "running tasks")}`, at);
}

/** Drops the deployments that have no task left, and completes the primary one once it stands alone. */
function settle(service: Service, at: number): void {
  const { primary } = service;
  for (const deployment of service.deployments.filter(({ status }) => status === "ACTIVE")) {
    const tasks = tasksOf(service, deployment).filter((task) => task.stoppedAt > at);
    deployment.desiredCount = tasks.filter(isWanted).length;
    if (tasks.length === 0) deployment.status = "INACTIVE";
  }
  const [current] = generations(service);
  if (current.filter((task) => task.readyAt <= at).length !== primary.desiredCount) return;
  if (service.deployments.some(({ status }) => status === "ACTIVE")) return;

  if (primary.rolloutState === "IN_PROGRESS") {
    const rolloutStateReason = `ECS deployment ${deploymentId(primary)} completed.`;
    Object.assign(primary, { rolloutState: "COMPLETED", rolloutStateReason, failedTasks: 0, updatedAt: at });
    closeHistory(service, "SUCCESSFUL", at);
    report(service, `(deployment ${deploymentId(primary)}) deployment completed.`, at);
  }
  report(service, "has reached a steady state.", at);
}

function listTasks(tasks: Task[], noun: string): string {
  return `${tasks.length} ${noun}: ${tasks.map(({ arn }) => `(task ${nameOf(arn)})`).join(" ")}.`;
}

function report(service: Service, text: string, at: number): void {
  const message = `(service ${service.name}) ${text}`;
  if (service.events[0]?.message === message) return;
  service.events = [{ id: randomUUID(), createdAt: new Date(at), message }, ...service.events].slice(0, KEPT_EVENTS);
}
