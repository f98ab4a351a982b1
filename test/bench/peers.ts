import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { CreateKeyCommand, KMSClient } from "@aws-sdk/client-kms";
import { CreateBucketCommand, PutBucketVersioningCommand, S3Client } from "@aws-sdk/client-s3";
import { HOME, sealedEnvironment } from "../../local/environment.ts";
import { PROVIDER_TUNING } from "../../local/provider/terraform/process.ts";
import { toolPath } from "../../local/tools.ts";
import { backendUrl, endpointQuery } from "../../shared/aws/backend-url.ts";
import { aws, cloud } from "../support/cloud.ts";
import { unique } from "../support/stack.ts";
import { definitionsFor, TRUST } from "./documents.ts";

const run = promisify(execFile);

/** The peers get what Landfall gets: the same provider with the same tuning, and a versioned S3 backend. */
async function ground(peer) {
  const name = unique(peer);
  const s3 = aws.client(S3Client);
  await s3.send(new CreateBucketCommand({ Bucket: name }));
  await s3.send(new PutBucketVersioningCommand({ Bucket: name, VersioningConfiguration: { Status: "Enabled" } }));
  const cwd = join(cloud.dir, name);
  mkdirSync(cwd);
  return { name, cwd, env: sealedEnvironment(cloud) };
}

/** Returns a function that runs `tofu apply` for an image. */
export async function openTofu(network) {
  const { name, cwd, env } = await ground("tofu");
  const tofu = (...args) => run(toolPath("bin/tofu"), args, { cwd, env: { ...env, ...PROVIDER_TUNING } });
  const configuration = {
    terraform: {
      required_providers: { aws: { source: "registry.terraform.io/hashicorp/aws" } },
      backend: { s3: { bucket: name, key: "state", region: HOME.region, use_lockfile: true, use_path_style: true } },
    },
    provider: { aws: { region: HOME.region } },
    variable: { image: { type: "string" } },
    resource: {
      aws_ecs_cluster: { it: { name } },
      aws_cloudwatch_log_group: { it: { name, retention_in_days: 30 } },
      aws_iam_role: { it: { name, assume_role_policy: TRUST } },
      aws_ecs_task_definition: {
        it: {
          family: name,
          cpu: 256,
          memory: 512,
          network_mode: "awsvpc",
          requires_compatibilities: ["FARGATE"],
          skip_destroy: true,
          execution_role_arn: network.executionRoleArn,
          task_role_arn: "${aws_iam_role.it.arn}",
          container_definitions: definitionsFor("${var.image}", "${aws_cloudwatch_log_group.it.name}"),
        },
      },
      aws_ecs_service: {
        it: {
          name,
          cluster: "${aws_ecs_cluster.it.arn}",
          task_definition: "${aws_ecs_task_definition.it.arn}",
          launch_type: "FARGATE",
          desired_count: 1,
          network_configuration: { subnets: network.subnets, security_groups: network.securityGroups },
        },
      },
    },
  };
  writeFileSync(join(cwd, "main.tf.json"), JSON.stringify(configuration));
  await tofu("init", "-input=false", `-plugin-dir=${toolPath("plugins")}`);
  return (image) => tofu("apply", "-auto-approve", "-input=false", "-var", `image=${image}`);
}

/** Returns a function that runs the stock Automation API recipe for an image, in a fresh process. */
export async function stockRecipe(network) {
  const { name, cwd, env } = await ground("stock");
  const { KeyMetadata } = await aws.client(KMSClient).send(new CreateKeyCommand({}));
  const secretsProvider = `awskms:///${KeyMetadata.Arn}?region=${HOME.region}${endpointQuery(env)}`;
  const settings = { cwd, env: { ...env, PULUMI_BACKEND_URL: backendUrl(name, HOME.region, env) } };
  const script = join(import.meta.dirname, "stock-recipe.ts");
  return (image) =>
    run(process.execPath, [script, JSON.stringify({ name, image, network, secretsProvider })], settings);
}
