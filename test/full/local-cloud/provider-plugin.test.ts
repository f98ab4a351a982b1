// The adapter as a plugin of the real engine.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { SecurityGroup } from "@pulumi/aws/ec2/securityGroup.js";
import { Provider } from "@pulumi/aws/provider.js";
import { Parameter } from "@pulumi/aws/ssm/parameter.js";
import { LocalWorkspace } from "@pulumi/pulumi/automation/index.js";
import { expect, test } from "vitest";
import { sealedEnvironment } from "../../../local/environment.ts";
import { OWNER, processesOf } from "../../../local/processes.ts";
import { cloud } from "../../support/cloud.ts";
import { until } from "../../support/executions.ts";
import { unique } from "../../support/stack.ts";

test("the engine keeps a half-made resource, encrypts sensitive outputs, and leaves no plugin running", async () => {
  const name = unique("adapter");
  const owner = `${cloud.id}/${name}/`;
  const workDir = await mkdtemp(join(cloud.tmp, "stack-"));
  const stack = await LocalWorkspace.createStack(
    { stackName: name, workDir },
    {
      projectSettings: { name: "test", runtime: "nodejs", backend: { url: `file://${workDir}` } },
      envVars: { ...sealedEnvironment(cloud), [OWNER]: owner, PULUMI_CONFIG_PASSPHRASE: "test" },
    },
  );
  const withPeers = (securityGroups) => async () => {
    const provider = new Provider("aws", { region: "us-east-1" });
    const dependsOn = new Parameter("token", { name, type: "SecureString", value: "open sesame" }, { provider });
    const ingress = [{ protocol: "tcp", fromPort: 1, toPort: 1, self: true, securityGroups }];
    new SecurityGroup("group", { name, ingress }, { provider, dependsOn });
  };

  await expect(stack.up({ program: withPeers(["sg-0123456789abcdef0"]) })).rejects.toThrow("InvalidGroup.NotFound");
  const { summary } = await stack.up({ program: withPeers([]), refresh: true });
  expect(summary.resourceChanges).toEqual({ same: 3, update: 1 });

  const { deployment } = await stack.exportStack();
  const { outputs } = deployment.resources.find(({ type }) => type.endsWith(":Parameter"));
  expect(outputs.value).toMatchObject({ plaintext: '"open sesame"' });
  expect(JSON.stringify({ ...outputs, value: undefined })).not.toContain("sesame");
  await until(async () => (await processesOf(owner)).length === 0);
});

test.each([
  ["it is killed", (plugin) => plugin.kill("SIGKILL")],
  ["the engine is gone", (plugin) => plugin.stdin.end()],
])("Terraform ends with the adapter when %s", async (_, end) => {
  const owner = `${cloud.id}/${unique("plugin")}/`;
  const plugin = spawn("pulumi-resource-aws", { env: { ...sealedEnvironment(cloud), [OWNER]: owner } });
  await once(plugin.stdout, "data");
  expect(await processesOf(owner)).toContainEqual({
    pid: expect.any(Number),
    command: expect.stringMatching(/^\S+terraform-provider-aws/),
  });
  end(plugin);
  await until(async () => (await processesOf(owner)).length === 0);
});
