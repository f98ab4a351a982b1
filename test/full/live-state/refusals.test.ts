import { test } from "vitest";
import { describeService, runningImage, specOf } from "../../support/services.ts";
import { newStack, unique } from "../../support/stack.ts";
import { attempt, bare, plan } from "./steps.ts";

test.concurrent("a named target group is renamed by creating first, and a replacement that needs its name is refused", async ({
  expect,
}) => {
  const stack = await newStack("targets");
  const specWith = (group, fields = {}) => ({
    version: 1,
    allowDestroy: ["lb"],
    resources: {
      lb: {
        kind: "LoadBalancer",
        targetGroups: { web: { targetType: "ip", ...group } },
        listeners: { http: { targetGroup: "web" } },
        ...fields,
      },
    },
    outputs: { group: "${lb.targetGroups.web.arn}" },
  });
  const [name, other] = [unique("one"), unique("two")];
  await stack.deploy(specWith({ name, port: 80 }));

  for (const spec of [specWith({ name, port: 8080 }), specWith({ name, port: 80 }, { internal: true })]) {
    const refused = await attempt(stack, spec);
    expect(refused).toMatchObject({ status: "REJECTED", code: "NameTaken", writes: [] });
    expect(refused.reason).toMatch(/cannot be replaced: .* another name, or none/);
    expect(await plan(stack, spec)).toMatchObject({
      status: "REJECTED",
      reason: expect.stringContaining(refused.reason),
    });
  }
  const renamed = await attempt(stack, specWith({ name: other, port: 8080 }));
  expect(renamed).toMatchObject({ status: "SUCCEEDED", outputs: { group: expect.stringContaining(other) } });
  expect(renamed.writes.filter((action) => /^(Create|Delete)/.test(action))).toEqual([
    "CreateTargetGroup",
    "DeleteTargetGroup",
  ]);
});

test.concurrent("a renamed service is made before the old one goes, and a taken name makes nothing", async ({
  expect,
}) => {
  const [stack, late] = await Promise.all([newStack("rename"), newStack("late")]);
  const [one, two] = [unique("one"), unique("two")];
  await stack.deploy(specOf({ web: bare("app:1", { name: one }) }));
  const renamed = await attempt(stack, specOf({ web: bare("app:1", { name: two }) }, { allowDestroy: ["web"] }));
  expect(renamed.status).toBe("SUCCEEDED");
  expect(renamed.writes.filter((action) => /^(Create|Delete)Service/.test(action))).toEqual([
    "CreateService",
    "DeleteService",
  ]);
  expect((await describeService(one)).status).toBe("INACTIVE");

  const refused = await attempt(late, specOf({ group: { kind: "SecurityGroup" }, web: bare("late:1", { name: two }) }));
  expect(refused).toMatchObject({ status: "REJECTED", code: "NameTaken", writes: [] });
  expect(refused.reason).toBe(
    `web: ${two} already exists, and belongs to web in the stack ${stack.name}; give another name, leave the name out, or delete the other first.`,
  );
  expect(await runningImage(two)).toBe("app:1");
});

test.concurrent("every allowDestroy entry that a change needs is named at once", async ({ expect }) => {
  const stack = await newStack("entries");
  const inCluster = bare("app:1", { cluster: "${cluster.arn}" });
  const specWith = (name) =>
    specOf({ cluster: { kind: "EcsCluster", name }, web: inCluster, api: inCluster }, { allowDestroy: ["cluster"] });
  await stack.deploy(specWith(unique("one")));

  const refused = await attempt(stack, specWith(unique("two")));
  expect(refused).toMatchObject({ status: "REJECTED", code: "DestroyNotAllowed", writes: [] });
  expect(refused.reason).toContain('"allowDestroy: [api, web]"');
});

test.concurrent("a target group that another stack uses is neither replaced nor left without a listener", async ({
  expect,
}) => {
  const [stack, importer] = await Promise.all([newStack("exporter"), newStack("importer")]);
  const web = { port: 3000, targetType: "ip" };
  const specWith = (targetGroups, listeners) => ({
    version: 1,
    allowDestroy: ["lb"],
    resources: { lb: { kind: "LoadBalancer", targetGroups, listeners } },
    outputs: { group: "${lb.targetGroups.web.arn}" },
  });
  const http = { port: 80, targetGroup: "web" };
  await stack.deploy(specWith({ web }, { http }));
  const tagged = { kind: "SecurityGroup", tags: { serves: "${front.group}" } };
  const uses = await importer.deploy({ version: 1, imports: { front: stack.name }, resources: { tagged } });
  expect(uses.status).toBe("SUCCEEDED");

  const next = { ...web, port: 4000 };
  for (const spec of [
    specWith({ web: next }, { http }),
    specWith({ web, next }, { http: { ...http, targetGroup: "next" } }),
  ]) {
    const refused = await attempt(stack, spec);
    expect(refused).toMatchObject({ status: "REJECTED", code: "StackImported", writes: [] });
    expect(refused.reason).toContain(`is used by ${importer.name} (output group)`);
    expect(await plan(stack, spec)).toMatchObject({
      status: "REJECTED",
      reason: expect.stringContaining(refused.reason),
    });
  }
  const beside = specWith(
    { web: { ...web, deregistrationDelay: 5 }, next },
    { http, other: { port: 8080, targetGroup: "next" } },
  );
  expect(await stack.deploy(beside)).toMatchObject({ status: "SUCCEEDED" });
});
