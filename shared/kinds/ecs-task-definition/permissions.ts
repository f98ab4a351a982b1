import { LOG_GROUP_ACTIONS } from "../common/log-group-look-ups.ts";
import { ROLE_ACTIONS } from "../common/role-look-ups.ts";
import { ECS_TAG_ACTIONS } from "../ecs-cluster/permissions.ts";
import type { KindPermissions } from "../permissions.ts";

export const ecsTaskDefinitionPermissions: KindPermissions = {
  deploy: [
    ...ROLE_ACTIONS,
    ...LOG_GROUP_ACTIONS,
    ...ECS_TAG_ACTIONS,
    "ecs:DescribeTaskDefinition",
    "ecs:RegisterTaskDefinition",
  ],
  read: [],
  passesRolesTo: ["ecs-tasks.amazonaws.com"],
};
