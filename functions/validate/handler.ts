import { workflowFunction } from "../common/lambda.ts";
import { inspector } from "./inspector.ts";
import { validateTasks } from "./tasks.ts";

export const handler = workflowFunction("validate", validateTasks(inspector));
