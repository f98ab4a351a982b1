import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import { putEvent } from "../../shared/aws/put-event.ts";
import { REDEPLOY_REQUESTED } from "../../shared/contract/events.ts";
import { requestForRedeploy } from "../../shared/contract/request.ts";
import { exitBy, type FollowOptions, watch } from "../follow.ts";
import { Installation } from "../installation.ts";
import { ticketFor } from "../upload.ts";

export async function redeploy(
  stack: string,
  options: FollowOptions & { force?: boolean },
  installation = new Installation(),
): Promise<void> {
  const { eventBus, stateMachineArn } = installation.settings("eventBus", "stateBucket", "stateMachineArn");
  const force = options.force === true;
  const eventId = await putEvent(installation.aws.client(EventBridgeClient), eventBus, REDEPLOY_REQUESTED, {
    stack,
    force,
  });
  const ticket = ticketFor(requestForRedeploy(stack, force, eventId), stateMachineArn);
  exitBy(await watch(installation, ticket, `Asked to redeploy ${stack}.`, options));
}
