import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import { putEvent } from "../../shared/aws/put-event.ts";
import { detailOf, STATE_CHANGE } from "../../shared/contract/events.ts";
import type { DeploymentRecord } from "../../shared/contract/record.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import type { Services } from "./services.ts";

export async function announce({ aws, settings }: Services, record: DeploymentRecord): Promise<void> {
  const stored = { bucket: settings.stateBucket, key: stateKeys.record(record.stack, record.deploymentId) };
  await putEvent(aws.client(EventBridgeClient), settings.eventBus, STATE_CHANGE, detailOf(record, stored));
}
