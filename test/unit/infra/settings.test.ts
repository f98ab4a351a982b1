import { GetAccountSettingsCommand } from "@aws-sdk/client-lambda";
import { describe, expect, test } from "vitest";
import { canReserve, checkLimits, strandedStacks } from "../../../infra/account/checks.ts";
import { readSettingsFile } from "../../../infra/account/settings-file.ts";
import { functionSettings, layoutOf } from "../../../infra/layout.ts";
import { parseInstallSettings } from "../../../infra/settings.ts";
import { readSettings, roleMark } from "../../../shared/settings.ts";

const read = (text: string | Buffer) => readSettingsFile("s.yaml", Buffer.from(text), "eu-west-1");
const layoutWith = (targets, more = {}) =>
  layoutOf(parseInstallSettings({ region: "eu-west-1", targets, ...more }), "aws", "111111111111");

describe("a settings file", () => {
  test("may be empty", () => {
    expect(read("# nothing yet\n")).toMatchObject({
      region: "eu-west-1",
      driftSchedule: "rate(6 hours)",
      targets: [{ prefix: "", importsFrom: [] }],
      apply: { memoryMb: 3008, timeoutSeconds: 900, concurrency: 10 },
    });
  });

  test("reads the same with a byte order mark, CRLF, or an account id without quotes", () => {
    const clean = read('targets:\n  - prefix: prod/\n    account: "012345678901"\n');
    expect(read("\uFEFFtargets:\r\n  - prefix: prod/\r\n    account: 012345678901\r\n")).toEqual(clean);
    expect(read("name: 007\rregion: eu-west-1\r")).toEqual(read('name: "007"'));
    expect(read('{"targets": [{"prefix": "prod/", "account": "012345678901"}]}')).toEqual(clean);
  });

  test.each([
    ["regoin: us-east-1", 's.yaml:1:9: Unrecognized key: "regoin"'],
    ["targets:\n  - prefix: prod", "s.yaml:2:13: A prefix is empty or ends in a slash"],
    ["targets:\n  - prefix: specs/prod/", 'Leave out "specs/"'],
    ["targets: [{prefix: a/}, {prefix: a/}]", 'Another target has the prefix "a/"'],
    ["targets: [{prefix: a/, importsFrom: [b/]}]", 'No target has the prefix "b/"'],
    ["targets: [{prefix: a/, account: 1234-5678-9012}]", "An account id has 12 digits"],
    ['targets: [{prefix: a/, installRoleArn: "arn:aws:iam::222222222222:role/x"}]', "Set the target's account"],
    ['targets: [{prefix: a/, passRoles: ["arn:aws:iam::111111111111:role/*"]}]', "the ARN of one IAM role"],
    ['targets: [{prefix: a/, workloadActions: ["iam:*"]}]', "leave the boundary"],
    ['targets: [{prefix: a/, workloadActions: ["*"]}]', "Expected an IAM action"],
    ["driftSchedule: rate(1 hours)", "Expected an EventBridge schedule"],
    ["logRetentionDays: 100", "logRetentionDays"],
    ["region: a\nregion: b", "s.yaml:2:1: Invalid YAML or JSON: Map keys must be unique"],
    ["name: a\n---\nname: b", "s.yaml:2:1: The file holds several YAML documents"],
    ["```yaml\nname: a\n```", "s.yaml:1:1: This is the fence of a Markdown code block"],
    ["name: *a", "s.yaml:1:7: No anchor has this name"],
    [Buffer.from("\uFEFFname: x", "utf16le"), "Save it as UTF-8"],
  ])("with %j is refused", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});

test("names of an install are a stored format", () => {
  const layout = layoutWith([{ prefix: "" }, { prefix: "prod/", account: "222222222222", region: "us-east-2" }]);
  expect(readSettings({ LANDFALL_SETTINGS: functionSettings(layout, "key") })).toMatchInlineSnapshot(`
    {
      "eventBus": "landfall",
      "install": "landfall-111111111111-eu-west-1",
      "region": "eu-west-1",
      "secretsKeyArn": "key",
      "settleSeconds": 30,
      "specBucket": "landfall-specs-111111111111-eu-west-1",
      "stateBucket": "landfall-state-111111111111-eu-west-1",
      "stateMachineArn": "arn:aws:states:eu-west-1:111111111111:stateMachine:landfall",
      "targets": [
        {
          "boundaryArn": "arn:aws:iam::111111111111:policy/landfall/landfall-boundary-default-7ab6ae",
          "importsFrom": [],
          "passRoles": [],
          "prefix": "",
          "readRoleArn": "arn:aws:iam::111111111111:role/landfall/landfall-read-default-7ab6ae",
          "region": "eu-west-1",
          "roleArn": "arn:aws:iam::111111111111:role/landfall/landfall-deploy-default-7ab6ae",
          "rolePath": "/landfall-workloads/7ab6ae/default/",
        },
        {
          "boundaryArn": "arn:aws:iam::222222222222:policy/landfall/landfall-boundary-prod-7ab6ae",
          "importsFrom": [],
          "passRoles": [],
          "prefix": "prod/",
          "readRoleArn": "arn:aws:iam::222222222222:role/landfall/landfall-read-prod-7ab6ae",
          "region": "us-east-2",
          "roleArn": "arn:aws:iam::222222222222:role/landfall/landfall-deploy-prod-7ab6ae",
          "rolePath": "/landfall-workloads/7ab6ae/prod/",
        },
      ],
    }
  `);
});

test("the functions are told which roles may be passed, unless that would not fit Lambda's environment", () => {
  const roles = Array.from({ length: 500 }, (_, index) => `arn:aws:iam::111111111111:role/r${index}`);
  const toldOf = (passRoles) =>
    readSettings({ LANDFALL_SETTINGS: functionSettings(layoutWith([{ prefix: "", passRoles }]), "key") }).targets[0]
      .passRoles;
  expect(toldOf(roles.slice(0, 2))).toEqual(roles.slice(0, 2).map(roleMark));
  expect(toldOf(roles)).toBeUndefined();
});

test("prefixes that look alike get roles of their own, within IAM's 64 characters", () => {
  const prefixes = [
    "",
    "default/",
    "prod/",
    "Prod/",
    "a/b/",
    "a.b/",
    "ab/",
    `${"x".repeat(20)}/`,
    `${"x".repeat(60)}/`,
  ];
  const { targets } = layoutWith(
    prefixes.map((prefix) => ({ prefix })),
    { name: "x".repeat(12) },
  );
  const names = targets.map(({ deployRole }) => deployRole.name.toLowerCase());
  expect(new Set(names).size).toBe(prefixes.length);
  expect(Math.max(...names.map((name) => name.length))).toBeLessThanOrEqual(64);
});

test("settings that would not fit Lambda's environment or one policy are refused", () => {
  const targets = (count: number) => Array.from({ length: count }, (_, index) => ({ prefix: `staging${index}/` }));
  expect(() => checkLimits(layoutWith(targets(8)))).not.toThrow();
  expect(() => checkLimits(layoutWith(targets(12)))).toThrow("second install");
  const workloadActions = Array.from({ length: 200 }, (_, index) => `textract:Action${index}`);
  expect(() => checkLimits(layoutWith([{ prefix: "", workloadActions }]))).toThrow("too long for an IAM policy");
});

test.each([
  ["stays", [{ prefix: "" }, { prefix: "staging/" }], []],
  ["moves to another region", [{ prefix: "", region: "us-east-2" }], ["prod/web"]],
  ["moves to another account", [{ prefix: "", account: "222222222222" }], ["prod/web"]],
  ["falls to a new target in the same account", [{ prefix: "" }, { prefix: "prod/" }], ["prod/web"]],
  ["loses its target", [{ prefix: "staging/" }], ["prod/web"]],
])("an upgrade in which a deployed stack %s", (_, targets, stranded) => {
  const heads = [
    { stack: "prod/web", place: { accountId: "111111111111", region: "eu-west-1" } },
    { stack: "prod/gone" },
  ];
  expect(strandedStacks(heads, layoutWith([{ prefix: "" }]), layoutWith(targets))).toEqual(stranded);
});

test.each([
  ["a new account", 10, undefined, false],
  ["an ordinary account", 1000, undefined, true],
  ["an account one short", 109, undefined, false],
  ["an upgrade that already holds its share", 100, 10, true],
])("reserving ten executions in %s", async (_, unreserved, reserved, possible) => {
  const send = async (command: object) => {
    if (command instanceof GetAccountSettingsCommand)
      return { AccountLimit: { UnreservedConcurrentExecutions: unreserved } };
    if (reserved) return { ReservedConcurrentExecutions: reserved };
    throw Object.assign(new Error("Function not found"), { name: "ResourceNotFoundException" });
  };
  expect(await canReserve({ client: () => ({ send }) as never }, layoutWith([{ prefix: "" }]), 10)).toBe(possible);
});
