import { LOG_GROUP_ACTIONS, LOG_GROUP_READS } from "../common/log-group-look-ups.ts";
import { ROLE_ACTIONS, ROLE_READS } from "../common/role-look-ups.ts";
import { ECS_TAG_ACTIONS } from "../ecs-cluster/permissions.ts";
import type { KindPermissions } from "../permissions.ts";

export const ecsTaskDefinitionPermissions: KindPermissions = {
  deploy: [...ROLE_ACTIONS, ...LOG_GROUP_ACTIONS, ...ECS_TAG_ACTIONS, "ecs:RegisterTaskDefinition"],
  read: [...ROLE_READS, ...LOG_GROUP_READS, "secretsmanager:DescribeSecret", "ecs:DescribeTaskDefinition"],
  passesRolesTo: ["ecs-tasks.amazonaws.com"],
};
