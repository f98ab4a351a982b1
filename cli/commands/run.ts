import { setTimeout as sleep } from "node:timers/promises";
import {
  type ContainerDefinition,
  DescribeTasksCommand,
  ECSClient,
  RunTaskCommand,
  StopTaskCommand,
  type Task,
} from "@aws-sdk/client-ecs";
import { isNamed, isTransient } from "../../shared/aws/errors.ts";
import { messageOf } from "../../shared/errors.ts";
import { logPlaceOf, logStreamOf } from "../../shared/kinds/ecs-task-definition/containers.ts";
import { EXIT, UsageError } from "../exit.ts";
import { logLines } from "../failed-tasks.ts";
import { Installation } from "../installation.ts";
import { interruption } from "../interrupt.ts";
import { type InTarget, type LiveService, needing, openServices, type TargetOptions } from "../live-services.ts";
import { logReader } from "../log-reader.ts";
import { complain, oneLine, print } from "../output.ts";

const POLL_MS = 1000;
/** How long ECS may take to show a task that it has started. */
const LAG_MS = 60_000;

function chooseContainer({ resource, containers }: LiveService, name: string | undefined): ContainerDefinition {
  const found = containers.find((container) => (name === undefined ? container.essential : container.name === name));
  if (found) return found;
  if (containers.length === 0) throw new Error(`${resource} has no task definition of its own to run.`);
  throw new UsageError(
    `${resource} has no container named ${name}. It has ${containers.map((each) => each.name).join(", ")}.`,
  );
}

async function start(
  { service }: LiveService,
  name: string | undefined,
  command: string[],
  ecs: ECSClient,
): Promise<Task> {
  const {
    clusterArn: cluster,
    taskDefinition,
    launchType,
    capacityProviderStrategy,
    platformVersion,
    networkConfiguration,
    placementConstraints,
  } = service;
  const request = new RunTaskCommand({
    cluster,
    taskDefinition,
    ...(capacityProviderStrategy?.length ? { capacityProviderStrategy } : { launchType }),
    platformVersion,
    networkConfiguration,
    placementConstraints,
    startedBy: "landfall-run",
    overrides: { containerOverrides: [{ name, command }] },
  });
  const { tasks: [task] = [], failures = [] } = await needing(
    "ecs:RunTask, and iam:PassRole for the task's roles,",
    ecs.send(request),
  );
  if (task) return task;
  throw new Error(`ECS started no task: ${failures.map(({ reason, detail }) => detail ?? reason).join("; ")}`);
}

/** Prints what the container has written since the last call. A log that cannot be read does not end the wait. */
function logPrinter(container: ContainerDefinition, { taskArn = "" }: Task, inTarget: InTarget): () => Promise<void> {
  const place = logPlaceOf(container);
  const stream = place && logStreamOf(place, taskArn);
  let read = place && stream ? logReader(inTarget(place.region), place.group, stream, Date.now() - LAG_MS) : undefined;
  if (!read)
    complain(
      "Its output cannot be shown, since the container does not use the awslogs driver with awslogs-stream-prefix.",
    );
  return async () => {
    try {
      print(...((await read?.()) ?? []).flatMap(({ message }) => logLines(message)));
    } catch (error) {
      if (isTransient(error)) return;
      read = undefined;
      const cause = isNamed(error, "ResourceNotFoundException")
        ? `The log group ${place?.group} does not exist.`
        : messageOf(error);
      complain(`The task goes on, but its output cannot be shown. ${cause}`);
    }
  };
}

async function waitUntilStopped(
  { clusterArn: cluster, taskArn = "" }: Task,
  ecs: ECSClient,
  meanwhile: () => Promise<void>,
): Promise<Task> {
  const [interrupted, began] = [interruption(), Date.now()];
  while (!interrupted.aborted) {
    const call = ecs.send(new DescribeTasksCommand({ cluster, tasks: [taskArn] }));
    const reply = await needing("ecs:DescribeTasks", call).catch((error: unknown) => {
      if (!isTransient(error)) throw new Error(`The task goes on, but cannot be followed. ${messageOf(error)}`);
    });
    const [task] = reply?.tasks ?? [];
    await meanwhile();
    if (task?.lastStatus === "STOPPED") return task;
    if (reply && !task && Date.now() - began > LAG_MS) throw new Error("ECS no longer shows the task.");
    await sleep(POLL_MS);
  }
  await needing(
    "ecs:StopTask",
    ecs.send(new StopTaskCommand({ cluster, task: taskArn, reason: "landfall run was interrupted" })),
  );
  throw new Error("Interrupted. ECS is stopping the task.");
}

/** Runs one command in a task like the service's own, and exits as it does. */
export async function run(
  stack: string,
  resource: string,
  command: string[],
  options: TargetOptions & { container?: string },
  installation = new Installation(),
): Promise<void> {
  const { services, inTarget } = await openServices(stack, { ...options, resource }, installation);
  const [service] = services as [LiveService];
  const container = chooseContainer(service, options.container);
  const ecs = inTarget().client(ECSClient);
  const started = await start(service, container.name, command, ecs);
  complain(oneLine(`Started ${started.taskArn} with ${container.image}.`));

  const printLog = logPrinter(container, started, inTarget);
  const { containers = [], stoppedReason } = await waitUntilStopped(started, ecs, printLog);
  // The last lines can arrive after the task has stopped.
  await sleep(POLL_MS).then(printLog);
  const { exitCode, reason } = containers.find(({ name }) => name === container.name) ?? {};
  if (exitCode === undefined) throw new Error(`The task stopped with no exit code: ${reason ?? stoppedReason}`);
  if (exitCode !== 0) complain(oneLine(`The command ended with exit code ${exitCode}${reason ? `: ${reason}` : ""}.`));
  // Windows has codes that a shell would read as 0.
  process.exitCode = exitCode >= 0 && exitCode < 256 ? exitCode : EXIT.failed;
}
