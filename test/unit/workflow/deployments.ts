import { requestForUpload } from "../../../shared/contract/request.ts";
import { emptyHead } from "../../../shared/store/stack-head.ts";
import { goTo, newDeployment, newWork } from "../../../statemachine/deployment.ts";

const T0 = new Date("2026-01-01T00:00:00Z");
export const at = (seconds) => new Date(T0.getTime() + seconds * 1000);
const since = T0.toISOString();

const holder = { deploymentId: "web-upload-1", executionArn: "arn", redrives: 0 };
const lastGood = { deploymentId: "web-upload-0", release: "release-0", applied: "applied-0", timeoutSeconds: 900 };

export const alone = { head: { ...emptyHead("web"), lease: holder, lastGood }, queuedRuns: false };
export const queued = { head: { ...alone.head, newest: { waiting: "web-upload-2" } }, queuedRuns: true };

/** The intent of an upload to a stack that has a last good version. */
export function forward({ rollout, ...fields } = {}) {
  const candidate = { rollout: { timeoutSeconds: 600, bakeSeconds: 0, alarms: [], rollback: true, ...rollout } };
  return { type: "forward", since, generation: 1, fallback: lastGood, found: "clean", candidate, ...fields };
}

export const rollback = { type: "rollback", since, to: lastGood, cause: { code: "Unhealthy", reason: "web crashed." } };

const PHASES = {
  Apply: { name: "applying", work: newWork(T0, false) },
  "Roll back": { name: "applying", work: newWork(T0, true) },
  "Remove old resources": { name: "removing", work: newWork(T0, false) },
  "Check health": { name: "verifying", since, removals: "none" },
  "Check rollback": { name: "verifying", since, removals: "none" },
  Bake: { name: "baking", since, unharmedSince: since, removals: "none" },
};

/** A deployment that holds the lease, on its way into this state. */
export function deploymentAt(state, intent = forward(), { touched = false, ...phase } = {}) {
  const request = requestForUpload({ key: "specs/web.yaml", versionId: "v1" });
  return goTo({ ...newDeployment(request, holder, T0), touched }, state, { ...PHASES[state], intent, ...phase }, "");
}
