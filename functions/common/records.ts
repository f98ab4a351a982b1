import { type DeploymentRecord, deploymentRecord } from "../../shared/contract/record.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Base } from "../../statemachine/deployment.ts";

type Details = Partial<Pick<DeploymentRecord, "status" | "code" | "reason" | "resources" | "outputs" | "errors">>;

/**
 * Writes the deployment's record, and returns it as it then stands. A final record is never written over, which is
 * what gives a deployment one final status when its own execution and the sweep both try.
 */
export async function writeRecord(
  store: Store,
  deployment: Base,
  details: Details,
  now: Date,
): Promise<DeploymentRecord> {
  const { stack, deploymentId, request, changes, warnings } = deployment;
  const status = details.status ?? "STARTED";
  const record = await store.update(stateKeys.record(stack, deploymentId), deploymentRecord, (current) => {
    if (current && current.status !== "STARTED") return undefined;
    // The sweep closes a deployment of which it knows next to nothing, so what the record has already is kept.
    const counted = Object.values(changes).some((count) => count > 0);
    return {
      ...current,
      version: 1 as const,
      stack,
      deploymentId,
      status,
      code: "Started",
      reason: deployment.message,
      trigger: request.trigger,
      spec: deployment.spec ?? current?.spec ?? null,
      changes: counted || !current ? changes : current.changes,
      resources: current?.resources ?? [],
      outputs: {},
      errors: [],
      warnings: warnings.length > 0 ? warnings : current?.warnings,
      startedAt: current?.startedAt ?? deployment.startedAt,
      finishedAt: status === "STARTED" ? null : now.toISOString(),
      executionArn: deployment.executionArn,
      ...details,
    };
  });
  return record as DeploymentRecord;
}
