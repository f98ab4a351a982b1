import { DescribeSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import type * as pulumi from "@pulumi/pulumi";
import pMap from "p-map";
import { isAccessDenied, unlessMissing } from "../../aws/errors.ts";
import { isUnknown } from "../../spec/unknown.ts";
import { addRole } from "../common/role.ts";
import type { Scope } from "../scope.ts";
import type { LogConfiguration } from "./container-schema.ts";
import { TASK_DEFINITION } from "./defaults.ts";
import type { RoleSpec } from "./definition-schema.ts";
import { executionStatements, secretsOf } from "./execution-policy.ts";
import { roleArnOf, type Task } from "./task.ts";

const ROLE = "aws:iam/role:Role";
const TASK_ROLE = "task-role";

export interface TaskRole {
  arn?: pulumi.Input<string>;
  policies: pulumi.Resource[];
}

interface Request {
  part: string;
  given: RoleSpec;
  needs?: object[];
  description?: string;
}

function roleFor({ part, given, needs = [], description }: Request, task: Task, scope: Scope): TaskRole {
  if (given === null) return { policies: [] };
  if (typeof given === "string") return { arn: roleArnOf(given, scope), policies: [] };
  const role = addRole(scope, {
    part,
    description,
    service: "ecs-tasks.amazonaws.com",
    managedPolicyArns: given?.managedPolicyArns,
    statements: [...needs, ...(given?.statements ?? [])],
    // Tasks of the old revision run, and may be started again, until the new one is healthy.
    overlap: true,
    tags: task.tags,
  });
  return { arn: role.resource.arn, policies: role.policies };
}

/**
 * A pasted definition gets no role unasked, since on EC2 that would hide the instance profile. One that already runs
 * with such a role keeps it, as taking it away restarts the tasks. A role that was asked for has a description.
 */
export function addTaskRole(task: Task, part: string | undefined, scope: Scope): TaskRole {
  const given = task.fields.taskRoleArn || task.fields.taskRole;
  if (!task.fields.containerDefinitions) return roleFor({ part: TASK_ROLE, given }, task, scope);

  const made = scope.prior(ROLE, { part: TASK_ROLE })?.outputs;
  const isUnasked = made && !made.description;
  if (given !== undefined) {
    const description = isUnasked ? undefined : "Made for the field taskRole of a Landfall spec";
    return roleFor({ part: TASK_ROLE, given, description }, task, scope);
  }
  if (!isUnasked || scope.prior(TASK_DEFINITION, { part })?.outputs.taskRoleArn !== made.arn) return { policies: [] };
  scope.note(
    `${scope.name} keeps a task role that its definition does not name: set taskRole to null to drop it, or to {}.`,
  );
  return roleFor({ part: TASK_ROLE, given }, task, scope);
}

/** A name can end as an ARN's random part does, as in `db-secret`. Only Secrets Manager can tell which it is. */
async function mayBePartial(arn: string, { aws, region }: Scope): Promise<boolean> {
  if (isUnknown(arn) || !/-[A-Za-z0-9]{6}$/.test(arn) || arn.split(":")[3] !== region) return true;
  const call = aws.client(SecretsManagerClient).send(new DescribeSecretCommand({ SecretId: arn }));
  try {
    const found = await unlessMissing(call, "ResourceNotFoundException");
    return found !== undefined && found.ARN !== arn;
  } catch (error) {
    if (isAccessDenied(error)) return true;
    throw error;
  }
}

export async function addExecutionRole(task: Task, logs: LogConfiguration[], scope: Scope): Promise<TaskRole> {
  const part = "execution-role";
  const given = task.fields.executionRoleArn || task.fields.executionRole;
  if (given === null || typeof given === "string") return roleFor({ part, given }, task, scope);
  const secrets = secretsOf(task, logs);
  const isPartial = await pMap(secrets, (arn) => mayBePartial(arn, scope), { concurrency: 8 });
  const partial = secrets.filter((_arn, index) => isPartial[index]);
  return roleFor({ part, given, needs: executionStatements(task, logs, partial, scope) }, task, scope);
}
