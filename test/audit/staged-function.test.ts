// It swaps the apply function's code, so it runs after the end-to-end tests and not among them.
import { execFileSync, execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { DescribeSecurityGroupsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { expect, onTestFinished, test } from "vitest";
import { stageImage } from "../../infra/image/stage.ts";
import { sealedEnvironment } from "../../local/environment.ts";
import { control } from "../../local/gateway/control.ts";
import { toolPath } from "../../local/tools.ts";
import { packagePath } from "../../shared/paths.ts";
import { fakeReleases } from "../image/fake-releases.ts";
import { pluginRelay } from "../image/plugin-relay.ts";
import { aws, cloud } from "../support/cloud.ts";
import { newStack } from "../support/stack.ts";

const NO_SUCH_USER = 54_321;
const isRoot = process.getuid() === 0;

/** Stands for the base image's Node, where any user can run it. */
function copyNode(folder: string): string {
  const node = toolPath("bin/node");
  const libraries = isRoot ? execFileSync("ldd", [node], { encoding: "utf8" }).match(/\/\S+/g) : [];
  if (libraries.length === 0) return node;
  for (const name of ["bin", "lib"]) mkdirSync(join(folder, name), { recursive: true });
  for (const library of libraries.filter((path) => path.startsWith(toolPath()))) {
    copyFileSync(library, join(folder, "lib", basename(library)));
  }
  copyFileSync(node, join(folder, "bin/node"));
  return join(folder, "bin/node");
}

/** The Dockerfile's variables, with its folders moved to where they are here. */
function imageVariables(context: string, tmp: string, path: string): Record<string, string> {
  const lines = readFileSync(join(context, "Dockerfile"), "utf8").matchAll(/^ENV (\w+)=(.*)$/gm);
  const moved = (value: string) =>
    value.replaceAll(/\/opt|^\/tmp$|\$PATH/g, (part) => ({ "/opt": `${context}/opt`, "/tmp": tmp, $PATH: path })[part]);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, moved(value)]));
}

test("the staged function deploys from a read-only folder, as a user with no passwd entry where the test is root", async () => {
  const root = mkdtempSync(join(tmpdir(), "landfall-staged-"));
  const [context, tmp, launcher] = ["context", "tmp", "launcher"].map((name) => join(root, name));
  onTestFinished(async () => {
    await control(cloud.endpoint, "useCode", "landfall-apply", packagePath("dist/functions/apply"));
    execFileSync("chmod", ["-R", "u+w", root]);
    rmSync(root, { recursive: true });
  });

  using relay = await pluginRelay(join(cloud.dir, "plugins/pulumi-resource-aws"), sealedEnvironment(cloud));
  await stageImage(context, fakeReleases(join(root, "releases"), relay.script));
  // The cloud's CLI takes the place of the release's.
  const inCloud = (command: string) => execSync(command, { env: sealedEnvironment(cloud), encoding: "utf8" }).trim();
  copyFileSync(inCloud("command -v pulumi"), join(context, "opt/pulumi/pulumi"));
  const node = copyNode(join(root, "base"));
  // The copied Node would look for its OpenSSL settings where it came from.
  const variables = {
    ...imageVariables(context, tmp, `${join(node, "..")}:/usr/bin:/bin`),
    LANDFALL_PULUMI_VERSION: inCloud("pulumi version").replace(/^v/, ""),
    TMPDIR: tmp,
    OPENSSL_CONF: "/dev/null",
  };

  mkdirSync(launcher);
  writeFileSync(
    join(launcher, "index.mjs"),
    `import { writeFileSync } from "node:fs";
    for (const name of Object.keys(process.env)) if (/^(PULUMI_|NODE_|LANDFALL_TOOLS|USER|HOME)/.test(name)) delete process.env[name];
    Object.assign(process.env, ${JSON.stringify(variables)});
    process.execPath = ${JSON.stringify(node)};
    process.chdir(${JSON.stringify(join(context, "task"))});
    if (${isRoot}) { process.setgroups([]); process.setgid(${NO_SUCH_USER}); process.setuid(${NO_SUCH_USER}); }
    writeFileSync(process.env.TMPDIR + "/uid", String(process.getuid()));
    export const { handler } = await import(process.cwd() + "/index.mjs");`,
  );
  mkdirSync(tmp);
  execFileSync("chmod", ["-R", "a-w", root]);
  chmodSync(root, 0o555);
  chmodSync(tmp, 0o777);
  await control(cloud.endpoint, "useCode", "landfall-apply", launcher);

  const stack = await newStack("staged");
  const record = await stack.deploy({
    version: 1,
    resources: { group: { kind: "SecurityGroup" } },
    outputs: { id: "${group.id}" },
  });

  expect(record.status, record.reason).toBe("SUCCEEDED");
  const { SecurityGroups } = await aws
    .client(EC2Client)
    .send(new DescribeSecurityGroupsCommand({ GroupIds: [String(record.outputs.id)] }));
  expect(SecurityGroups[0].Tags).toContainEqual({ Key: "landfall:stack", Value: stack.name });
  expect(Number(readFileSync(join(tmp, "uid"), "utf8"))).toBe(isRoot ? NO_SUCH_USER : process.getuid());
  expect(readFileSync("/etc/passwd", "utf8")).not.toContain(`:${NO_SUCH_USER}:`);
});
