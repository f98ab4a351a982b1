import { calls } from "../support/cloud.ts";
import { ended } from "../support/executions.ts";

/**
 * Deploys, insists on the status, and says when things happened. The times are the gateway's, from the arrival of the
 * upload, so that the benchmark's own polling is in none of them.
 */
export async function timedDeploy(stack, spec, status = "SUCCEEDED") {
  const since = Date.now();
  const record = await stack.deploy(spec);
  if (record.status !== status) throw new Error(`Expected ${status}, got ${record.status}: ${record.reason}`);
  await ended(record.executionArn);
  const [{ time: began }] = calls({ since, action: "PutObject", contains: `specs/${stack.name}.yaml` });
  const own = calls({ since, stack: stack.name });
  const finalEvent = own.findLast(
    ({ action, function: from }) => action === "PutEvents" && from === "landfall-publish",
  );
  const endedAt = finalEvent.time + finalEvent.duration;
  return { record, began, endedAt, seconds: (endedAt - began) / 1000, calls: own };
}

export function fargate(image) {
  return { cpu: 256, memory: 512, container: { image } };
}
