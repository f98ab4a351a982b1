import { type EventBridgeClient, PutEventsCommand } from "@aws-sdk/client-eventbridge";
import { EVENT_SOURCE } from "../contract/events.ts";

/** Returns the event's id. PutEvents answers 200 also where it took nothing, so the entry is checked. */
export async function putEvent(
  client: EventBridgeClient,
  bus: string,
  detailType: string,
  detail: object,
): Promise<string> {
  const entry = { EventBusName: bus, Source: EVENT_SOURCE, DetailType: detailType, Detail: JSON.stringify(detail) };
  const { Entries: [result] = [] } = await client.send(new PutEventsCommand({ Entries: [entry] }));
  if (result?.EventId && !result.ErrorCode) return result.EventId;
  throw new Error(`EventBridge did not take the ${detailType} event: ${result?.ErrorCode} ${result?.ErrorMessage}`);
}
