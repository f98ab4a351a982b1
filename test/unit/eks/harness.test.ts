import * as pulumi from "@pulumi/pulumi";
import { describe, expect, test } from "vitest";
import { readApiKey } from "../../../shared/kinds/harness-orchestrator/api-key.ts";
import { cronFault } from "../../../shared/kinds/harness-orchestrator/cron.ts";
import { orchestratorFields } from "../../../shared/kinds/harness-orchestrator/fields.ts";
import { ORCHESTRATOR, ORCHESTRATOR_CONFIG } from "../../../shared/kinds/harness-orchestrator/look-ups.ts";
import { account } from "./account.ts";
import { build, complaints } from "./build.ts";

const KEY = "pat.acct.id.hunter2";
const SECRET = "arn:aws:secretsmanager:us-east-1:123456789012:secret:harness-AbCdEf";
const COMMON = { accountId: "acct", apiKeySecret: SECRET, distribution: { ondemandReplicaPercentage: 30 } };
const REGISTER = { clusterEndpoint: "https://api.example.com", k8sConnectorId: "cost" };
const appliesTo = { consolidation: true, harnessPodEviction: false, reverseFallback: true };
const window = (details) => ({
  replacementSchedule: {
    windowType: "Custom",
    appliesTo,
    windowDetails: { days: ["MON"], timeZone: "UTC", ...details },
  },
});
const budget = (fields) => ({ binpacking: { disruption: { budgets: [{ nodes: "1", ...fields }] } } });
const orchestrator = (fields) =>
  build("HarnessOrchestrator", { ...COMMON, ...fields }, { cloud: account({ [SECRET]: KEY }) });

describe("the plugin's inputs", () => {
  test("every field arrives", async () => {
    const registration = { ...REGISTER, name: "shop", region: "eu-west-1" };
    const config = {
      disabled: true,
      distribution: {
        ondemandReplicaPercentage: 40,
        baseOndemandCapacity: 2,
        selector: "ALL",
        strategy: "LeastInterrupted",
      },
      binpacking: {
        podEviction: { threshold: { cpu: 60, memory: 70.5 } },
        disruption: {
          criteria: "WhenEmpty",
          delay: "5m",
          budgets: [
            { nodes: "10%", reasons: ["Drifted", "Empty"], schedule: { frequency: "@monthly", duration: "1h30m" } },
          ],
        },
      },
      nodePreferences: { ttl: "Never", reverseFallbackInterval: "6h" },
      commitmentIntegration: { enabled: true, masterAccountId: "012345678901" },
      ...window({
        days: ["SAT", "SUN"],
        timeZone: "Asia/Kolkata",
        allDay: false,
        startTime: "01:30",
        endTime: "24:00",
      }),
    };
    const fields = { ...COMMON, endpoint: "https://harness.example.com/gateway", ...registration, ...config };
    expect(Object.keys(orchestratorFields.shape).filter((field) => !(field in fields))).toEqual(["orchestratorId"]);

    const { sent, attributes } = await orchestrator(fields);
    expect(sent("pulumi:providers:harness", "it")).toEqual({
      endpoint: "https://harness.example.com/gateway",
      accountId: "acct",
      platformApiKey: { [pulumi.runtime.specialSigKey]: pulumi.runtime.specialSecretSig, value: KEY },
    });
    expect(sent(ORCHESTRATOR, "it")).toEqual(registration);
    expect(sent(ORCHESTRATOR_CONFIG, "it.config")).toEqual({ orchestratorId: "it-id", ...config });
    expect(attributes).toEqual({ id: "it-id", name: "shop" });
  });

  test("defaults are filled in, and times take the form that Harness gives back", async () => {
    const { sent } = await orchestrator({ ...REGISTER, ...window({ startTime: "9:00" }) });
    expect(sent("pulumi:providers:harness", "it").endpoint).toBe("https://app.harness.io/gateway");
    expect(sent(ORCHESTRATOR, "it")).toEqual({
      ...REGISTER,
      name: expect.stringMatching(/^eks-it-\w{8}$/),
      region: "us-east-1",
    });
    expect(sent(ORCHESTRATOR_CONFIG, "it.config")).toEqual({
      orchestratorId: "it-id",
      disabled: false,
      distribution: {
        ondemandReplicaPercentage: 30,
        baseOndemandCapacity: 0,
        selector: "SpotReady",
        strategy: "CostOptimized",
      },
      ...window({ allDay: false, startTime: "09:00", endTime: "23:59" }),
    });
  });

  test("an existing orchestrator is only configured", async () => {
    const { sent, names, attributes } = await orchestrator({ orchestratorId: "orch-1" });
    expect(names(ORCHESTRATOR)).toEqual([]);
    expect(sent(ORCHESTRATOR_CONFIG, "it.config").orchestratorId).toBe("orch-1");
    expect(attributes).toEqual({ id: "orch-1", name: "" });
  });

  test("the plugin's version and source are pinned", async () => {
    const { options } = await orchestrator(REGISTER);
    const pinned = { version: "0.16.0", pluginDownloadURL: "github://api.github.com/pulumi" };
    expect([options(ORCHESTRATOR, "it"), options(ORCHESTRATOR_CONFIG, "it.config")]).toMatchObject([pinned, pinned]);
  });
});

describe("the API key", () => {
  const keyIn = (text) => readApiKey(SECRET, account({ [SECRET]: text }).aws);

  test.each([KEY, `${KEY}\r\n`, `\uFEFF${KEY}`, `"${KEY}"`, `{"apiKey": "${KEY}"}\n`])(
    "is read from %j",
    async (text) => {
      expect(await keyIn(text)).toBe(KEY);
    },
  );

  test.each(["", `{"a": "${KEY}", "b": "c"}`, `{"a": "${KEY}"`, `key: ${KEY}`])(
    "is not guessed from %j, nor quoted",
    async (text) => {
      const { message } = await keyIn(text).catch((error) => error);
      expect(message).toContain("must hold just the API key");
      expect(message).not.toContain("hunter2");
    },
  );

  test("names a secret that is missing", async () => {
    await expect(readApiKey(SECRET, account().aws)).rejects.toThrow(`${SECRET} does not exist`);
  });

  test("is not echoed when it was pasted in place of the ARN", () => {
    const { errors } = complaints("HarnessOrchestrator", { ...COMMON, ...REGISTER, apiKeySecret: KEY });
    expect(errors).toEqual([expect.stringContaining("never the key itself")]);
    expect(errors[0]).not.toContain("hunter2");
  });
});

test.each([
  [{ k8sConnectorId: undefined }, "Give clusterEndpoint and k8sConnectorId"],
  [
    { orchestratorId: "orch-1", clusterEndpoint: undefined },
    "k8sConnectorId cannot be set together with orchestratorId",
  ],
  [{ endpoint: "http://harness.example.com" }, "https://"],
  [{ endpoint: "app.harness.io" }, "https://"],
  [{ clusterEndpoint: "api.example.com" }, "https://"],
  [{ distribution: { ondemandReplicaPercentage: 101 } }, "100"],
  [{ distribution: { ondemandReplicaPercentage: 0.5 } }, "ondemandReplicaPercentage"],
  [{ distribution: { ondemandReplicaPercentage: 1, selector: "Some" } }, "SpotReady"],
  [{ binpacking: { podEviction: { threshold: { cpu: 50 } } } }, "memory"],
  [{ nodePreferences: { ttl: "2d" } }, "48h"],
  [{ nodePreferences: { reverseFallbackInterval: "" } }, "10m"],
  [{ commitmentIntegration: { enabled: true, masterAccountId: "" } }, "masterAccountId"],
  [budget({ nodes: "101%" }), "percentage"],
  [budget({ schedule: { frequency: "0 25 * * *", duration: "1h" } }), "The hour must be"],
  [budget({ schedule: { frequency: "@daily", duration: "30s" } }), "hours or minutes"],
  [{ replacementSchedule: { windowType: "Custom", appliesTo } }, "needs windowDetails"],
  [
    { replacementSchedule: { ...window({}).replacementSchedule, windowType: "Always" } },
    "only for the windowType Custom",
  ],
  [window({ days: [] }), "days"],
  [window({ days: ["MON", "MON"] }), "only once"],
  [window({ timeZone: "Mars/Olympus" }), "IANA"],
  [window({ timeZone: "+01:00" }), "IANA"],
  [window({ timeZone: "europe/berlin" }), "as Europe/Berlin"],
  [window({ startTime: "24:30" }), "time of day"],
  [window({ startTime: "9:00", endTime: "09:00" }), "never opens"],
  [window({ allDay: true, endTime: "10:00" }), "no effect"],
])("rejects %j", (fields, words) => {
  expect(complaints("HarnessOrchestrator", { ...COMMON, ...REGISTER, ...fields }).errors).toEqual([
    expect.stringContaining(words),
  ]);
});

test.each([
  ["*/15 9-17 * jan-MAR mon,wed", true],
  ["0 0 1 * ?", true],
  ["@weekly", true],
  ["@fortnightly", false],
  ["0 0 * * * *", false],
  ["0 0 0 * *", false],
  ["0 0 * * fri-mon", false],
  ["0 0 * foo *", false],
  ["*/0 * * * *", false],
])("the schedule %j is valid: %s", (schedule, valid) => {
  expect(cronFault(schedule) === undefined).toBe(valid);
});
