import { LOG_GROUP_TYPES } from "../common/log-group-look-ups.ts";
import { ROLE_TYPES } from "../common/role-look-ups.ts";
import type { ResourceTypes } from "../resource-type.ts";
import { lookAtRevisions } from "./live.ts";

export const ECS_TASK_DEFINITION_TYPES: ResourceTypes = {
  ...ROLE_TYPES,
  ...LOG_GROUP_TYPES,
  "aws:ecs/taskDefinition:TaskDefinition": {
    routine: true,
    retained: true,
    tags: "map",
    naming: { field: "family", limit: 255, replacedBy: [] },
    find: "repeat",
    look: lookAtRevisions,
    // Its id is only the family.
    addressOf: ({ outputs }) => outputs?.arn as string | undefined,
  },
};
