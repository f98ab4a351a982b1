import { type DeploymentRecord, deploymentRecord } from "../../shared/contract/record.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Run } from "../../statemachine/run.ts";

type Details = Partial<Pick<DeploymentRecord, "status" | "code" | "reason" | "resources" | "outputs" | "errors">>;

/**
 * Writes the deployment's record, and returns it as it then stands. A final record is never written over, which is
 * what gives a deployment one final status when its own execution and the sweep both try.
 */
export async function writeRecord(store: Store, run: Run, details: Details, now: Date): Promise<DeploymentRecord> {
  const warnings = run.admitted?.warnings ?? [];
  const status = details.status ?? "STARTED";
  const record = await store.update(stateKeys.record(run.stack, run.deploymentId), deploymentRecord, (current) => {
    if (current && current.status !== "STARTED") return undefined;
    // The sweep closes a deployment with a run that knows nothing, so what the record has already is kept.
    const counted = Object.values(run.changes).some((count) => count > 0);
    return {
      version: 1 as const,
      stack: run.stack,
      deploymentId: run.deploymentId,
      status,
      code: "Started",
      reason: run.message,
      trigger: run.request.trigger,
      spec: run.spec ?? current?.spec ?? null,
      changes: counted || !current ? run.changes : current.changes,
      resources: current?.resources ?? [],
      outputs: {},
      errors: [],
      warnings: warnings.length > 0 ? warnings : current?.warnings,
      startedAt: current?.startedAt ?? run.startedAt,
      finishedAt: status === "STARTED" ? null : now.toISOString(),
      executionArn: run.executionArn,
      ...details,
    };
  });
  return record as DeploymentRecord;
}
