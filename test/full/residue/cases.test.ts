import { ECS } from "@aws-sdk/client-ecs";
import { IAM } from "@aws-sdk/client-iam";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { test } from "vitest";
import { aws } from "../../support/cloud.ts";
import { existingRole } from "../../support/existing.ts";
import { service } from "../../support/services.ts";
import { newStack } from "../../support/stack.ts";
import { imageIds } from "../fleet/existing.ts";
import { expectNoChange, expectStatus } from "../fleet/steps.ts";
import { plan } from "../live-state/steps.ts";
import { liveSettings } from "./settings.ts";

const [ecs, iam] = [aws.client(ECS), aws.client(IAM)];

test.concurrent("a rollback takes back the settings that only the failed release had, and what cannot go back is said", async ({
  expect,
}) => {
  const stack = await newStack("settings");
  const [imageId] = await imageIds(aws);
  const spec = ({
    image,
    targets = {},
    web = {},
    hosts = {},
    ebs = { encrypted: true },
    named = { protocolVersion: "HTTP2" },
  }) => ({
    version: 1,
    resources: {
      lb: {
        kind: "LoadBalancer",
        targetGroups: { web: { targetType: "ip", ...targets }, named: { name: stack.name, ...named } },
        listeners: { http: { targetGroup: "web" } },
      },
      hosts: {
        kind: "AutoScalingGroup",
        minSize: 0,
        maxSize: 1,
        launchTemplate: { imageId, instanceType: "t3.micro", blockDeviceMappings: [{ deviceName: "/dev/xvda", ebs }] },
        ...hosts,
      },
      web: service(image, {
        loadBalancers: [
          { targetGroupArn: "${lb.targetGroups.web.arn}", containerName: "container", containerPort: 80 },
        ],
        taskDefinition: { cpu: 256, memory: 512, container: { image, portMappings: [{ containerPort: 80 }] } },
        ...web,
      }),
    },
  });
  expectStatus(await stack.deploy(spec({ image: "nginx:1.27" })), "SUCCEEDED");
  const good = await liveSettings(stack.name);

  const bad = spec({
    image: "nginx:unhealthy",
    targets: { healthCheck: { path: "/ready", port: 9090 }, stickiness: { type: "lb_cookie" } },
    // The service was made with zone rebalancing, which ECS refuses beside these.
    web: { deploymentMaximumPercent: 100, deploymentMinimumHealthyPercent: 0 },
    hosts: { defaultInstanceWarmup: 60 },
    ebs: { encrypted: true, volumeSize: 40 },
  });
  const record = expectStatus(await stack.deploy(bad), "ROLLED_BACK");
  expect(record.code).not.toBe("ApplyFailed");
  expect(await liveSettings(stack.name)).toEqual(good);

  const dropped = spec({ image: "nginx:1.27", named: {} });
  const said = "lb.targets-named keeps its earlier protocolVersion, which the spec leaves out";
  expect((await plan(stack, dropped)).reason).toContain(said);
  expect(expectStatus(await stack.deploy(dropped), "SUCCEEDED").reason).toContain(said);
});

test.concurrent("a pasted definition registers as it was pasted, in the forms that ECS accepts", async ({ expect }) => {
  const stack = await newStack("pasted");
  const roleArn = await existingRole();
  // Its name ends as the random part of a whole ARN does.
  const { ARN } = await aws.client(SecretsManager).createSecret({ Name: `${stack.name}/db-secret`, SecretString: "x" });
  const options = { "awslogs-group": stack.name, "awslogs-create-group": "True", "awslogs-region": "us-east-1" };
  const container = {
    name: "site",
    image: "iis",
    memory: 1024,
    essential: true,
    secrets: [{ name: "DB", valueFrom: ARN.slice(0, -7) }],
    logConfiguration: { logDriver: "awslogs", options },
  };
  const pasted = { kind: "EcsTaskDefinition", networkMode: null, containerDefinitions: [container] };
  const { outputs } = expectStatus(
    await stack.deploy({
      version: 1,
      resources: { bare: { ...pasted, taskRoleArn: null }, named: { ...pasted, taskRoleArn: "existing" } },
      outputs: { bare: "${bare.arn}", named: "${named.arn}" },
    }),
    "SUCCEEDED",
  );
  const registered = async (taskDefinition) => (await ecs.describeTaskDefinition({ taskDefinition })).taskDefinition;
  const bare = await registered(outputs.bare);
  expect(bare.containerDefinitions).toMatchObject([container]);
  expect([bare.taskRoleArn, bare.networkMode]).toEqual([undefined, undefined]);
  expect((await registered(outputs.named)).taskRoleArn).toBe(roleArn);

  const RoleName = bare.executionRoleArn.split("/").at(-1);
  const [PolicyName] = (await iam.listRolePolicies({ RoleName })).PolicyNames;
  const policy = decodeURIComponent((await iam.getRolePolicy({ RoleName, PolicyName })).PolicyDocument);
  expect(policy).toContain(`${ARN.slice(0, -6)}??????`);
  expect(policy).toContain("logs:CreateLogGroup");
  await expectNoChange(stack);
});
