import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import type { Services } from "../lambda/services.ts";
import { detailOf, putEvent, STATE_CHANGE } from "./events.ts";
import { stateKeys } from "./keys.ts";
import type { DeploymentRecord } from "./record.ts";

export async function announce({ aws, settings }: Services, record: DeploymentRecord): Promise<void> {
  const stored = { bucket: settings.stateBucket, key: stateKeys.record(record.stack, record.deploymentId) };
  await putEvent(aws.client(EventBridgeClient), settings.eventBus, STATE_CHANGE, detailOf(record, stored));
}
