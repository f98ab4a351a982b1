import { MetricAlarm } from "@pulumi/aws/cloudwatch/metricAlarm.js";
import { Queue } from "@pulumi/aws/sqs/queue.js";
import type * as pulumi from "@pulumi/pulumi";
import { allow } from "../functions/common/access.ts";
import type { Layout, Place } from "./layout.ts";
import { documentOf } from "./policies/document.ts";

const FOURTEEN_DAYS = 14 * 24 * 60 * 60;

export interface DeadLetters {
  queue: Queue;
  /** Known at once: the provider watches a new queue for half a minute, and a rule need not wait for that. */
  arn: string;
}

/** A queue for the events that rules cannot deliver, and an alarm while it holds any. */
export function addDeadLetters(
  layout: Layout,
  { name, place, topicArn }: { name: string; place: Place; topicArn?: pulumi.Input<string> },
  options: pulumi.CustomResourceOptions,
): DeadLetters {
  const arn = layout.arn("sqs", name, place);
  const logicalName = `${name}-${place.accountId}-${place.region}`;
  const fromRules = allow(["sqs:SendMessage"], [arn], {
    ArnLike: { "aws:SourceArn": layout.arn("events", `rule/${layout.base}*`, place) },
  });
  const queue = new Queue(
    logicalName,
    {
      name,
      messageRetentionSeconds: FOURTEEN_DAYS,
      sqsManagedSseEnabled: true,
      policy: documentOf([{ ...fromRules, Principal: { Service: "events.amazonaws.com" } }]),
    },
    options,
  );
  new MetricAlarm(
    logicalName,
    {
      name,
      alarmDescription: `An event did not reach Landfall, so a deployment may not have started. It is in the queue ${name}.`,
      namespace: "AWS/SQS",
      metricName: "ApproximateNumberOfMessagesVisible",
      dimensions: { QueueName: name },
      statistic: "Maximum",
      period: 300,
      evaluationPeriods: 1,
      comparisonOperator: "GreaterThanThreshold",
      threshold: 0,
      treatMissingData: "notBreaching",
      alarmActions: topicArn ? [topicArn] : [],
    },
    options,
  );
  return { queue, arn };
}
