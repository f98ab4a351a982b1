import { ecsServicePermissions } from "../ecs-service/permissions.ts";
import type { KindPermissions } from "../permissions.ts";

export const existingEcsServicePermissions: KindPermissions = {
  deploy: ["ecs:ListTagsForResource"],
  read: ecsServicePermissions.read,
};
