import type { Attribute, KindSchema } from "../../spec/kind-schema.ts";
import { type TaskDefinitionSpec, taskDefinitionFields } from "./definition-schema.ts";
import { taskExternals, taskProblems } from "./rules.ts";

export const TASK_ATTRIBUTES = {
  logGroupName: { type: "string", description: "The log group that containers use by default, or empty text." },
  taskRoleArn: { type: "string", description: "The task role's ARN, or empty text." },
  executionRoleArn: { type: "string", description: "The execution role's ARN, or empty text." },
} satisfies Record<string, Attribute>;

export const ecsTaskDefinitionSchema: KindSchema<TaskDefinitionSpec> = {
  description:
    "A task definition for services to share, with its log group and roles. What `aws ecs describe-task-definition` " +
    "prints can be pasted as it is. A change registers a new revision, and old ones stay registered.",
  fields: taskDefinitionFields,
  attributes: {
    arn: { type: "string", description: "The current revision's ARN." },
    family: { type: "string", description: "The name that all revisions share." },
    revision: { type: "number", description: "The current revision's number." },
    ...TASK_ATTRIBUTES,
  },
  rules: (spec, siblings) => taskProblems(spec, siblings),
  externals: (spec) => taskExternals(spec),
};
