import { workflowFunction } from "../../shared/lambda/task.ts";
import { validate } from "./validate.ts";

export const handler = workflowFunction("validate", { Validate: validate });
