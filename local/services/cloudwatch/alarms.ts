import type * as Api from "@aws-sdk/client-cloudwatch";
import { partition, sortBy, unionBy } from "es-toolkit";
import { AwsError, type Call, type Place, type Service } from "../../gateway/exchange.ts";
import { inAnyProtocol } from "./wire.ts";

interface Alarm {
  fields: Api.MetricAlarm & Api.CompositeAlarm;
  type: Api.AlarmType;
  tags: Api.Tag[];
  /** Newest first. */
  history: Api.AlarmHistoryItem[];
}

type Put = Call<Api.PutMetricAlarmInput | Api.PutCompositeAlarmInput>;
type Tagging = Call<Partial<Api.TagResourceInput & Api.UntagResourceInput>>;

/** Alarms are played here, as moto has no CBOR and no history. Only SetAlarmState changes a state. */
export const cloudwatch: Service = {
  name: "monitoring",
  start(context) {
    const alarms = new Map<string, Alarm>();
    const arnOf = ({ account, region }: Place, name = ""): string =>
      `arn:aws:cloudwatch:${region}:${account}:alarm:${name}`;
    const find = (arn = "", code = "ResourceNotFoundException"): Alarm => {
      const alarm = alarms.get(arn);
      if (!alarm) throw new AwsError(code, `There is no alarm ${arn}.`, 404);
      return alarm;
    };
    /** As on AWS, composite alarms are left out unless their type is asked for. */
    const list = (call: Call<{ AlarmTypes?: Api.AlarmType[] | undefined }>, prefix?: string): Alarm[] => {
      const types = call.params.AlarmTypes?.length ? call.params.AlarmTypes : ["MetricAlarm"];
      return [...alarms]
        .filter(([arn, { type }]) => arn.startsWith(arnOf(call, prefix)) && types.includes(type))
        .map(([, alarm]) => alarm);
    };
    const put = (type: Api.AlarmType, call: Put): object => {
      const { Tags = [], ...settings } = call.params;
      const AlarmArn = arnOf(call, settings.AlarmName);
      const now = new Date(context.now());
      const known = alarms.get(AlarmArn);
      const fields: Alarm["fields"] = {
        ActionsEnabled: true,
        ...settings,
        AlarmArn,
        AlarmConfigurationUpdatedTimestamp: now,
        ...stateOf(known?.fields ?? entering("INSUFFICIENT_DATA", "Unchecked: Initial alarm creation", now)),
      };
      alarms.set(AlarmArn, { tags: Tags, history: [], ...known, type, fields });
      return {};
    };

    return inAnyProtocol({
      PutMetricAlarm: (call: Put) => put("MetricAlarm", call),
      PutCompositeAlarm: (call: Put) => put("CompositeAlarm", call),
      DeleteAlarms: (call: Call<Api.DeleteAlarmsInput>) => {
        for (const name of call.params.AlarmNames ?? []) alarms.delete(arnOf(call, name));
        return {};
      },

      SetAlarmState: (call: Call<Api.SetAlarmStateInput>) => {
        setState(find(arnOf(call, call.params.AlarmName), "ResourceNotFound"), call.params, new Date(context.now()));
        return {};
      },

      DescribeAlarms: (call: Call<Api.DescribeAlarmsInput>) => {
        const { AlarmNames = [], AlarmNamePrefix, StateValue } = call.params;
        if (AlarmNames.length > 100) throw new AwsError("ValidationError", "AlarmNames can have at most 100 members.");
        const found = list(call, AlarmNamePrefix)
          .map(({ fields }) => fields)
          .filter(({ AlarmName = "" }) => AlarmNames.length === 0 || AlarmNames.includes(AlarmName))
          .filter((fields) => !StateValue || fields.StateValue === StateValue);
        const [CompositeAlarms, MetricAlarms] = partition(found, ({ AlarmRule }) => AlarmRule !== undefined);
        return { CompositeAlarms, MetricAlarms };
      },

      DescribeAlarmHistory: (call: Call<Api.DescribeAlarmHistoryInput>) => {
        const { AlarmName, HistoryItemType = "StateUpdate", StartDate, EndDate, ScanBy } = call.params;
        const time = ({ Timestamp }: Api.AlarmHistoryItem): number => Number(Timestamp);
        const items = list(call)
          .flatMap(({ history }) => history)
          .filter((item) => (!AlarmName || item.AlarmName === AlarmName) && item.HistoryItemType === HistoryItemType)
          .filter((item) => time(item) >= (milliseconds(StartDate) ?? 0))
          .filter((item) => time(item) <= (milliseconds(EndDate) ?? Infinity));
        const newestFirst = sortBy(items, [(item): number => -time(item)]);
        return { AlarmHistoryItems: ScanBy === "TimestampAscending" ? newestFirst.reverse() : newestFirst };
      },

      ListTagsForResource: ({ params }: Tagging) => ({ Tags: find(params.ResourceARN).tags }),
      TagResource: ({ params }: Tagging) => {
        const alarm = find(params.ResourceARN);
        alarm.tags = unionBy(params.Tags ?? [], alarm.tags, ({ Key }) => Key);
        return {};
      },
      UntagResource: ({ params }: Tagging) => {
        const alarm = find(params.ResourceARN);
        alarm.tags = alarm.tags.filter(({ Key = "" }) => !params.TagKeys?.includes(Key));
        return {};
      },
    });
  },
};

type State = Pick<
  Api.MetricAlarm,
  "StateValue" | "StateReason" | "StateUpdatedTimestamp" | "StateTransitionedTimestamp"
>;

function stateOf({ StateValue, StateReason, StateUpdatedTimestamp, StateTransitionedTimestamp }: State): State {
  return { StateValue, StateReason, StateUpdatedTimestamp, StateTransitionedTimestamp };
}

function entering(StateValue: Api.StateValue, StateReason: string | undefined, now: Date): State {
  return { StateValue, StateReason, StateUpdatedTimestamp: now, StateTransitionedTimestamp: now };
}

function setState(
  { fields, type, history }: Alarm,
  { StateValue, StateReason }: Api.SetAlarmStateInput,
  now: Date,
): void {
  if (!StateValue || !["OK", "ALARM", "INSUFFICIENT_DATA"].includes(StateValue)) {
    throw new AwsError("ValidationError", "StateValue must be OK, ALARM or INSUFFICIENT_DATA.");
  }
  if (StateValue === fields.StateValue) return;
  history.unshift({
    AlarmName: fields.AlarmName,
    AlarmType: type,
    Timestamp: now,
    HistoryItemType: "StateUpdate",
    HistorySummary: `Alarm updated from ${fields.StateValue} to ${StateValue}`,
    HistoryData: JSON.stringify({
      version: "1.0",
      oldState: { stateValue: fields.StateValue, stateReason: fields.StateReason },
      newState: { stateValue: StateValue, stateReason: StateReason },
    }),
  });
  Object.assign(fields, entering(StateValue, StateReason, now));
}

/** A time arrives as text in query, as seconds in JSON, and as tagged seconds in CBOR. */
function milliseconds(time: unknown): number | undefined {
  if (time === undefined) return undefined;
  return typeof time === "string" ? Date.parse(time) : Number((time as { value?: number }).value ?? time) * 1000;
}
