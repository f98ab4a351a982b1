import { isMatch } from "es-toolkit/compat";
import { expect, test } from "vitest";
import { describeGroups } from "../../../shared/kinds/auto-scaling-group/observe.ts";
import { aws, calls } from "../../support/cloud.ts";
import { newStack } from "../../support/stack.ts";
import { filledIn, makeExisting } from "./existing.ts";
import { expectDestroyLeavesNothing, expectNoChange, expectStatus } from "./steps.ts";

// One stack's life: each test goes on where the one before it ended.
const stack = await newStack("fields");
const words = await makeExisting(aws, stack.name);
const spec = await filledIn("every-field.yaml", words);
let outputs: Record<string, unknown>;

/** The requests of one action that AWS accepted, with a list of attributes as a map. */
function sent(action: string, since?: number) {
  return calls({ stack: stack.name, action, since })
    .filter(({ status }) => status === 200)
    .map(({ params }) => ({
      ...params,
      Attributes: Object.fromEntries((params.Attributes ?? []).map(({ Key, Value }) => [Key, Value])),
    }));
}

/** The provider spreads a long list of attributes over several requests, in no fixed order. */
function byAttribute({ Attributes, ...rest }) {
  return Attributes
    ? Object.entries(Attributes).map(([key, value]) => ({ ...rest, Attributes: { [key]: value } }))
    : [rest];
}

test("every field reaches AWS", async () => {
  const record = expectStatus(await stack.deploy(spec), "SUCCEEDED");
  ({ outputs } = record);
  expect(outputs).toMatchObject({
    mixed: expect.stringMatching(/^mixed-\w{8}$/),
    site: expect.stringMatching(/^web-/),
    warm: expect.any(Number),
    predicted: 0,
  });
  expect(record.resources.filter(({ health }) => health !== "healthy")).toMatchObject([
    { name: "chosen", health: "unchecked", message: expect.stringContaining("the desired capacity is 0") },
    { name: "legacy", health: "unchecked" },
  ]);
  expect(Object.fromEntries(record.resources.map(({ name, message }) => [name, message]))).toMatchObject({
    net: expect.stringMatching(/^nat-\w+ is in the state available$/),
    web: "the load balancer is in the state active",
  });

  const made = { VPC: outputs.vpc, FRONT: outputs.front, BACK: outputs.back, APP: outputs.app, TCP: outputs.tcp };
  for (const [action, wanted] of Object.entries(await filledIn("every-field-requests.yaml", { ...words, ...made }))) {
    const requests = sent(action);
    const missing = wanted.flatMap(byAttribute).filter((part) => !requests.some((request) => isMatch(request, part)));
    expect.soft(missing, action).toEqual([]);
  }
});

test("a second apply changes nothing", () => expectNoChange(stack));

test("an update touches only what it changes", async () => {
  const { net, front, plain, mixed } = spec.resources;
  net.numberOfAvailabilityZones = 3;
  front.ingress = [{ fromPort: 81, cidrBlocks: ["0.0.0.0/0"] }, front.ingress[2], front.ingress[0]];
  plain.initialLifecycleHooks[0].heartbeatTimeout = 60;
  plain.targetGroupArns = undefined;
  mixed.tags.shift = "night";
  const since = Date.now();
  const record = expectStatus(await stack.deploy(spec), "SUCCEEDED");

  expect(record.changes).toMatchObject({ replace: 0, delete: 1 });
  expect(record.outputs.subnets).toEqual([...outputs.subnets, expect.any(String)]);
  expect(sent("AuthorizeSecurityGroupIngress", since)).toMatchObject([{ IpPermissions: [{ FromPort: "81" }] }]);
  expect(sent("RevokeSecurityGroupIngress", since)).toHaveLength(1);
  expect(sent("ModifySecurityGroupRules", since)).toEqual([]);
  expect(await describeGroups([plain.name], aws)).toMatchObject([
    { TargetGroupARNs: [], LoadBalancerNames: [stack.name] },
  ]);
  expect(sent("StartInstanceRefresh", since)).toMatchObject([
    {
      AutoScalingGroupName: outputs.mixed,
      Strategy: "Rolling",
      Preferences: {
        MinHealthyPercentage: "50",
        MaxHealthyPercentage: "150",
        InstanceWarmup: "0",
        CheckpointPercentages: ["50", "100"],
        CheckpointDelay: "0",
        SkipMatching: "false",
        AutoRollback: "true",
        AlarmSpecification: { Alarms: [stack.name] },
        ScaleInProtectedInstances: "Refresh",
        StandbyInstances: "Terminate",
      },
    },
  ]);
});

test("a destroy leaves nothing", async () => {
  await expectDestroyLeavesNothing(stack);
  expect(sent("DeleteWarmPool")).toMatchObject([{ ForceDelete: "true" }]);
  expect(sent("DeleteAutoScalingGroup")).toContainEqual(expect.objectContaining({ ForceDelete: "true" }));
});
