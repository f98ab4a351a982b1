import type { Deployment, Service, Task } from "@aws-sdk/client-ecs";
import { countBy, sortBy, sumBy, uniq } from "es-toolkit";
import pluralize from "pluralize";
import { eventsAfter, timeOf } from "./identity.ts";

const MOST_CAUSES = 2;
const LONGEST = 300;
const FATAL_CRASHES = 3;

/** Events that tell of nothing wrong. */
const ROUTINE =
  /steady state|deployment completed|has (started|stopped) \d+|registered \d+|begun draining|^rolling back/i;

/** AWS's words, and a container's, on one line and without a closing stop. */
export function clause(text: string | undefined = ""): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").replace(/^ |[. ]+$/g, "");
  return line.length > LONGEST ? `${line.slice(0, LONGEST)}…` : line;
}

/** It names the family only where that differs from the one `beside` it. */
export function revisionOf(taskDefinition: string | undefined, beside = taskDefinition): string {
  const parts = (arn = ""): string[] => arn.slice(arn.lastIndexOf("/") + 1).split(":");
  const [family, revision] = parts(taskDefinition);
  return parts(beside)[0] === family ? `revision ${revision}` : `${family}:${revision}`;
}

function causeOf({ stoppedReason, stopCode, containers = [] }: Task): string {
  const exited = containers.filter(({ exitCode, reason }) => exitCode !== undefined || reason);
  const faulty = exited.filter(({ exitCode, reason }) => exitCode !== 0 || reason);
  // ECS lists a task's containers in no fixed order.
  const details = sortBy(faulty.length > 0 ? faulty : exited, ["name"]).map(({ name, exitCode, reason }) =>
    [exitCode === undefined ? name : `${name} ended with exit code ${exitCode}`, clause(reason)]
      .filter(Boolean)
      .join(": "),
  );
  const reason = clause(stoppedReason ?? stopCode ?? "no reason given");
  return details.length > 0 ? `${reason} (${details.join(", ")})` : reason;
}

/** Why this deployment's tasks stopped, the most frequent cause first. Tasks that ECS merely scaled in are left out. */
export function stoppedCauses(
  tasks: Task[] | undefined,
  deploymentId: string | undefined,
  revision?: string,
): string[] {
  const own = (tasks ?? [])
    .filter((task) => (deploymentId ? task.startedBy === deploymentId : task.taskDefinitionArn === revision))
    .filter(({ stoppedReason = "" }) => !stoppedReason.startsWith("Scaling activity initiated"));
  return Object.entries(countBy(own, causeOf))
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_CAUSES)
    .map(([cause, count]) => `${pluralize("task", count, true)} stopped: ${cause}`);
}

/** Whether ECS has started more tasks since the deployment began than it has now. Only then can some have stopped. */
export function hasLostTasks(service: Service, { createdAt, runningCount = 0, pendingCount = 0 }: Deployment): boolean {
  const started = ({ message = "" }): number => Number(/has started (\d+) task/.exec(message)?.[1] ?? 0);
  return sumBy(eventsAfter(service, createdAt), started) > runningCount + pendingCount;
}

/** ECS's circuit breaker may not count a task that ran before it exited, and then would replace such tasks for ever. */
export function keepsCrashing(tasks: Task[] | undefined, { id }: Deployment, since: number): boolean {
  const crashes = (tasks ?? [])
    .filter(({ startedBy, stoppedReason = "" }) => startedBy === id && stoppedReason.startsWith("Essential container"))
    .filter(({ stoppingAt }) => !stoppingAt || timeOf(stoppingAt) >= since);
  return Object.values(countBy(crashes, causeOf)).some((count) => count >= FATAL_CRASHES);
}

/** The latest events since `time` that tell of trouble. */
export function troubles(service: Service, time: Date | string | undefined): string[] {
  const messages = eventsAfter(service, time)
    .map(({ message = "" }) => clause(message.replace(/^(\((service|deployment) [^)]*\) )+/, "")))
    .filter((message) => !ROUTINE.test(message));
  const latest = uniq(messages).slice(0, MOST_CAUSES);
  return latest.length > 0 ? [`ECS reports: ${latest.join("; ")}`] : [];
}

/** The deployment has no tasks because no instance would take one. */
export function lacksInstances(service: Service, deployment: Deployment): boolean {
  const unplaced = /no container instances? (met|were found)/i;
  return (
    !deployment.runningCount &&
    eventsAfter(service, deployment.createdAt).some(({ message = "" }) => unplaced.test(message))
  );
}
