import { CloudWatch } from "@aws-sdk/client-cloudwatch";
import { SmithyRpcV2CborProtocol } from "@smithy/core/cbor";
import { expect, test } from "vitest";
import { cloudwatch } from "../../../local/services/cloudwatch/alarms.ts";
import { play } from "./harness.ts";

const ALARM = { AlarmName: "errors", EvaluationPeriods: 1, ComparisonOperator: "GreaterThanThreshold", Threshold: 0.5 };

test.each([
  ["JSON", {}],
  ["CBOR", { protocol: SmithyRpcV2CborProtocol }],
])("an alarm keeps its state and history, over %s", async (_name, settings) => {
  const { aws, pass, now } = play(cloudwatch);
  const { region, credentials, requestHandler } = aws.client(CloudWatch).config;
  const client = new CloudWatch({ region, credentials, requestHandler, ...settings });
  const set = (StateValue, AlarmName = "errors") =>
    client.setAlarmState({ AlarmName, StateValue, StateReason: "test" });

  await client.putMetricAlarm(ALARM);
  await client.putCompositeAlarm({ AlarmName: "any", AlarmRule: "ALARM(errors)" });
  await set("OK");
  pass(1000);
  const StartDate = now();
  await set("ALARM");
  await client.putMetricAlarm(ALARM);

  expect(await client.describeAlarms({})).toMatchObject({
    MetricAlarms: [{ ...ALARM, StateValue: "ALARM", StateUpdatedTimestamp: StartDate }],
    CompositeAlarms: [],
  });
  expect((await client.describeAlarms({ AlarmTypes: ["CompositeAlarm"] })).CompositeAlarms).toHaveLength(1);
  const { AlarmHistoryItems } = await client.describeAlarmHistory({ AlarmName: "errors", StartDate });
  expect(AlarmHistoryItems.map((item) => item.HistorySummary)).toEqual(["Alarm updated from OK to ALARM"]);
  await expect(set("OK", "absent")).rejects.toThrow("no alarm");
});
