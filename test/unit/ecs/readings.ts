import { at, STARTED } from "../fleet/fakes.ts";

export const CLUSTER = "arn:aws:ecs:eu-west-1:111111111111:cluster/default";
export const revision = (number: number) => `arn:aws:ecs:eu-west-1:111111111111:task-definition/web:${number}`;

/** A deployment of two tasks that began `start` seconds after Landfall's did. */
export function deployment(id: number, start: number, fields = {}) {
  const times = { createdAt: at(start), updatedAt: at(start) };
  return {
    id: `ecs-svc/${id}`,
    status: "PRIMARY",
    taskDefinition: revision(id),
    runningCount: 2,
    rolloutState: "COMPLETED",
    ...times,
    ...fields,
  };
}

export const OLD = deployment(7, -3600);
export const NEW = deployment(8, 10);
export const event = (seconds: number, text: string) => ({ createdAt: at(seconds), message: `(service web) ${text}` });
export const failure = (id: number, seconds: number) =>
  event(seconds, `(deployment ecs-svc/${id}) deployment failed: tasks failed to start.`);

/** What ECS says of a rollback from `id` to the old deployment, the newest first. */
export const rollback = (id: number, seconds = 100) => [
  event(seconds + 20, "has reached a steady state."),
  event(seconds + 1, "rolling back to deployment ecs-svc/7."),
  failure(id, seconds),
];

export function service(deployments, fields = {}) {
  return { serviceName: "web", status: "ACTIVE", desiredCount: 2, createdAt: at(-86_400), deployments, ...fields };
}

export const EXISTING = { cluster: CLUSTER, service: "web", since: STARTED };
export const LATER_PASS = { ...EXISTING, taskDefinition: revision(8) };
export const UPDATE = { ...LATER_PASS, replaces: { id: OLD.id, certain: true } };
export const PINNED = { ...UPDATE, deployment: { id: NEW.id, createdAt: NEW.createdAt.toISOString() } };

export const crashed = (id: number, exitCode = 137) => ({
  startedBy: `ecs-svc/${id}`,
  stoppedReason: "Essential container in task exited",
  containers: [
    { name: "sidecar", exitCode: 0 },
    { name: "app", exitCode, reason: "OutOfMemoryError:\nkilled" },
  ],
});
