import type { Context } from "aws-lambda";
import { deploymentIdOf, executionName, request } from "../../shared/contract/request.ts";
import { newRun, type Run } from "../../statemachine/run.ts";
import type { FunctionName, TaskOf } from "../../statemachine/steps.ts";
import { markOpen } from "./executions.ts";
import { type Handler, lambda } from "./lambda.ts";
import type { Services } from "./services.ts";

export interface TaskEvent<Task> {
  task: Task;
  /** At the start of an execution, only `stack` and `request`. */
  run: Run;
  execution: { Id: string; Name: string; RedriveCount?: number };
}

export type Tasks<Name extends FunctionName> = Record<
  TaskOf<Name>,
  (run: Run, services: Services, context: Context) => Promise<Run>
>;

/** A redrive resumes at whichever task it left off, with a lease that may be gone. So it starts over instead. */
async function begin({ run, execution }: TaskEvent<unknown>, services: Services): Promise<Run> {
  const redrives = execution.RedriveCount ?? 0;
  const holder = { deploymentId: deploymentIdOf(execution.Name, redrives), executionArn: execution.Id, redrives };
  const wanted = request.parse(run.request);
  const openedByTrigger = holder.deploymentId === executionName(wanted);
  if (wanted.purpose === "deploy" && !openedByTrigger) await markOpen(services, holder, wanted);
  return newRun(wanted, holder, services.now());
}

/** The handler of a function that runs tasks of the workflow. */
export function workflowFunction<Name extends FunctionName>(
  name: Name,
  tasks: Tasks<Name>,
): Handler<TaskEvent<TaskOf<Name>>, Run> {
  return lambda(name, async (event: TaskEvent<TaskOf<Name>>, services, { context, annotate }) => {
    const { task, execution } = event;
    const deploymentId = deploymentIdOf(execution.Name, execution.RedriveCount ?? 0);
    annotate({ task, stack: event.run.stack, deploymentId });

    const isUnderWay = event.run.deploymentId === deploymentId;
    const run = isUnderWay ? event.run : await begin(event, services);
    if (!isUnderWay && task !== "Validate") return run;

    const next = await tasks[task]({ ...run, steps: run.steps + 1 }, services, context);
    services.logger.info(next.message);
    return { ...next, error: undefined };
  });
}
