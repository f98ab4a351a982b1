import { PublishCommand, SNSClient } from "@aws-sdk/client-sns";
import { type DeploymentRecord, endsWell } from "../../shared/contract/record.ts";
import { shorten } from "../../shared/text.ts";
import type { Services } from "./services.ts";

const MAX_LINES = 20;

export function failureMessage(record: DeploymentRecord, region: string): { Subject: string; Message: string } {
  const errors = record.errors.map(({ line, column, message }) => `${record.spec?.key}:${line}:${column}: ${message}`);
  const unwell = record.resources
    .filter(({ health }) => health === "failed" || health === "pending")
    .map(({ name, kind, health, message }) => `${name} (${kind}) is ${health}: ${message}`);
  const execution = `https://${region}.console.aws.amazon.com/states/home?region=${region}#/v2/executions/details/${record.executionArn}`;
  const paragraphs = [
    [`${record.stack}: ${record.status} (${record.code})`],
    [record.reason],
    [...errors, ...unwell].slice(0, MAX_LINES),
    [`Deployment: ${record.deploymentId}`, `Trigger: ${record.trigger.type}`, `Execution: ${execution}`],
  ];
  return {
    // SNS takes at most 99 printable ASCII characters here.
    Subject: `Landfall: ${record.status} ${record.stack}`.replace(/[^ -~]/g, "?").slice(0, 99),
    Message: paragraphs
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.map((line) => shorten(line, 4000)).join("\n"))
      .join("\n\n"),
  };
}

export async function notifyOfFailure({ aws, settings }: Services, record: DeploymentRecord): Promise<void> {
  if (!settings.failureTopicArn || endsWell(record.status)) return;
  const message = failureMessage(record, settings.region);
  await aws.client(SNSClient).send(new PublishCommand({ TopicArn: settings.failureTopicArn, ...message }));
}
