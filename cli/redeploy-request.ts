import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import { putEvent } from "../shared/aws/put-event.ts";
import { REDEPLOY_REQUESTED, type RedeployRequested } from "../shared/contract/events.ts";
import { requestForRedeploy } from "../shared/contract/request.ts";
import type { Installation } from "./installation.ts";
import { type Ticket, ticketFor } from "./upload.ts";

export async function requestRedeploy(installation: Installation, detail: RedeployRequested): Promise<Ticket> {
  const { eventBus, stateMachineArn } = installation.settings("eventBus", "stateMachineArn");
  const eventId = await putEvent(installation.aws.client(EventBridgeClient), eventBus, REDEPLOY_REQUESTED, detail);
  return ticketFor(requestForRedeploy(detail, eventId), stateMachineArn);
}
