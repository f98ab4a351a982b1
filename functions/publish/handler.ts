import { workflowFunction } from "../common/lambda.ts";
import { publishTasks } from "./tasks.ts";

export const handler = workflowFunction("publish", publishTasks);
