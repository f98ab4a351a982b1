import { setTimeout as sleep } from "node:timers/promises";
import { RedriveExecutionCommand, SFNClient, StopExecutionCommand } from "@aws-sdk/client-sfn";
import { aws, calls } from "../support/cloud.ts";
import { until } from "../support/executions.ts";
import { inject, kill } from "../support/faults.ts";

// Each blow deploys a spec under one fault. It returns the final event of the deployment that should have had its way,
// whether the fault really struck, and what it was.

/** A call that changes a workload. The state bucket's are PutObject and DeleteObject. */
const CHANGE =
  "(?!PutObject|DeleteObject|PutEvents|StartExecution)(Create|Update|Delete|Put|Register|Attach|Detach|Associate|Disassociate|Authorize|Revoke|Modify|Allocate|Release|Start|Tag).*";
const VICTIMS = ["pulumi", "engine", "sandbox"];

/** One of the operation's calls to AWS, or a write of Pulumi's state where it makes none. */
function someChange({ stack, changes, random }) {
  if (changes === 0) return someCheckpoint({ stack, random });
  return { on: "call", stack: stack.name, action: CHANGE, skip: random.below(changes) };
}

function someCheckpoint({ stack, random }) {
  return { on: "call", stack: stack.name, action: "PutObject", contains: ".pulumi/stacks", skip: random.below(2) };
}

async function under(fault, { stack, spec }) {
  const armed = await inject(fault);
  const result = await stack.deploy(spec);
  const detail = JSON.stringify({ effect: fault.effect, skip: fault.skip, times: fault.times });
  return { result, struck: (await armed.release()) > 0, detail };
}

export const BLOWS = {
  "kill between accept and reply": (scene) =>
    under({ ...someChange(scene), effect: { kill: scene.random.pick(VICTIMS) } }, scene),

  "kill while saving state": (scene) =>
    under({ ...someCheckpoint(scene), effect: { kill: scene.random.pick(VICTIMS) } }, scene),

  async "kill at a random moment"({ stack, spec, random }) {
    const [victim, delay, since] = [random.pick(VICTIMS), random.below(2000), Date.now()];
    const upload = await stack.upload(spec);
    await until(() => calls({ stack: stack.name, action: "PutObject", contains: ".pulumi/locks", since }).length > 0);
    await sleep(delay);
    const struck = (await kill(stack.name, victim)) > 0;
    return { result: await stack.final(upload), struck, detail: `${victim} ${delay} ms after the lock` };
  },

  async "function timeout"(scene) {
    const { stack, spec } = scene;
    // The call's reply never comes, so the apply lasts longer than the function may.
    await using short = await inject({
      on: "invocation",
      function: "landfall-apply",
      stack: stack.name,
      timeoutSeconds: 40,
    });
    const fault = { ...someChange(scene), effect: "hold" };
    await using held = await inject(fault);
    const upload = await stack.upload(spec);
    await short.struck();
    await Promise.race([sleep(45_000), stack.final(upload)]);
    await held.release();
    const result = await stack.final(upload);
    const slices = calls({ stack: stack.name, contains: `logs/${stack.name}/${upload.deploymentId}/` }).length;
    return { result, struck: slices > 1, detail: `skip ${fault.skip}, ${slices} slices` };
  },

  throttling: (scene) =>
    under(
      { on: "call", stack: scene.stack.name, action: ".*", skip: scene.random.below(30), times: 4, effect: "throttle" },
      scene,
    ),

  "5xx reply": (scene) => under({ ...someChange(scene), times: 2, effect: "fail" }, scene),

  "5xx after accepting": (scene) => under({ ...someChange(scene), effect: "failAfter" }, scene),

  "5xx after writing the lease or a record": (scene) =>
    under(
      {
        on: "call",
        stack: scene.stack.name,
        action: "PutObject",
        contains: `${scene.random.pick(['"stacks', '"records'])}/`,
        skip: scene.random.below(2),
        times: 3,
        effect: "failAfter",
      },
      scene,
    ),

  "duplicate event": (scene) =>
    under({ on: "event", detailType: "Object Created", contains: scene.stack.name, effect: "duplicate" }, scene),

  async "reordered events"({ stack, spec }) {
    await using held = await inject({
      on: "event",
      detailType: "Object Created",
      contains: stack.name,
      times: 2,
      effect: "hold",
    });
    const older = await stack.upload({ ...spec, ...(spec.tags && { tags: { build: "older" } }) });
    await held.struck(1);
    const newer = await stack.upload(spec);
    await held.struck(2);
    await held.release("newestFirst");
    const [first, result] = await Promise.all([stack.final(older), stack.final(newer)]);
    return { result, struck: true, detail: `the older one was ${first.status}` };
  },

  async "stop and redrive"(scene) {
    const { stack, spec } = scene;
    const fault = { ...someChange(scene), effect: "hold" };
    await using held = await inject(fault);
    const upload = await stack.upload(spec);
    const early = await Promise.race([held.struck().catch(() => {}), stack.final(upload)]);
    if (early) return { result: early, struck: false, detail: "" };

    const { executionArn, deploymentId } = upload;
    await aws.client(SFNClient).send(new StopExecutionCommand({ executionArn }));
    const stopped = await stack.final(upload);
    if (stopped.code !== "Cancelled")
      throw new Error(`A stopped execution ended as ${stopped.status} (${stopped.code}).`);
    // Its engine is still running as the redrive begins.
    await aws.client(SFNClient).send(new RedriveExecutionCommand({ executionArn }));
    await sleep(2000);
    await held.release();
    return {
      result: await stack.final({ deploymentId: `${deploymentId}-r1` }),
      struck: true,
      detail: `skip ${fault.skip}`,
    };
  },
};
