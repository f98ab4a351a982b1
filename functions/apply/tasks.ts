import { afterApply, afterRemoval, afterRollBack } from "../../statemachine/engine.ts";
import type { TaskOf } from "../../statemachine/states.ts";
import type { Tasks } from "../common/tasks.ts";
import { preview } from "./preview.ts";
import type { Engine } from "./protocol.ts";
import { engineTask } from "./slice.ts";

export function applyTasks(startEngine: () => Promise<Engine>): Tasks<TaskOf<"apply">> {
  return {
    Apply: engineTask(startEngine, afterApply),
    "Roll back": engineTask(startEngine, afterRollBack),
    "Remove old resources": engineTask(startEngine, afterRemoval),
    Preview: (deployment, services, invocation) => preview(startEngine, deployment, services, invocation),
  };
}
