import { describe, expect, test } from "vitest";
import { acquire } from "../../../functions/lease/acquire.ts";
import { publish } from "../../../functions/publish/publish.ts";
import { sweep } from "../../../functions/sweep/sweep.ts";
import { validate } from "../../../functions/validate/validate.ts";
import { updateHead } from "../../../shared/store/stack-head.ts";
import { memoryCloud } from "./memory-cloud.ts";

describe("an automatic trigger that is validated while another deployment holds the lease", () => {
  const automatic = (type, purpose = "deploy") => ({ purpose, stack: "web", trigger: { type }, cause: "event" });

  async function behind(text, status, type = "imagePush") {
    const { services, deploy, upload, start, finish } = memoryCloud();
    await deploy();
    const holder = await acquire(await upload(text), services);
    const waiting = await acquire(await start(automatic(type)), services);
    expect(waiting.next).toBe("Wait for lease");
    await finish(holder, status);
    return { services, next: await acquire(waiting, services) };
  }

  test.each(["imagePush", "parameterChange", "importChange", "drift"])(
    "deploys the version that has succeeded since: %s",
    async (type) => {
      const { services, next } = await behind(undefined, "SUCCEEDED", type);
      expect(next.next).toBe("Validate");
      const again = await acquire(await validate(next, services), services);
      expect(again).toMatchObject({ spec: { versionId: "v2" }, held: { wasDirty: false } });
    },
  );

  test("deploys the version that it validated if the other one failed", async () => {
    expect((await behind(undefined, "FAILED")).next).toMatchObject({ next: "Apply", spec: { versionId: "v1" } });
  });

  test.each(["DESTROYED", "FAILED"])("does not bring back a stack whose destruction ended %s", async (status) => {
    const { services, next } = await behind("version: 1\nstate: absent", status);
    expect(next.next).toBe("Validate");
    expect((await validate(next, services)).outcome).toMatchObject({ status: "REJECTED", code: "UnknownStack" });
  });

  test("checks no drift", async () => {
    const { services, deploy, upload, start } = memoryCloud();
    await deploy();
    expect((await start(automatic("drift", "driftCheck"))).next).toBe("Preview");
    await acquire(await upload(), services);
    expect((await start(automatic("drift", "driftCheck"))).next).toBe("Done");
  });
});

describe("an invocation that outlives its stopped execution", () => {
  /** Runs `work` to its end just before the next write under a folder of the state bucket. */
  function beforeWriting(answers, folder, work) {
    const { PutObject } = answers;
    answers.PutObject = async (input) => {
      if (input.Key.startsWith(folder)) {
        answers.PutObject = PutObject;
        await work();
      }
      return PutObject(input);
    };
  }

  test("leaves no lease if it acquires after the sweep", async () => {
    const { services, upload, statuses, head, announced } = memoryCloud();
    const run = await upload();
    statuses.set(run.executionArn, "ABORTED");
    await sweep({}, services);
    expect((await acquire(run, services)).next).toBe("Publish");
    expect((await head()).lease).toBeUndefined();
    expect(announced()).toEqual(["FAILED"]);
  });

  test("leaves no lease if it acquires during the sweep", async () => {
    const { services, answers, upload, statuses, head, announced } = memoryCloud();
    const run = await upload();
    statuses.set(run.executionArn, "ABORTED");
    beforeWriting(answers, "records/", () => acquire(run, services));
    await sweep({}, services);
    expect(announced()).toEqual(["STARTED", "FAILED"]);
    expect((await head()).lease).toBeUndefined();
  });

  test("makes its version the last good one if it publishes during the sweep", async () => {
    const { services, answers, deploy, upload, apply, statuses, head, announced } = memoryCloud();
    await deploy();
    const run = await apply(await acquire(await upload(), services));
    statuses.set(run.executionArn, "ABORTED");
    beforeWriting(answers, "records/", () => publish(run, services));
    await sweep({}, services);
    expect(announced().slice(2)).toContain("SUCCEEDED");
    expect(await head()).toMatchObject({ dirty: false, lastGood: { spec: { versionId: "v2" } } });
  });

  test("leaves the head alone if another deployment has run since", async () => {
    const { services, deploy, upload, apply, statuses, head } = memoryCloud();
    const run = await apply(await acquire(await upload(), services));
    statuses.set(run.executionArn, "ABORTED");
    await deploy();
    await publish(run, services);
    expect((await head()).lastGood.spec.versionId).toBe("v2");
  });
});

test("a lease whose execution cannot be found holds only until its deployment has a final record", async () => {
  const { services, upload, finish, statuses, head } = memoryCloud();
  const first = await acquire(await upload(), services);
  const { lease } = await head();
  statuses.delete(first.executionArn);
  const second = await upload();
  expect((await acquire(second, services)).next).toBe("Wait for lease");

  await finish(first);
  await updateHead(services.store, "web", (current) => ({ ...current, lease }));
  expect((await acquire(second, services)).next).toBe("Apply");
});
