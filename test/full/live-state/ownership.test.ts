import { AuthorizeSecurityGroupIngressCommand, EC2Client } from "@aws-sdk/client-ec2";
import { CreateClusterCommand, DeleteClusterCommand, TagResourceCommand } from "@aws-sdk/client-ecs";
import { CreateListenerCommand, ElasticLoadBalancingV2Client } from "@aws-sdk/client-elastic-load-balancing-v2";
import { test } from "vitest";
import { describeCluster } from "../../../shared/kinds/ecs-cluster/describe.ts";
import { entriesOf, isManaged, readCheckpoint } from "../../../shared/store/checkpoint.ts";
import { aws, calls } from "../../support/cloud.ts";
import { until } from "../../support/executions.ts";
import { inject } from "../../support/faults.ts";
import { describeService, runningImage, specOf, store } from "../../support/services.ts";
import { newStack, unique } from "../../support/stack.ts";
import { attempt, bare, deleteService, ecs, writesOf } from "./steps.ts";

const ABSENT = { version: 1, state: "absent" };

test.concurrent("a service that another stack has made under a freed name survives an update, a removal and a destroy", async ({
  expect,
}) => {
  const [old, heir] = await Promise.all([newStack("old"), newStack("heir")]);
  const [updated, removed, destroyed] = ["updated", "removed", "destroyed"].map(unique);
  const named = (image, ...names) => Object.fromEntries(names.map((name) => [name, bare(image, { name })]));
  const handOver = async (...names) => {
    await deleteService(names.at(-1));
    expect((await heir.deploy(specOf(named("heir:1", ...names)))).status).toBe("SUCCEEDED");
  };
  await old.deploy(specOf(named("old:1", updated, removed, destroyed)));

  await handOver(removed);
  const removal = await attempt(old, specOf(named("old:1", updated, destroyed), { allowDestroy: [removed] }));
  expect(removal.status).toBe("SUCCEEDED");
  expect(removal.reason).toContain(`belongs to the stack ${heir.name}`);

  await handOver(removed, updated);
  const update = await attempt(old, specOf(named("old:2", updated, destroyed)));
  expect(update).toMatchObject({ status: "REJECTED", code: "NameTaken", writes: [] });
  expect(update.reason).toContain(heir.name);

  await handOver(removed, updated, destroyed);
  expect((await old.deploy(ABSENT)).status).toBe("DESTROYED");
  expect(entriesOf(await readCheckpoint(store, old.name)).filter(isManaged)).toEqual([]);
  expect(writesOf(old, 0).filter((action) => /^(Update|Delete)Service/.test(action))).toEqual([]);
  for (const name of [updated, removed, destroyed]) expect(await runningImage(name)).toBe("heir:1");
});

test.concurrent("a rollback does not touch a service that has changed hands during the rollout", async ({ expect }) => {
  const stack = await newStack("hands");
  const name = unique("hands");
  await stack.deploy(specOf({ web: bare("app:1", { name }) }));
  const upload = await stack.upload(specOf({ web: bare("app:hang", { name }) }, { rollout: { timeout: "10s" } }));
  await until(() => calls({ stack: stack.name, action: "UpdateService" }).length > 0);
  const { serviceArn: resourceArn } = await describeService(name);
  await ecs.send(new TagResourceCommand({ resourceArn, tags: [{ key: "landfall:stack", value: "other" }] }));

  expect(await stack.final(upload)).toMatchObject({ status: "FAILED", reason: expect.stringContaining("stack other") });
  expect(calls({ stack: stack.name, action: "UpdateService" })).toHaveLength(1);
});

test.concurrent("of two stacks that name one cluster at once, one gets it; one made by hand in its place is left alone", async ({
  expect,
}) => {
  const stacks = await Promise.all([newStack("first"), newStack("second")]);
  const name = unique("contested");
  const spec = specOf({ cluster: { kind: "EcsCluster", name, capacityProviders: ["FARGATE"] } });
  // The first create is held until the other stack has found the name free too.
  await using held = await inject({ on: "call", action: "CreateCluster", contains: name, effect: "holdRequest" });
  const records = Promise.all(stacks.map((stack) => attempt(stack, spec)));
  await held.struck();
  await until(() => stacks.every((stack) => calls({ stack: stack.name, action: "DescribeClusters" }).length > 0));
  await held.release();

  const won = (await records).findIndex(({ status }) => status === "SUCCEEDED");
  expect((await records)[1 - won]).toMatchObject({ status: "REJECTED", code: "NameTaken", writes: [] });

  await ecs.send(new DeleteClusterCommand({ cluster: name }));
  await ecs.send(new CreateClusterCommand({ clusterName: name, capacityProviders: ["FARGATE_SPOT"] }));
  expect(await attempt(stacks[won], ABSENT)).toMatchObject({ status: "DESTROYED", writes: [] });
  expect((await describeCluster(aws, name)).capacityProviders).toEqual(["FARGATE_SPOT"]);
});

test.concurrent("a listener and a rule that were added by hand are refused as someone else's", async ({ expect }) => {
  const stack = await newStack("by-hand");
  const specWith = (listeners, ingress) => ({
    version: 1,
    resources: {
      group: { kind: "SecurityGroup", ingress },
      lb: {
        kind: "LoadBalancer",
        securityGroups: ["${group.id}"],
        targetGroups: { web: { port: 80, targetType: "ip" } },
        listeners,
      },
    },
    outputs: { group: "${group.id}", lb: "${lb.arn}", targets: "${lb.targetGroups.web.arn}" },
  });
  const http = { port: 80, targetGroup: "web" };
  const { group, lb, targets } = (await stack.deploy(specWith({ http }, []))).outputs;
  const DefaultActions = [{ Type: "forward", TargetGroupArn: targets }];
  await aws
    .client(ElasticLoadBalancingV2Client)
    .send(new CreateListenerCommand({ LoadBalancerArn: lb, Port: 8080, Protocol: "HTTP", DefaultActions }));
  const IpPermissions = [{ IpProtocol: "tcp", FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: "10.0.0.0/8" }] }];
  await aws.client(EC2Client).send(new AuthorizeSecurityGroupIngressCommand({ GroupId: group, IpPermissions }));

  const rule = { protocol: "tcp", fromPort: 22, toPort: 22, cidrBlocks: ["10.0.0.0/8"] };
  const refused = await attempt(stack, specWith({ http, extra: { ...http, port: 8080 } }, [rule]));
  expect(refused).toMatchObject({ status: "REJECTED", code: "NameTaken", writes: [] });
  expect(refused.reason).toMatch(/lb\.listener-8080: \S+ already exists, and this stack did not make it/);
  expect(refused.reason).toMatch(/group\.ingress_tcp_22\S+: sgr-\w+ already exists/);
});
