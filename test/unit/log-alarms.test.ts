import { expect, test } from "vitest";
import { describeAlarms, firing } from "../../shared/aws/alarms.ts";
import { at, fakeAws } from "./fleet/fakes.ts";

test("a log alarm, which CloudWatch lists only when asked, is found and watched", async () => {
  const asked = (reply) => (query) => (query.AlarmTypes.includes("LogAlarm") ? reply : {});
  const HistoryData = JSON.stringify({ newState: { stateValue: "ALARM", stateReason: "9 errors" } });
  const aws = fakeAws({
    DescribeAlarms: asked({ LogAlarms: [{ AlarmName: "errors", StateValue: "OK", StateUpdatedTimestamp: at(9) }] }),
    DescribeAlarmHistory: asked({ AlarmHistoryItems: [{ HistoryData }] }),
  });
  const alarms = await describeAlarms(["errors"], aws);
  expect(await firing(alarms.get("errors"), at(0), aws)).toBe("9 errors");
});
