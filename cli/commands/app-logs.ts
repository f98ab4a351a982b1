import { setTimeout as sleep } from "node:timers/promises";
import { sortBy } from "es-toolkit";
import { isNamed } from "../../shared/aws/errors.ts";
import { logPlaceOf } from "../../shared/kinds/ecs-task-definition/containers.ts";
import { logLines } from "../failed-tasks.ts";
import { Installation } from "../installation.ts";
import { openServices, type TargetOptions } from "../live-services.ts";
import { type LogEvent, logReader } from "../log-reader.ts";
import { complain, type JsonOption, oneLine, print, printJson } from "../output.ts";
import { formatTime } from "../report.ts";

export interface AppLogOptions extends JsonOption, TargetOptions {
  follow?: boolean;
  /** In seconds. */
  since?: number;
}

type Line = Omit<LogEvent, "time"> & { time: string; resource: string; container: string };

const DEFAULT_SECONDS = 15 * 60;
const POLL_MS = 2000;

function printLines(lines: Line[]): void {
  for (const { time, resource, container, stream, message } of lines) {
    const task = stream.slice(stream.lastIndexOf("/") + 1).slice(0, 8);
    const label = oneLine(`${formatTime(time)} ${resource}/${container} ${task}`);
    print(...logLines(message).map((line) => `${label}  ${line}`));
  }
}

/** `logs --app`: what the containers of a stack's services write. */
export async function appLogs(stack: string, options: AppLogOptions, installation = new Installation()): Promise<void> {
  const { services, inTarget } = await openServices(stack, options, installation);
  const since = Date.now() - (options.since ?? DEFAULT_SECONDS) * 1000;
  const readers = services.flatMap(({ resource, containers }) =>
    containers.flatMap((definition) => {
      const [place, container = ""] = [logPlaceOf(definition), definition.name];
      if (!place) {
        complain(
          `${resource}/${container} does not log with the awslogs driver: see its logGroup and logConfiguration.`,
        );
        return [];
      }
      const read = logReader(inTarget(place.region), place.group, place.streamPrefix, since);
      return async (): Promise<Line[]> => {
        const events = await read().catch((error: unknown) => {
          throw isNamed(error, "ResourceNotFoundException")
            ? new Error(`The log group ${place.group} does not exist.`)
            : error;
        });
        return events.map((event) => ({ ...event, time: new Date(event.time).toISOString(), resource, container }));
      };
    }),
  );
  if (readers.length === 0) throw new Error(`No container of ${stack} has a log that this command can read.`);
  const readAll = async (): Promise<Line[]> =>
    sortBy((await Promise.all(readers.map((read) => read()))).flat(), ["time"]);

  const first = await readAll();
  if (options.json) return printJson(first);
  if (first.length === 0)
    complain(`Nothing was logged since ${formatTime(new Date(since).toISOString())}. --since goes further back.`);
  printLines(first);
  // A reader that has had enough, such as `head`, ends the following too.
  while (options.follow && process.stdout.writable) printLines(await sleep(POLL_MS).then(readAll));
}
