import { workflowFunction } from "../common/task.ts";
import { publish, reportFailure } from "./publish.ts";

export const handler = workflowFunction("publish", { Publish: publish, "Report failure": reportFailure });
