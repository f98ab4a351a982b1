import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { ECS } from "@aws-sdk/client-ecs";
import { expect, test } from "vitest";
import { aws } from "../../support/cloud.ts";
import { describeService, service, specOf } from "../../support/services.ts";
import { newStack } from "../../support/stack.ts";
import { imageIds } from "../fleet/existing.ts";
import { expectStatus } from "../fleet/steps.ts";
import { plan } from "../live-state/steps.ts";

const [ecs, groups] = [aws.client(ECS), aws.client(AutoScaling)];

test("an upload sets the spec's counts, and a rollback lowers only those that the release raised", async () => {
  const stack = await newStack("counts");
  const [imageId] = await imageIds(aws);
  const launchTemplate = { imageId, instanceType: "t3.micro" };
  const spec = (image: string, raised = 1) =>
    specOf({
      web: service(image, { desiredCount: 2 }),
      api: service("nginx:1.27", { desiredCount: raised }),
      hosts: { kind: "AutoScalingGroup", minSize: 1, maxSize: 4, desiredCapacity: 1, launchTemplate },
    });
  const { outputs } = expectStatus(await stack.deploy(spec("nginx:1.27")), "SUCCEEDED");
  const AutoScalingGroupName = outputs.hosts;
  const counts = async () => ({
    web: (await describeService(outputs.web)).desiredCount,
    api: (await describeService(outputs.api)).desiredCount,
    hosts: (await groups.describeAutoScalingGroups({ AutoScalingGroupNames: [AutoScalingGroupName] }))
      .AutoScalingGroups[0].DesiredCapacity,
  });
  await ecs.updateService({ service: outputs.web, desiredCount: 7 });
  await groups.setDesiredCapacity({ AutoScalingGroupName, DesiredCapacity: 3 });

  const failed = expectStatus(await stack.deploy(spec("nginx:crash", 3)), "ROLLED_BACK");
  expect(await counts()).toEqual({ web: 7, api: 1, hosts: 3 });
  expect(failed.reason).toContain("The rollback leaves the desiredCount of web at 7");

  const planned = await plan(stack, spec("nginx:1.27"));
  expect(planned.steps.map(({ name, fields }) => `${name} ${fields}`).sort()).toEqual([
    "hosts desiredCapacity",
    "web desiredCount",
  ]);
  expect(planned.notes).toContain("The spec takes the desiredCount of web from 7 to 2.");

  const next = expectStatus(await stack.deploy(spec("nginx:1.27")), "SUCCEEDED");
  expect(await counts()).toEqual({ web: 2, api: 1, hosts: 1 });
  expect(next.reason).toContain("The spec takes the desiredCount of web from 7 to 2.");
  expect(next.reason).toContain("The spec takes the desiredCapacity of hosts from 3 to 1.");
});
