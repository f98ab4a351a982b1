import { GetQueueUrlCommand, SendMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { mapValues } from "es-toolkit";
import { placeOf } from "./callers.ts";
import type { Context } from "./exchange.ts";

/** Sends as an AWS service does, to a queue that it knows by its ARN. */
export async function sendToQueue(
  context: Context,
  arn: string,
  body: string,
  attributes: Record<string, string> = {},
): Promise<void> {
  const sqs = context.moto(placeOf(arn)).client(SQSClient);
  const { QueueUrl } = await sqs.send(new GetQueueUrlCommand({ QueueName: arn.split(":").at(-1) }));
  const MessageAttributes = mapValues(attributes, (StringValue) => ({ DataType: "String", StringValue }));
  await sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: body, MessageAttributes }));
}
