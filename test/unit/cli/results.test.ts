import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { appLogs } from "../../../cli/commands/app-logs.ts";
import { run } from "../../../cli/commands/run.ts";
import { printRecord } from "../../../cli/report.ts";
import { sourceOfFile } from "../../../cli/source.ts";
import { sourceFromMetadata, sourceToMetadata } from "../../../shared/contract/source-metadata.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { awsError, captured, fakeInstallation, record } from "./fake-installation.ts";

const denied = () => {
  throw awsError("AccessDeniedException");
};

describe("where a spec came from", () => {
  test("survives the metadata, which it never overfills", () => {
    const source = { commit: "4f2a91c", url: "https://ci.example/a%20b", message: "Größe: 100% 🚀" };
    expect(sourceFromMetadata(sourceToMetadata(source))).toEqual(source);
    const long = sourceToMetadata({
      commit: "a".repeat(80),
      url: `https://${"x".repeat(400)}`,
      message: "語".repeat(999),
    });
    expect(JSON.stringify(long)).toMatch(/^[ -~]{1000,1600}$/);
  });

  test("is read as typed into aws s3 cp, and takes no address that could run code", () => {
    const typed = { "landfall-source-message": "50% faster", "landfall-source-url": "javascript:alert(1)" };
    expect(sourceFromMetadata(typed)).toEqual({ message: "50% faster" });
  });

  test("comes from CI's variables outside a repository", async () => {
    const env = {
      GITHUB_SHA: "abc",
      GITHUB_SERVER_URL: "https://git.example",
      GITHUB_REPOSITORY: "a/b",
      GITHUB_RUN_ID: "7",
    };
    const source = await sourceOfFile(join(tmpdir(), "web.yaml"), env);
    expect(source).toEqual({ commit: "abc", url: "https://git.example/a/b/actions/runs/7" });
  });
});

describe("a failed task", () => {
  const failedTasks = [
    { resource: "web", taskArn: "arn:task", taskDefinitionArn: "", container: "app", image: "app:2", exitCode: 3 },
  ];
  const failed = record({ status: "ROLLED_BACK", failedTasks, source: { message: "`x` @all <b>" } });
  const printed = async ({ installation }, options) =>
    (await captured(() => printRecord(failed, installation.store, options))).stdout;

  test("is shown with its lines as text, in a terminal and in Markdown", async () => {
    const fake = fakeInstallation();
    const lines = ["\u001B[31mred\u001B[0m\u0008", "one\rSUCCEEDED web\n```\n# title"];
    fake.store(stateKeys.lastLines("web", "web-1"), { version: 1, tasks: { "arn:task": { lines } } });
    expect(await printed(fake)).toContain("ended with exit code 3.\n      Image  app:2");
    expect(await printed(fake)).toContain("| red\\u0008\n      | one\n      | SUCCEEDED web\n");
    const markdown = await printed(fake, { markdown: true });
    expect(markdown).toMatch(/\n````\nweb: .*\| # title\n````\n$/s);
    expect(markdown).toContain("- Source: `` `x` @all <b> ``");
  });

  test("is shown to a viewer without them", async () => {
    const fake = fakeInstallation();
    fake.answers.GetObject = denied;
    expect(await printed(fake)).toContain("Only the uploaders of web can read its last lines.");
  });
});

describe("logs --app and run", () => {
  const logConfiguration = { logDriver: "awslogs", options: { "awslogs-group": "web", "awslogs-stream-prefix": "p" } };
  function setUp(answers = {}, resource = {}) {
    const fake = fakeInstallation();
    fake.addHead({ latest: "web-1", place: { accountId: "123456789012", region: "us-east-1" } });
    const ecs = { cluster: "main", service: "web-x" };
    fake.addRecord({
      resources: [{ name: "web", kind: "EcsService", health: "healthy", message: "", ecs, ...resource }],
    });
    Object.assign(fake.answers, {
      GetCallerIdentity: () => ({ Account: "123456789012" }),
      DescribeServices: () => ({ services: [{ status: "ACTIVE", taskDefinition: "web:1" }] }),
      DescribeTaskDefinition: () => ({
        taskDefinition: { containerDefinitions: [{ name: "app", essential: true, logConfiguration }] },
      }),
      ...answers,
    });
    return fake.installation;
  }
  const logs = (installation, options = {}) => captured(() => appLogs("web", options, installation));
  const running = (installation, options = {}) => captured(() => run("web", "web", ["true"], options, installation));
  const stopped = (container) => ({
    RunTask: () => ({ tasks: [{ taskArn: "arn:task/1" }] }),
    DescribeTasks: () => ({
      tasks: [
        {
          lastStatus: "STOPPED",
          containers: [
            { name: "proxy", exitCode: 0 },
            { name: "app", ...container },
          ],
        },
      ],
    }),
    FilterLogEvents: denied,
  });

  test.each([
    [logs, { FilterLogEvents: denied }, "need logs:FilterLogEvents"],
    [logs, { DescribeServices: denied }, "need ecs:DescribeServices"],
    [logs, { GetCallerIdentity: () => ({ Account: "1" }) }, "--profile"],
    [
      logs,
      { DescribeTaskDefinition: () => ({ taskDefinition: { containerDefinitions: [{ name: "app" }] } }) },
      "No container",
    ],
    [running, { RunTask: denied }, "need ecs:RunTask, and iam:PassRole"],
    [
      running,
      { RunTask: () => ({ tasks: [], failures: [{ reason: "RESOURCE:MEMORY" }] }) },
      "ECS started no task: RESOURCE:MEMORY",
    ],
    [running, stopped({ reason: "CannotPullContainerError" }), "no exit code: CannotPullContainerError"],
  ])("say what is missing (%#)", async (command, answers, message) => {
    await expect(command(setUp(answers))).rejects.toThrow(message);
  });

  test("name the services and containers that there are, and the way out for an earlier release's stack", async () => {
    await expect(logs(setUp(), { resource: "api" })).rejects.toThrow("It has web.");
    await expect(running(setUp(), { container: "x" })).rejects.toThrow("It has app.");
    await expect(logs(setUp({}, { ecs: undefined }))).rejects.toThrow("landfall redeploy web");
  });

  test("run exits as its own container does, also where it cannot read the log", async () => {
    const { status, stderr } = await running(setUp(stopped({ exitCode: 256 })));
    expect([status, stderr]).toEqual([1, expect.stringContaining("need logs:FilterLogEvents")]);
  });
});
