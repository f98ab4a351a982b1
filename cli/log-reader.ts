import { CloudWatchLogsClient, paginateFilterLogEvents } from "@aws-sdk/client-cloudwatch-logs";
import type { Aws } from "../shared/aws/clients.ts";
import { needing } from "./live-services.ts";

export interface LogEvent {
  time: number;
  stream: string;
  message: string;
}

/** Lines arrive late and out of order, so each read goes back this far before the last one began. */
const OVERLAP_MS = 60_000;

/** Reads the streams that begin with a prefix. Each call gives the events that no earlier call gave. */
export function logReader(
  aws: Aws,
  logGroupName: string,
  logStreamNamePrefix: string | undefined,
  since: number,
): () => Promise<LogEvent[]> {
  const client = aws.client(CloudWatchLogsClient);
  let [startTime, given] = [since, new Set<string>()];
  return async () => {
    const began = Date.now();
    const pages = paginateFilterLogEvents(
      { client, stopOnSameToken: true },
      { logGroupName, logStreamNamePrefix, startTime },
    );
    const events = (await needing("logs:FilterLogEvents", Array.fromAsync(pages))).flatMap((page) => page.events ?? []);
    const idOf = ({ logStreamName, eventId }: (typeof events)[number]): string => `${logStreamName} ${eventId}`;
    const news = events.filter((event) => !given.has(idOf(event)));
    [startTime, given] = [Math.max(since, began - OVERLAP_MS), new Set(events.map(idOf))];
    return news.map(({ timestamp = 0, logStreamName = "", message = "" }) => ({
      time: timestamp,
      stream: logStreamName,
      message,
    }));
  };
}
