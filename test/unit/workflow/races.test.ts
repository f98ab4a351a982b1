import { describe, expect, test } from "vitest";
import { acquire } from "../../../functions/lease/acquire.ts";
import { validate } from "../../../functions/validate/validate.ts";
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
