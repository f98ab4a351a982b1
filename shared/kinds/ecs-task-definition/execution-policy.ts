import { uniq } from "es-toolkit";
import type { LogConfiguration } from "./container-schema.ts";
import { isSecretsManagerArn, secretList, type Task } from "./task.ts";

export interface Account {
  partition: string;
  region: string;
  accountId: string;
}

interface Statement {
  Effect: "Allow";
  Action: string[];
  Resource: string[];
  Condition?: object;
}

/** IAM reads `*`, `?` and `${…}` in a resource as patterns. A name from the spec must match only itself. */
function literal(text: string): string {
  return text.replace(/[*?$]/g, (character) => `\${${character}}`);
}

function allow(Action: string[], resources: string[]): Statement[] {
  return resources.length > 0 ? [{ Effect: "Allow", Action, Resource: uniq(resources).sort() }] : [];
}

/** Drops the version or label that may follow. */
function parameterArn(source: string, { partition, region, accountId }: Account): string {
  const arn = source.startsWith("arn:")
    ? source
    : `arn:${partition}:ssm:${region}:${accountId}:parameter/${source.replace(/^\//, "")}`;
  return literal(arn.split(":").slice(0, 6).join(":"));
}

/** Docker reads the option as Go reads any flag, so `True` and `1` count too. */
function createsGroup({ options }: LogConfiguration): boolean {
  return /^(true|t|1)$/i.test(options?.["awslogs-create-group"] ?? "");
}

function logGroupArns(logs: LogConfiguration[], { partition, region, accountId }: Account): string[] {
  return logs.flatMap(({ logDriver, options = {} }) => {
    const group = options["awslogs-group"];
    if (logDriver !== "awslogs" || !group) return [];
    return `${literal(`arn:${partition}:logs:${options["awslogs-region"] ?? region}:${accountId}:log-group:${group}`)}:*`;
  });
}

/** Every secret, parameter and S3 object that ECS fetches to start the task. */
function sourcesOf({ containers, fields }: Task, logs: LogConfiguration[]): string[] {
  return [
    ...containers.flatMap(({ spec }) => [
      ...secretList(spec).map((secret) => secret.valueFrom),
      ...(spec.environmentFiles ?? []).map((file) => file.value),
      ...(spec.credentialSpecs ?? []).map((text) => text.match(/^\w+:(arn:.*)/)?.[1]),
      spec.repositoryCredentials?.credentialsParameter,
      spec.firelensConfiguration?.options?.["config-file-value"]?.match(/^arn:.*/)?.[0],
    ]),
    ...logs.flatMap((log) => log.secretOptions ?? []).map((secret) => secret.valueFrom),
    ...(fields.volumes ?? []).map(
      (it) => it.fsxWindowsFileServerVolumeConfiguration?.authorizationConfig.credentialsParameter,
    ),
  ].filter((source) => source !== undefined);
}

/** The ARNs of the task's secrets in Secrets Manager, without the JSON key and version that may follow. */
export function secretsOf(task: Task, logs: LogConfiguration[]): string[] {
  const sources = sourcesOf(task, logs).filter(isSecretsManagerArn);
  return uniq(sources.map((source) => source.split(":").slice(0, 7).join(":")));
}

/**
 * What the execution role needs: to pull, to write these logs, and to read just what the task names. The `partial` ARNs
 * of secrets lack their random ending, and so match with any.
 */
export function executionStatements(
  task: Task,
  logs: LogConfiguration[],
  partial: string[],
  account: Account,
): Statement[] {
  const sources = sourcesOf(task, logs);
  const objects = sources.filter((source) => /^arn:[^:]*:s3:/.test(source));
  const secrets = secretsOf(task, logs);
  const parameters = sources.filter((source) => !objects.includes(source) && !isSecretsManagerArn(source));
  const creating = logs.filter(createsGroup);
  const decrypt: Statement = {
    Effect: "Allow",
    Action: ["kms:Decrypt"],
    // Which key encrypts a secret is not known here. The condition leaves only the reads that are allowed above.
    Resource: ["*"],
    Condition: { StringLike: { "kms:ViaService": ["secretsmanager.*.amazonaws.com", "ssm.*.amazonaws.com"] } },
  };
  return [
    // Not by repository, so that a new image never waits for a change of policy to spread.
    ...allow(
      [
        "ecr:GetAuthorizationToken",
        "ecr:BatchCheckLayerAvailability",
        "ecr:BatchGetImage",
        "ecr:GetDownloadUrlForLayer",
      ],
      ["*"],
    ),
    ...allow(["logs:CreateLogStream", "logs:PutLogEvents"], logGroupArns(logs, account)),
    ...allow(["logs:CreateLogGroup"], logGroupArns(creating, account)),
    ...allow(
      ["secretsmanager:GetSecretValue"],
      [...secrets.map(literal), ...partial.map((arn) => `${literal(arn)}-??????`)],
    ),
    ...allow(
      ["ssm:GetParameters"],
      parameters.map((source) => parameterArn(source, account)),
    ),
    ...allow(["s3:GetObject"], objects.map(literal)),
    ...allow(
      ["s3:GetBucketLocation"],
      objects.map((arn) => literal(arn.replace(/\/.*/s, ""))),
    ),
    ...(secrets.length + parameters.length > 0 ? [decrypt] : []),
  ];
}
