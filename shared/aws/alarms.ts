import {
  CloudWatchClient,
  type CompositeAlarm,
  type LogAlarm,
  type MetricAlarm,
  paginateDescribeAlarmHistory,
  paginateDescribeAlarms,
} from "@aws-sdk/client-cloudwatch";
import { chunk } from "es-toolkit";
import type { Aws } from "./clients.ts";

export type Alarm = MetricAlarm | CompositeAlarm | LogAlarm;

const ALARM_TYPES = ["MetricAlarm", "CompositeAlarm", "LogAlarm"] as const;

/** The alarms among these that exist, by name. */
export async function describeAlarms(names: string[], aws: Aws): Promise<Map<string, Alarm>> {
  const found = new Map<string, Alarm>();
  for (const AlarmNames of chunk(names, 100)) {
    const query = { AlarmNames, AlarmTypes: [...ALARM_TYPES] };
    for await (const page of paginateDescribeAlarms({ client: aws.client(CloudWatchClient) }, query)) {
      for (const alarm of [...(page.MetricAlarms ?? []), ...(page.CompositeAlarms ?? []), ...(page.LogAlarms ?? [])]) {
        found.set(alarm.AlarmName ?? "", alarm);
      }
    }
  }
  return found;
}

/** Why the alarm is firing, or fired since that time and has gone quiet between two looks. */
export async function firing(alarm: Alarm, since: Date, aws: Aws): Promise<string | undefined> {
  if (alarm.StateValue === "ALARM") return alarm.StateReason ?? "no reason given";
  if (alarm.StateUpdatedTimestamp && alarm.StateUpdatedTimestamp < since) return undefined;
  const query = {
    AlarmName: alarm.AlarmName,
    AlarmTypes: [...ALARM_TYPES],
    HistoryItemType: "StateUpdate" as const,
    StartDate: since,
  };
  for await (const page of paginateDescribeAlarmHistory({ client: aws.client(CloudWatchClient) }, query)) {
    for (const { HistoryData } of page.AlarmHistoryItems ?? []) {
      const { newState }: { newState?: { stateValue?: string; stateReason?: string } } = JSON.parse(
        HistoryData ?? "{}",
      );
      if (newState?.stateValue === "ALARM") return newState.stateReason ?? "no reason given";
    }
  }
  return undefined;
}
