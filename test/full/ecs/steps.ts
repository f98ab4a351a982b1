import { ECS } from "@aws-sdk/client-ecs";
import { expect } from "vitest";
import { aws, calls, cli } from "../../support/cloud.ts";

export const ecs = aws.client(ECS);

function succeeded(record) {
  expect(record.status, record.reason).toBe("SUCCEEDED");
  return record;
}

/** Runs a deployment that must succeed, and returns its record with the calls by which it changed something. */
async function watch(stack, deployment) {
  const since = Date.now();
  const record = succeeded(await deployment());
  const writes = calls({ stack: stack.name, function: "landfall-apply", since }).filter(
    ({ service, action }) => !["s3", "kms", "sts"].includes(service) && !/^(Describe|Get|List)/.test(action),
  );
  const sent = (action: string) => writes.filter((call) => call.action === action).map(({ params }) => params);
  return { ...record, actions: writes.map(({ action }) => action).sort(), sent };
}

export const deploy = (stack, spec, key?: string) => watch(stack, () => stack.deploy(spec, key));

export const redeploy = (stack, ...flags: string[]) =>
  watch(stack, async () => JSON.parse((await cli(["redeploy", stack.name, "--json", ...flags])).stdout));

/** A redeploy refreshes before it applies, so this is also the proof that nothing reads back as drift. */
export async function expectNoChange(stack) {
  const { changes, actions } = await redeploy(stack);
  expect({ changes, actions }).toMatchObject({ changes: { create: 0, update: 0, replace: 0, delete: 0 }, actions: [] });
}
