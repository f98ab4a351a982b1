import { workflowFunction } from "../common/lambda.ts";
import { EngineProcess } from "./engine-process.ts";
import { applyTasks } from "./tasks.ts";

export const handler = workflowFunction("apply", applyTasks(EngineProcess.start));
