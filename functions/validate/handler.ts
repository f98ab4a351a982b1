import { workflowFunction } from "../common/task.ts";
import { validate } from "./validate.ts";

export const handler = workflowFunction("validate", { Validate: validate });
