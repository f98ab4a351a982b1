import { workflowFunction } from "../../shared/lambda/task.ts";
import { publish, reportFailure } from "./publish.ts";

export const handler = workflowFunction("publish", { Publish: publish, "Report failure": reportFailure });
