import { service } from "../support/services.ts";
import { SUBJECTS } from "./subjects.ts";

const REMOVAL = "Remove old resources";
/** The first calls of removing a service that crashed. */
const UNDO_CALLS = 3;

/** The tag `build` goes on every resource, so the cloud itself shows which spec was applied. */
function specOf(build, resources, fields = {}) {
  const outputs = SUBJECTS[resources.it?.kind]?.running && { outputs: { it: "${it.name}" } };
  return { version: 1, tags: { build }, resources, ...outputs, rollout: { timeout: "3m" }, ...fields };
}

const atStage =
  (build, stage, fields) =>
  async ({ resources }, id) =>
    specOf(build, await resources(stage, id), fields);

/**
 * What can be done to a stack: the status that it should end in, and the stage of its subject that should then run.
 * `aims` are the states that its faults strike, each with the calls that it makes. The first fault takes the first.
 */
export const OPERATIONS = {
  create: { status: "SUCCEEDED", stage: 0, spec: atStage("create", 0), aims: (calls) => [{ changes: calls[0] }] },
  update: { status: "SUCCEEDED", stage: 1, spec: atStage("update", 1), aims: (calls) => [{ changes: calls[1] }] },
  // It follows an update. The release changes or replaces the resource, adds another, and has a service that crashes.
  rollback: {
    status: "ROLLED_BACK",
    stage: 1,
    async spec({ resources, crashing }, id, replaces) {
      const stage = replaces ? 2 : 0;
      const release = crashing?.(stage, id) ?? { ...(await resources(stage, id)), added: service("app:crash") };
      return specOf("rollback", release, { allowDestroy: ["it"] });
    },
    aims: (calls, replaces) => [
      // The way back from a replacement may ask nothing of AWS, since the old resource is untouched.
      { during: "Roll back", changes: replaces ? 0 : Math.min(calls[1], 1) },
      { during: REMOVAL, changes: UNDO_CALLS },
    ],
  },
  replace: {
    status: "SUCCEEDED",
    stage: 2,
    spec: atStage("replace", 2, { allowDestroy: ["it"] }),
    aims: (calls) => [{ changes: calls[2] }, { during: REMOVAL, changes: Math.min(calls[3], 1) }],
  },
  remove: {
    status: "SUCCEEDED",
    spec: () => specOf("remove", {}, { allowDestroy: ["it"] }),
    aims: (calls) => [{ during: REMOVAL, changes: calls[3] }],
  },
  delete: {
    status: "DESTROYED",
    spec: () => ({ version: 1, state: "absent" }),
    aims: (calls) => [{ changes: calls[3] }],
  },
};

/** The second create gives the delete something to do. */
export const LIFE = ["create", "update", "rollback", "replace", "remove", "create", "delete"];
