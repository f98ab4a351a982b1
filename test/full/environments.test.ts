import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CloudFormation } from "@aws-sdk/client-cloudformation";
import { ECS } from "@aws-sdk/client-ecs";
import { SSM } from "@aws-sdk/client-ssm";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { aws, calls, cli, stagingAws } from "../support/cloud.ts";
import { newRepository } from "../support/images.ts";
import { runningImage, taskDefinitionOf } from "../support/services.ts";
import { newStack, TestStack, unique } from "../support/stack.ts";

const cwd = mkdtempSync(join(tmpdir(), "landfall-environments-"));
afterAll(() => rmSync(cwd, { recursive: true }));

async function landfall(...args) {
  const { stdout, stderr } = await cli([...args, "--json"], { cwd });
  return { stderr, ...JSON.parse(stdout || "{}") };
}

test.concurrent("one file serves two accounts, and production gets the digest that staging verified", async () => {
  const name = unique("api");
  const [staging, prod] = [`staging/${name}`, await TestStack.named(`prod/${name}`)];
  const repository = await newRepository();
  const file = (memory) => `version: 1
variables:
  tag: { keep: true }
  count: { default: 1 }
environments:
  staging/: {}
  prod/: { count: 3 }
resources:
  api:
    kind: EcsService
    launchType: FARGATE
    desiredCount: \${var.count}
    taskDefinition: { cpu: 256, memory: ${memory}, container: { image: "${repository.image.replace("live", "${var.tag}")}" } }
outputs: { api: "\${api.name}" }
`;
  writeFileSync(join(cwd, "api.yaml"), file(512));
  const verified = `${repository.image.replace("live", "1.10")}@${await repository.push("1", "1.10")}`;

  expect((await landfall("promote", staging, prod.name)).stderr).toContain("has no verified deployment");
  expect((await landfall("deploy", "api.yaml", "--stack", staging)).reason).toContain('"tag" has no value');
  const staged = await landfall("deploy", "api.yaml", "--stack", staging, "--set", "tag=1.10");
  const { services } = await stagingAws.client(ECS).describeServices({ services: [staged.outputs.api] });
  expect([staged.status, services[0].runningCount]).toEqual(["SUCCEEDED", 1]);

  await repository.push("2", "1.10");
  const { status, outputs } = await landfall("promote", staging, prod.name);
  expect([status, await runningImage(outputs.api)]).toEqual(["SUCCEEDED", verified]);

  expect((await prod.deploy(file(1024))).status).toBe("SUCCEEDED");
  expect([(await taskDefinitionOf(outputs.api)).memory, await runningImage(outputs.api)]).toEqual(["1024", verified]);

  const shown = (await cli(["show", prod.name])).stdout;
  expect(shown).toContain(`# The image was ${verified}`);
  expect(parse(shown).resources.api).toMatchObject({ desiredCount: 3, taskDefinition: { memory: 1024 } });
  writeFileSync(join(cwd, "api.yaml"), file(1024));
  expect(parse((await cli(["render", "api.yaml", "--stack", prod.name], { cwd })).stdout)).toEqual(parse(shown));

  const gone = `${file(512)}digests: { api.taskDefinition.container.image: "1.10@sha256:${"0".repeat(64)}" }`;
  expect(await prod.deploy(gone)).toMatchObject({ status: "REJECTED", code: "Unresolved" });
});

test.concurrent("a spec imports plain parameters and CloudFormation's outputs, and follows a parameter", async () => {
  const stack = await newStack("imports");
  const [path, StackName] = [`/${unique("shop")}/db`, unique("legacy")];
  const put = (name, Value, Type = "String") =>
    aws.client(SSM).putParameter({ Name: `${path}/${name}`, Value, Type, Overwrite: true });
  await Promise.all(Array.from({ length: 12 }, (_, number) => put(`filler-${number}`, "x")));
  await Promise.all([
    put("replica/host", "one"),
    put("zones", "a,b", "StringList"),
    put("password", "hidden", "SecureString"),
  ]);
  const TemplateBody = JSON.stringify({
    Resources: { Queue: { Type: "AWS::SQS::Queue" } },
    Outputs: { VpcId: { Value: "vpc-1" } },
  });
  await aws.client(CloudFormation).createStack({ StackName, TemplateBody });
  const spec = (outputs) => ({
    version: 1,
    imports: { db: { parameters: path }, old: { cloudFormation: StackName } },
    redeployOn: { parameterChange: true },
    resources: {},
    outputs,
  });

  const refused = await stack.deploy(spec({ password: "${db.password}", vpc: "${old.Vpc}" }));
  expect(refused).toMatchObject({ status: "REJECTED", code: "InvalidImport" });
  expect(refused.errors.map(({ message }) => message).join()).toMatch(/SecureString cannot be imported.*use VpcId/);

  const { outputs } = await stack.deploy(
    spec({ host: "${db.replica.host}", zones: "${db.zones}", vpc: "${old.VpcId}" }),
  );
  expect(outputs).toEqual({ host: "one", zones: ["a", "b"], vpc: "vpc-1" });
  expect(calls({ stack: stack.name, action: "GetParametersByPath" }).some(({ params }) => params.NextToken)).toBe(true);

  await put("replica/host", "two");
  const followed = await stack.final((record) => record.outputs.host === "two");
  expect(followed.trigger.type).toBe("parameterChange");
});
