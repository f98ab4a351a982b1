import { workflowFunction } from "../common/lambda.ts";
import { leaseTasks } from "./tasks.ts";

export const handler = workflowFunction("lease", leaseTasks);
