import { readFile } from "node:fs/promises";
import { AutoScalingClient, SetDesiredCapacityCommand } from "@aws-sdk/client-auto-scaling";
import { DescribeLaunchTemplateVersionsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { intersection, uniq } from "es-toolkit";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { members } from "../../../shared/kinds/auto-scaling-group/check.ts";
import { describeGroups } from "../../../shared/kinds/auto-scaling-group/observe.ts";
import { describeRules } from "../../../shared/kinds/security-group/look-ups.ts";
import { packagePath } from "../../../shared/paths.ts";
import { aws, calls } from "../../support/cloud.ts";
import { inject } from "../../support/faults.ts";
import { newStack } from "../../support/stack.ts";
import { imageIds } from "./existing.ts";
import { expectDestroyLeavesNothing, expectNoChange, expectStatus, redeploy } from "./steps.ts";

// One stack's life: each test goes on where the one before it ended.
const stack = await newStack("spot-fleet");
const example = await readFile(packagePath("examples/spot-fleet.yaml"), "utf8");
const parameter = `/${stack.name}/image`;
const images = await imageIds(aws);
let groupName: string;

function changed(template: object, group: object = {}) {
  const spec = parse(example);
  Object.assign(spec.resources.workers.mixedInstancesPolicy.launchTemplate.launchTemplateSpecification, template);
  Object.assign(spec.resources.workers, group);
  return spec;
}

/** The group, its instances, and the one template version that they all run. */
async function running() {
  const [group] = await describeGroups([groupName], aws);
  const instances = members(group);
  const Versions = uniq(instances.map((instance) => instance.LaunchTemplate.Version));
  expect(Versions).toHaveLength(1);
  const request = new DescribeLaunchTemplateVersionsCommand({
    LaunchTemplateId: instances[0].LaunchTemplate.LaunchTemplateId,
    Versions,
  });
  const [{ LaunchTemplateData: template }] = (await aws.client(EC2Client).send(request)).LaunchTemplateVersions;
  return {
    desired: group.DesiredCapacity,
    ids: instances.map((instance) => instance.InstanceId),
    template,
    script: atob(template.UserData),
  };
}

function setImage(Value: string) {
  return aws
    .client(SSMClient)
    .send(new PutParameterCommand({ Name: parameter, Type: "String", Value, Overwrite: true }));
}

test("the example deploys, though killed while its security group still has AWS's default rule", async () => {
  await using kill = await inject({
    on: "call",
    stack: stack.name,
    action: "CreateSecurityGroup",
    effect: { kill: "sandbox" },
  });
  const record = expectStatus(await stack.deploy(example), "SUCCEEDED");
  expect(await kill.release()).toBe(1);
  expect(record.resources).toContainEqual(
    expect.objectContaining({ name: "workers", health: "healthy", message: expect.stringContaining("of 6") }),
  );
  groupName = record.outputs.group;

  const { template } = await running();
  expect(template.MetadataOptions.HttpTokens).toBe("required");
  expect(calls({ stack: stack.name, action: "CreateSecurityGroup" })).toHaveLength(1);
  expect(await describeRules(template.SecurityGroupIds[0], aws)).toMatchObject([
    { IsEgress: true, Description: "Managed by Landfall" },
  ]);
});

test("a second apply changes nothing", async () => {
  const before = await running();
  expectStatus(await stack.deploy(example), "UNCHANGED");
  await expectNoChange(stack);
  expect(await running()).toEqual(before);
});

test("a failed instance refresh is rolled back to the old version", async () => {
  const bad = changed({ userData: "echo worker 2" }, { tags: { "landfall:simulate": "bad-refresh" } });
  const record = expectStatus(await stack.deploy(bad), "ROLLED_BACK");
  expect(record).toMatchObject({ code: "Unhealthy", reason: expect.stringContaining("instance refresh failed") });
  expect(record.resources).toContainEqual(
    expect.objectContaining({ name: "workers", health: "healthy", message: expect.stringContaining("version 1") }),
  );
  expect((await running()).script).toContain("worker 1");
});

test("the next good upload replaces the instances", async () => {
  await setImage(images[0]);
  const good = changed({ userData: "echo worker 3", imageId: parameter }, { desiredCapacity: undefined });
  expectStatus(await stack.deploy({ ...good, redeployOn: { parameterChange: true } }), "SUCCEEDED");
  expect(await running()).toMatchObject({ desired: 6, script: "echo worker 3", template: { ImageId: images[0] } });
});

test("a new image in the parameter redeploys the group, and keeps a capacity that the spec leaves out", async () => {
  await aws
    .client(AutoScalingClient)
    .send(new SetDesiredCapacityCommand({ AutoScalingGroupName: groupName, DesiredCapacity: 3 }));
  await setImage(images[1]);
  expectStatus(await stack.final(({ trigger }) => trigger.type === "parameterChange"), "SUCCEEDED");
  expect(await running()).toMatchObject({ desired: 3, template: { ImageId: images[1] } });
});

test("a forced redeploy replaces every instance, once, and sees no drift in that capacity", async () => {
  const [before, since] = [await running(), Date.now()];
  expect(expectStatus(await redeploy(stack, true), "SUCCEEDED").changes).toMatchObject({ update: 0 });
  expect(intersection((await running()).ids, before.ids)).toEqual([]);
  expect(calls({ stack: stack.name, action: "StartInstanceRefresh", since })).toHaveLength(1);
});

test("a destroy leaves nothing", () => expectDestroyLeavesNothing(stack));
