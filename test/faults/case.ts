import { createHash } from "node:crypto";
import { groupBy } from "es-toolkit";
import { readHistory } from "../../shared/store/history.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { readHead } from "../../shared/store/stack-head.ts";
import { enginesOverlap } from "../support/engines.ts";
import { runningImage, store } from "../support/services.ts";
import { BLOWS } from "./blows.ts";
import { inCloud, inState } from "./inventory.ts";
import { OPERATIONS, SUBJECTS, specFor } from "./subjects.ts";

/** The same seed gives the same choices, whatever else runs meanwhile. */
export function randomFrom(seed) {
  let drawn = 0;
  const below = (limit) => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

async function resourceFaults(stack, kind, operation, result) {
  const [cloud, { lines, pending }] = await Promise.all([inCloud(stack.name), inState(stack.name)]);
  const faults = pending.map(({ type, resource }) => `still pending: ${type} ${resource.urn}`);
  const count = (all, line) => all.filter((other) => other === line).length;
  const live = cloud.map(({ line }) => line);
  for (const line of new Set([...live, ...lines])) {
    const [there, known] = [count(live, line), count(lines, line)];
    if (there !== known) faults.push(`${line}: ${there} in the cloud, ${known} in the state`);
    else if (there > 1 && result.status === "SUCCEEDED") faults.push(`${line}: ${there} of them`);
  }

  if (result.status === "DESTROYED") faults.push(...live.map((line) => `DESTROYED, but ${line} exists`));
  if (result.status !== "SUCCEEDED") return faults;
  if (live.length === 0 && SUBJECTS[kind].calls[0] > 0) faults.push("SUCCEEDED, but nothing exists");
  faults.push(
    ...cloud
      .filter(({ build }) => build !== operation)
      .map(({ line, build }) => `SUCCEEDED, but ${line} is from "${build}"`),
  );
  const image = SUBJECTS[kind].image?.(OPERATIONS.indexOf(operation));
  if (image && (await runningImage(result.outputs.service)) !== image)
    faults.push(`SUCCEEDED, but ${image} is not running`);
  return faults;
}

async function bookkeepingFaults(stack) {
  const faults = (await store.list(stateKeys.locks(stack.name))).map(({ key }) => `lock left: ${key}`);
  const { lease, engine } = await readHead(store, stack.name);
  if (lease || engine) faults.push(`lease or engine left: ${JSON.stringify({ lease, engine })}`);

  const finals = groupBy(
    (await stack.events()).filter(({ status }) => status !== "STARTED"),
    ({ deploymentId }) => deploymentId,
  );
  for (const { deploymentId, status } of await readHistory(store, stack.name)) {
    const announced = [...new Set(finals[deploymentId]?.map((event) => event.status))];
    if (announced.join() !== status) faults.push(`${deploymentId} is ${status}, and was announced as [${announced}]`);
  }
  return enginesOverlap(stack.name) ? [...faults, "two engines ran at once"] : faults;
}

/** Takes a stack through one operation under one fault, and checks the invariants. */
export async function runCase({ stack, kind, operation, blow, seed }) {
  const spec = await specFor(kind, operation, stack.name);
  const changes = SUBJECTS[kind].calls[OPERATIONS.indexOf(operation)];
  const { result, struck, detail } = await BLOWS[blow]({ stack, spec, changes, random: randomFrom(seed) });
  const violations = [...(await resourceFaults(stack, kind, operation, result)), ...(await bookkeepingFaults(stack))];
  const reached = result.status === (operation === "delete" ? "DESTROYED" : "SUCCEEDED");
  return { kind, operation, blow, detail, struck, reached, violations, result, spec };
}
