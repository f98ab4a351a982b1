import { LogGroup } from "@pulumi/aws/cloudwatch/logGroup.js";
import { TaskDefinition, type TaskDefinitionArgs } from "@pulumi/aws/ecs/taskDefinition.js";
import type * as pulumi from "@pulumi/pulumi";
import { stringify } from "safe-stable-stringify";
import { LOG_GROUP } from "../common/log-group-look-ups.ts";
import { addRole, onceMade } from "../common/role.ts";
import type { Built, Scope } from "../scope.ts";
import type { LogConfiguration } from "./container-schema.ts";
import type { RoleSpec, TaskDefinitionSpec } from "./definition-schema.ts";
import { executionStatements } from "./execution-policy.ts";
import { launchOfUsers } from "./launch.ts";
import { containerDefinition, type LogGroupAddress, registration } from "./registration.ts";
import { type Launch, readTask, type Task } from "./task.ts";

const RETENTION_DAYS = 30;

export interface MadeTask {
  resource: TaskDefinition;
  /** Resolves once a task could start: the roles have their policies, and the log group exists. */
  arn: pulumi.Output<string>;
  attributes: Record<"logGroupName" | "taskRoleArn" | "executionRoleArn", pulumi.Input<string>>;
}

/** The group's name is derived and not awaited, so that the roles and the revision are made at the same time. */
function addLogGroup({ fields, tags }: Task, scope: Scope): (LogGroupAddress & { made?: LogGroup }) | undefined {
  const { logGroup = {} } = fields;
  if (logGroup === null) return undefined;
  if (typeof logGroup === "string") {
    const [, region = scope.region, name = logGroup] =
      logGroup.match(/^arn:[^:]+:logs:([^:]+):\d+:log-group:([^:]+)/) ?? [];
    return { name, region };
  }
  const part = "logs";
  const made = scope.add(LogGroup, { retentionInDays: RETENTION_DAYS, ...logGroup, tags }, { part });
  return { name: scope.physicalName(LOG_GROUP, {}, { part }), region: scope.region, made };
}

interface TaskRole {
  arn?: pulumi.Input<string>;
  policies: pulumi.Resource[];
}

function addTaskRole(part: string, given: RoleSpec, needs: object[], task: Task, scope: Scope): TaskRole {
  if (given === null || typeof given === "string") return { arn: given ?? undefined, policies: [] };
  const role = addRole(scope, {
    part,
    service: "ecs-tasks.amazonaws.com",
    managedPolicyArns: given?.managedPolicyArns,
    statements: [...needs, ...(given?.statements ?? [])],
    // Tasks of the old revision run, and may be started again, until the new one is healthy.
    overlap: true,
    tags: task.tags,
  });
  return { arn: role.resource.arn, policies: role.policies };
}

/** `sidecarLogs` is how a container that ECS adds, the Service Connect proxy, logs. */
export function addTask(
  task: Task,
  scope: Scope,
  { part, launch, sidecarLogs }: { part?: string; launch: Launch; sidecarLogs?: LogConfiguration },
): MadeTask {
  const { fields } = task;
  const logGroup = addLogGroup(task, scope);
  const containers = task.containers.map((container) => containerDefinition(container, logGroup, scope));
  const logs = [...containers.map((it) => it.logConfiguration), sidecarLogs].filter((log) => log !== undefined);
  const needs = executionStatements(task, logs, scope);
  const taskRole = addTaskRole("task-role", fields.taskRoleArn || fields.taskRole, [], task, scope);
  const executionRole = addTaskRole(
    "execution-role",
    fields.executionRoleArn || fields.executionRole,
    needs,
    task,
    scope,
  );

  const args = {
    ...registration(task, launch),
    containerDefinitions: stringify(containers),
    taskRoleArn: taskRole.arn,
    executionRoleArn: executionRole.arn,
  };
  // The scope fills in a family that is left out.
  const resource = scope.add(TaskDefinition, args as TaskDefinitionArgs, { part });
  return {
    resource,
    arn: onceMade(resource.arn, [
      ...(logGroup?.made ? [logGroup.made] : []),
      ...taskRole.policies,
      ...executionRole.policies,
    ]),
    attributes: {
      logGroupName: logGroup?.made?.name ?? logGroup?.name ?? "",
      taskRoleArn: taskRole.arn ?? "",
      executionRoleArn: executionRole.arn ?? "",
    },
  };
}

export function ecsTaskDefinitionResources(spec: TaskDefinitionSpec, scope: Scope): Built {
  const { resource, arn, attributes } = addTask(readTask(spec), scope, { launch: launchOfUsers(scope.siblings) });
  return { attributes: { ...attributes, arn, family: resource.family, revision: resource.revision } };
}
