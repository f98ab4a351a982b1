import { CloudWatchLogsClient, CreateLogGroupCommand } from "@aws-sdk/client-cloudwatch-logs";
import { BatchDeleteImageCommand, CreateRepositoryCommand, ECRClient, PutImageCommand } from "@aws-sdk/client-ecr";
import { DeleteSecretCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { test } from "vitest";
import { aws, calls } from "../../support/cloud.ts";
import { existingRole, newSecret } from "../../support/existing.ts";
import { specOf } from "../../support/services.ts";
import { newStack, unique } from "../../support/stack.ts";
import { attempt, bare, plan } from "./steps.ts";

const task = ({ secret, logGroup, taskRole, executionRoleArn }) => ({
  version: 1,
  resources: {
    group: { kind: "SecurityGroup" },
    task: {
      kind: "EcsTaskDefinition",
      memory: 512,
      logGroup,
      taskRole,
      executionRoleArn,
      container: { image: "app:1", secrets: { DB: `${secret}:password::` } },
    },
  },
});

test.concurrent("a missing secret, role or log group and a role that may not be passed are refused together", async ({
  expect,
}) => {
  const stack = await newStack("needs");
  const logGroup = `/${unique("logs")}`;
  const spec = task({
    logGroup,
    secret: "arn:aws:secretsmanager:us-east-1:123456789012:secret:shop/missing-AbCdEf",
    taskRole: await existingRole("unlisted"),
    executionRoleArn: "arn:aws:iam::123456789012:role/nobody",
  });
  const refused = await attempt(stack, spec);
  expect(refused).toMatchObject({ status: "REJECTED", code: "Unresolved", writes: [] });
  expect(Object.fromEntries(refused.errors.map(({ path, message }) => [path, message]))).toEqual({
    "resources.task.logGroup": expect.stringContaining(`there is no log group ${logGroup}`),
    "resources.task.taskRole": expect.stringContaining("add it to passRoles"),
    "resources.task.executionRoleArn": expect.stringContaining("there is no role"),
    "resources.task.container.secrets.DB": expect.stringContaining("there is no secret"),
  });
  expect(await plan(stack, spec)).toMatchObject({ status: "REJECTED", errors: refused.errors });

  await aws.client(CloudWatchLogsClient).send(new CreateLogGroupCommand({ logGroupName: logGroup }));
  const [role, secret] = await Promise.all([existingRole(), newSecret("db")]);
  // Secrets Manager also takes an ARN without its random ending.
  const good = task({ logGroup, secret: secret.slice(0, -7), taskRole: role, executionRoleArn: role });
  expect(await stack.deploy(good)).toMatchObject({ status: "SUCCEEDED" });
  expect(calls({ stack: stack.name, action: "GetSecretValue" })).toEqual([]);

  await aws.client(SecretsManagerClient).send(new DeleteSecretCommand({ SecretId: secret }));
  expect(await stack.deploy(good)).toMatchObject({ status: "UNCHANGED" });
  expect((await stack.deploy({ ...good, tags: { team: "shop" } })).reason).toContain("is marked for deletion");
});

test.concurrent("a rollback to an image that has been deleted changes nothing, and says why", async ({ expect }) => {
  const [stack, ecr, repositoryName] = [await newStack("expired"), aws.client(ECRClient), unique("expired")];
  const { repository } = await ecr.send(new CreateRepositoryCommand({ repositoryName }));
  const imageManifest = JSON.stringify({ schemaVersion: 2, mediaType: "application/vnd.oci.image.manifest.v1+json" });
  await ecr.send(new PutImageCommand({ repositoryName, imageTag: "1", imageManifest }));
  expect((await stack.deploy(specOf({ web: bare(`${repository.repositoryUri}:1`) }))).status).toBe("SUCCEEDED");
  await ecr.send(new BatchDeleteImageCommand({ repositoryName, imageIds: [{ imageTag: "1" }] }));

  const failed = await attempt(stack, specOf({ web: bare("app:crash") }));
  expect(failed).toMatchObject({ status: "FAILED", reason: expect.stringContaining("image is no longer in ECR") });
  expect(failed.writes.filter((action) => action === "UpdateService")).toHaveLength(1);
});
