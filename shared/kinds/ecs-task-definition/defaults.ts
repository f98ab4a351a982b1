import type { TaskDefinitionArgs } from "@pulumi/aws/ecs/taskDefinition.js";
import type { Unwrap } from "@pulumi/pulumi";
import type { DefaultsByType } from "../defaults.ts";

export const TASK_DEFINITION = "aws:ecs/taskDefinition:TaskDefinition";

/** A new revision has only what it is sent. But the provider registers none when one of these is all that is dropped. */
export const ECS_TASK_DEFINITION_DEFAULTS: DefaultsByType = {
  [TASK_DEFINITION]: ({ runtimePlatform }: Unwrap<TaskDefinitionArgs>) => [
    { path: "enableFaultInjection", value: false, onlyWhenDropped: true },
    {
      path: "networkMode",
      value: "bridge",
      onlyWhenDropped: true,
      lasts: runtimePlatform?.operatingSystemFamily?.startsWith("WINDOWS")
        ? "Windows's default mode has no name, so it returns only in a revision that changes something else"
        : undefined,
    },
  ],
};
