import { CloudWatchLogsClient, CreateLogStreamCommand, PutLogEventsCommand } from "@aws-sdk/client-cloudwatch-logs";
import type { ContainerDefinition } from "@aws-sdk/client-ecs";
import { unlessMissing } from "../../../shared/aws/errors.ts";
import type { Call, Context, Service } from "../../gateway/exchange.ts";
import { commandOf } from "./one-offs.ts";
import { advanceAll } from "./scheduler.ts";
import { type AnyTask, ecsAt, nameOf, type OneOff, tasksIn } from "./state.ts";

const READS = ["DescribeLogStreams", "FilterLogEvents", "GetLogEvents"];

/** All that a container has written by `now`. */
function linesOf(
  task: AnyTask | OneOff,
  container: ContainerDefinition,
  now: number,
): { timestamp: number; message: string }[] {
  const { runningAt, stoppingAt, stop } = task;
  const command = commandOf("request" in task ? task.request : { taskDefinition: "" }, container);
  const exitCode = stop?.culprit === container.name ? (stop?.exitCode ?? 1) : 0;
  const lines: [number, string][] = [
    [runningAt, `Starting ${container.image}`],
    [runningAt, command ? `Running ${command}` : "Waiting for requests"],
    [stoppingAt, exitCode === 0 ? "Shutting down" : `Fatal: the played process exits with status ${exitCode}`],
  ];
  return lines
    .filter(([at]) => runningAt <= at && at <= now)
    .map(([at, message]) => ({ timestamp: Math.round(at), message }));
}

/** Does what the awslogs driver would have done for this log group. `written` counts each stream's lines. */
async function catchUp(call: Call, context: Context, written: Map<string, number>): Promise<void> {
  const logGroupName = String(call.params.logGroupName ?? call.params.logGroupIdentifier);
  const [ecs, now] = [ecsAt(context, call), context.now()];
  const client = context.moto(call).client(CloudWatchLogsClient);
  advanceAll(ecs, now);
  for (const task of [...ecs.clusters.values()].flatMap(tasksIn)) {
    for (const container of task.deployment.definition?.containerDefinitions ?? []) {
      const { logDriver, options = {} } = container.logConfiguration ?? {};
      const prefix = options["awslogs-stream-prefix"];
      if (logDriver !== "awslogs" || options["awslogs-group"] !== logGroupName || !prefix) continue;
      const stream = { logGroupName, logStreamName: `${prefix}/${container.name}/${nameOf(task.arn)}` };
      const done = written.get(stream.logStreamName) ?? 0;
      const logEvents = linesOf(task, container, now).slice(done);
      if (logEvents.length === 0) continue;
      written.set(stream.logStreamName, done + logEvents.length);
      if (done === 0) await client.send(new CreateLogStreamCommand(stream));
      await client.send(new PutLogEventsCommand({ ...stream, logEvents }));
    }
  }
}

/** Containers' logs are written only as someone reads them, which spares every other rollout the calls. */
export const containerLogs: Service = {
  name: "logs",
  start(context) {
    const written = new Map<string, number>();
    let queue: Promise<unknown> = Promise.resolve();
    return async (call, next) => {
      if (READS.includes(call.action)) {
        const work = (): Promise<void> => unlessMissing(catchUp(call, context, written), "ResourceNotFoundException");
        queue = queue.then(work, work);
        await queue;
      }
      return next(call);
    };
  },
};
