import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EKSClient, UpdateClusterConfigCommand } from "@aws-sdk/client-eks";
import { GetObjectCommand, ListObjectVersionsCommand, S3Client } from "@aws-sdk/client-s3";
import { CreateSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import pMap from "p-map";
import { test } from "vitest";
import { parse } from "yaml";
import { describeAddon, describeCluster, describeNodegroup } from "../../../shared/kinds/eks-cluster/describe.ts";
import { entriesOf, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { aws, calls, cloud } from "../../support/cloud.ts";
import { historyOf, until } from "../../support/executions.ts";
import { inject } from "../../support/faults.ts";
import { store } from "../../support/services.ts";
import { newStack } from "../../support/stack.ts";
import { clustersOf, instancesOf, planOf } from "./steps.ts";

const simulate = (outcome) => ({ "landfall:simulate": outcome });

/** A cluster in the default VPC with as few parts as it can have. */
function smallCluster(fields, top = {}) {
  const bare = { skipDefaultNodeGroup: true, skipDefaultSecurityGroups: true, useDefaultVpcCni: true };
  const addons = { kubeProxyAddonOptions: { enabled: false }, corednsAddonOptions: { enabled: false } };
  return {
    version: 1,
    resources: { cluster: { kind: "EksCluster", version: "1.33", ...bare, ...addons, ...fields } },
    outputs: { cluster: "${cluster.name}" },
    ...top,
  };
}

/** Every version of every object that the state bucket has had for a stack. */
async function storedFor(stack) {
  const s3 = aws.client(S3Client);
  const Bucket = cloud.installed.stateBucket;
  const versions = [];
  for (let page = { IsTruncated: true }; page.IsTruncated; versions.push(...(page.Versions ?? []))) {
    const from = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
    page = await s3.send(new ListObjectVersionsCommand({ Bucket, ...from }));
  }
  const read = async ({ Key, VersionId }) =>
    (await s3.send(new GetObjectCommand({ Bucket, Key, VersionId }))).Body.transformToString();
  return pMap(
    versions.filter(({ Key }) => Key.includes(stack.name)),
    read,
    { concurrency: 4 },
  );
}

test.concurrent("the example deploys, scales, upgrades and is destroyed, and its API key is never in clear", async ({
  expect,
}) => {
  const stack = await newStack("eks");
  const spec = parse(readFileSync("examples/eks.yaml", "utf8"));
  const { cluster, orchestrator } = spec.resources;
  const secret = randomUUID();
  const request = new CreateSecretCommand({
    Name: stack.name,
    SecretString: `pat.${orchestrator.accountId}.id.${secret}`,
  });
  orchestrator.apiKeySecret = (await aws.client(SecretsManagerClient).send(request)).ARN;

  const created = await stack.deploy(spec);
  expect(created).toMatchObject({ status: "SUCCEEDED", outputs: { orchestratorId: expect.stringMatching(/^orch-/) } });
  const { cluster: name, systemNodes, batchNodes, kubeconfig, oidcProviderArn } = created.outputs;
  const live = await describeCluster(name, aws);
  expect(live).toMatchObject({ version: "1.34", tags: { "landfall:stack": stack.name } });
  expect(JSON.parse(kubeconfig).clusters[0].cluster.server).toBe(live.endpoint);
  expect(oidcProviderArn).toContain(live.identity.oidc.issuer.replace("https://", ""));
  expect((await describeAddon(name, "vpc-cni", aws)).configurationValues).toContain(
    '"ENABLE_PREFIX_DELEGATION":"true"',
  );
  const [first] = await instancesOf(batchNodes);

  cluster.nodeGroups.batch.desiredCapacity = 2;
  cluster.managedNodeGroups.system.scalingConfig.desiredSize = 3;
  expect(await stack.deploy(spec)).toMatchObject({
    status: "SUCCEEDED",
    changes: { create: 0, update: 2, replace: 0, delete: 0 },
  });
  expect((await describeNodegroup(name, systemNodes, aws)).scalingConfig.desiredSize).toBe(3);
  expect((await instancesOf(batchNodes)).map(({ InstanceId }) => InstanceId)).toEqual([
    first.InstanceId,
    expect.any(String),
  ]);

  cluster.version = "1.35";
  expect(await stack.deploy(spec)).toMatchObject({
    status: "SUCCEEDED",
    changes: { create: 0, replace: 0, delete: 0 },
  });
  expect((await describeCluster(name, aws)).version).toBe("1.35");
  expect((await describeNodegroup(name, systemNodes, aws)).version).toBe("1.35");
  expect((await describeAddon(name, "coredns", aws)).addonVersion).toMatch(/^v1\.35/);
  expect((await instancesOf(batchNodes)).map(({ LaunchTemplate }) => LaunchTemplate.Version)).toEqual(["2", "2"]);

  expect(await stack.deploy({ version: 1, state: "absent" })).toMatchObject({ status: "DESTROYED" });
  expect([await describeCluster(name, aws), await instancesOf(batchNodes)]).toEqual([undefined, undefined]);

  const events = await stack.events();
  const logs = join(cloud.dir, "logs");
  const texts = [
    ...(await storedFor(stack)),
    JSON.stringify(events),
    JSON.stringify(await pMap(new Set(events.map(({ executionArn }) => executionArn)), historyOf)),
    ...readdirSync(logs).map((file) => readFileSync(join(logs, file), "utf8")),
  ];
  expect(texts.some((text) => /"platformApiKey":\s*\{[^}]*"ciphertext"/.test(text))).toBe(true);
  expect(texts.filter((text) => text.includes(secret))).toHaveLength(0);
});

test.concurrent("aws-auth and an upgrade change in place as planned, and an unreachable cluster is destroyed", async ({
  expect,
}) => {
  const stack = await newStack("eks-auth");
  // The group has a launch template, whose next version a plan cannot know.
  const fields = {
    authenticationMode: "CONFIG_MAP",
    managedNodeGroups: { web: { kubeletExtraArgs: "--max-pods=50" } },
  };
  const { status, reason, outputs } = await stack.deploy(smallCluster(fields));
  expect(status, reason).toBe("SUCCEEDED");

  const roleMappings = [{ roleArn: "arn:aws:iam::123456789012:role/team/ops", username: "ops", groups: ["ops"] }];
  const next = smallCluster({ ...fields, roleMappings, version: "1.34" });
  const planned = await planOf(stack, next);
  expect(planned.changes).toMatchObject({ create: 0, update: 4, replace: 0, delete: 0 });
  expect(await stack.deploy(next)).toMatchObject({ status: "SUCCEEDED", changes: planned.changes });
  const awsAuth = entriesOf(await readCheckpoint(store, stack.name)).find(({ type }) => type.endsWith(":ConfigMap"));
  expect(parse(awsAuth.inputs.data.mapRoles).map(({ rolearn }) => rolearn.split(":role/")[1])).toEqual([
    "ops",
    expect.stringMatching(/^[^/]+$/),
  ]);

  const resourcesVpcConfig = { endpointPublicAccess: false, endpointPrivateAccess: true };
  await aws.client(EKSClient).send(new UpdateClusterConfigCommand({ name: outputs.cluster, resourcesVpcConfig }));
  await until(async () => !(await describeCluster(outputs.cluster, aws)).resourcesVpcConfig.endpointPublicAccess);
  expect(await stack.deploy({ version: 1, state: "absent" })).toMatchObject({ status: "DESTROYED" });
  expect(await clustersOf(stack)).toEqual([]);
});

test.concurrent("a cluster that takes longer than the apply function may run is made once", async ({ expect }) => {
  const stack = await newStack("eks-slow");
  const limit = { function: "landfall-apply", stack: stack.name, timeoutSeconds: 60 };
  await using limited = await inject({ on: "invocation", ...limit, times: 99 });
  const upload = await stack.upload(smallCluster({ clusterTags: simulate("slow-70"), skipDefaultNodeGroup: false }));
  // The slice that starts the cluster has the short limit. Later ones need not, as a busy machine would starve them.
  await until(async () => (await clustersOf(stack)).length > 0);
  await limited.release();
  const record = await stack.final(upload);

  expect(record).toMatchObject({ status: "SUCCEEDED", changes: { replace: 0, delete: 0 } });
  expect(await clustersOf(stack)).toEqual([record.outputs.cluster]);
  expect(calls({ stack: stack.name, action: "CreateCluster" })).toHaveLength(1);
  expect(JSON.stringify(await historyOf(record.executionArn))).toContain("AWS is still working on cluster-eksCluster");
});

test.concurrent("a rollback leaves an upgraded control plane where it is, and says so", async ({ expect }) => {
  const stack = await newStack("eks-rollback");
  const managedNodeGroups = { web: { tags: simulate("bad-update") } };
  const { outputs } = await stack.deploy(smallCluster({ managedNodeGroups }));

  const record = await stack.deploy(smallCluster({ managedNodeGroups, version: "1.34" }));
  expect(record).toMatchObject({ status: "ROLLED_BACK", reason: expect.stringContaining("PodEvictionFailure") });
  expect(record.reason).toContain("stays at Kubernetes 1.34, because it cannot be downgraded to 1.33");
  expect(await describeCluster(outputs.cluster, aws)).toMatchObject({ status: "ACTIVE", version: "1.34" });

  expect(await stack.deploy(smallCluster({ managedNodeGroups, tags: { attempt: "2" } }))).toMatchObject({
    status: "REJECTED",
    reason: expect.stringContaining('cannot be downgraded to 1.33: set its version to "1.34"'),
  });
  expect(calls({ stack: stack.name, action: "UpdateClusterVersion" }).map(({ params }) => params.version)).toEqual([
    "1.34",
  ]);
});

test.concurrent("a failed update and a degraded group are reported in AWS's words, though the cluster is ACTIVE", async ({
  expect,
}) => {
  const stack = await newStack("eks-failing");
  const spec = (fields) =>
    smallCluster({ clusterTags: simulate("bad-update"), ...fields }, { rollout: { rollback: false } });
  const { outputs } = await stack.deploy(spec({}));

  expect(await stack.deploy(spec({ version: "1.34" }))).toMatchObject({
    status: "FAILED",
    reason: expect.stringMatching(/InsufficientFreeAddresses.*too few free IP addresses/),
  });
  expect(await stack.deploy(spec({ managedNodeGroups: { web: { tags: simulate("degraded") } } }))).toMatchObject({
    status: "FAILED",
    code: "Unhealthy",
    reason: expect.stringMatching(/is DEGRADED: AsgInstanceLaunchFailures: .*VcpuLimitExceeded/),
  });
  expect(await describeCluster(outputs.cluster, aws)).toMatchObject({ status: "ACTIVE", version: "1.33" });
});
