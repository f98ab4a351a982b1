import { unlessMissing } from "../../shared/aws/errors.ts";
import { endsWell } from "../../shared/contract/record.ts";
import { usesLastGood } from "../../shared/contract/request.ts";
import { readHistory } from "../../shared/store/history.ts";
import type { Store } from "../../shared/store/store.ts";
import { exitBy, type FollowOptions, watch } from "../follow.ts";
import { Installation } from "../installation.ts";
import { complain, oneLine } from "../output.ts";
import { requestRedeploy } from "../redeploy-request.ts";
import { introduce } from "../stacks.ts";

const MOST_SEARCHED = 32;

/** It goes by the records, since whoever may redeploy need not be allowed to read the spec bucket. */
async function warnIfFileFailed(store: Store, stack: string): Promise<void> {
  const records = await readHistory(store, stack, MOST_SEARCHED);
  const last = records.find((record) => record.spec && !usesLastGood(record) && record.status !== "SUPERSEDED");
  if (!last || last.status === "STARTED" || endsWell(last.status)) return;
  complain(
    oneLine(
      `The current file is one that failed: ${last.deploymentId} ended ${last.status} (${last.code}). This tries it again.`,
    ),
    `To restart what runs now, use "landfall restart ${stack}".`,
  );
}

export async function redeploy(
  stack: string,
  options: FollowOptions & { force?: boolean },
  installation = new Installation(),
): Promise<void> {
  installation.settings("eventBus", "stateBucket", "stateMachineArn");
  // With --no-wait, the right to put the event is all that the caller needs.
  await unlessMissing(introduce(installation, stack, { mayBeNew: false }), "AccessDenied");
  await unlessMissing(warnIfFileFailed(installation.store, stack), "AccessDenied");
  const ticket = await requestRedeploy(installation, { stack, force: options.force === true });
  exitBy(await watch(installation, ticket, `Asked to redeploy ${stack}.`, options));
}
