import { workflowFunction } from "../common/task.ts";
import { acquire } from "./acquire.ts";
import { recover } from "./recover.ts";

export const handler = workflowFunction("lease", { "Acquire lease": acquire, Recover: recover });
