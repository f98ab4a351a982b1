import { requestForUpload } from "../../../shared/contract/request.ts";
import { emptyHead } from "../../../shared/store/stack-head.ts";
import { newRun } from "../../../statemachine/run.ts";

export const T0 = new Date("2026-01-01T00:00:00Z");
export const at = (seconds) => new Date(T0.getTime() + seconds * 1000);
export const head = (fields = {}) => ({ ...emptyHead("web"), ...fields });
export const queued = head({ newest: { key: "specs/web.yaml", versionId: "v2", waiting: "web-upload-2" } });

/** A deployment that holds the lease of a stack with a last good version. */
export function run({ rollout = {}, absent = false, ...fields } = {}) {
  const request = requestForUpload({ key: "specs/web.yaml", versionId: "v1" });
  return {
    ...newRun(request, { deploymentId: "web-upload-1", executionArn: "arn", redrives: 0 }, T0),
    admitted: { absent, rollout: { timeoutSeconds: 600, bakeSeconds: 0, alarms: [], rollback: true, ...rollout } },
    held: { wasDirty: false },
    lastGoodTimeoutSeconds: 900,
    engine: { task: "Apply", since: T0.toISOString(), cuts: 0, stalls: 0 },
    waitingSince: T0.toISOString(),
    ...fields,
  };
}

export const rollingBack = {
  rollback: { code: "Unhealthy", reason: "web crashed.", since: T0.toISOString(), timeoutSeconds: 900 },
};
