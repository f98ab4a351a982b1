import { exitBy, type FollowOptions, watch } from "../follow.ts";
import { Installation } from "../installation.ts";
import { requestRedeploy } from "../redeploy-request.ts";
import { openStack } from "../stacks.ts";

export async function restart(stack: string, options: FollowOptions, installation = new Installation()): Promise<void> {
  installation.settings("eventBus", "stateBucket", "stateMachineArn");
  await openStack(installation, stack);
  const ticket = await requestRedeploy(installation, { stack, force: true, lastGood: true });
  exitBy(await watch(installation, ticket, `Asked to restart what runs in ${stack}.`, options));
}
