import { randomUUID } from "node:crypto";
import { EventBridgeClient, PutRuleCommand, PutTargetsCommand, type Target } from "@aws-sdk/client-eventbridge";
import { CreateQueueCommand, DeleteMessageBatchCommand, ReceiveMessageCommand, SQSClient } from "@aws-sdk/client-sqs";
import { HOME } from "../../local/environment.ts";
import { aws, cloud } from "./cloud.ts";

export interface BusEvent<Detail> {
  id: string;
  source: string;
  "detail-type": string;
  account: string;
  time: string;
  resources: string[];
  detail: Detail;
}

/** The messages of a queue, kept in the order of their arrival. */
export class Inbox<Message> {
  readonly url: string;
  readonly arn: string;
  readonly #received: Message[] = [];
  #polling: Promise<unknown> | undefined;

  private constructor(url: string, arn: string) {
    this.url = url;
    this.arn = arn;
  }

  static async create<Message>(): Promise<Inbox<Message>> {
    const name = `test-${randomUUID()}`;
    const { QueueUrl = "" } = await aws.client(SQSClient).send(new CreateQueueCommand({ QueueName: name }));
    return new Inbox(QueueUrl, `arn:aws:sqs:${HOME.region}:${HOME.account}:${name}`);
  }

  /** Everything that has arrived so far. */
  async all(): Promise<Message[]> {
    while ((await this.#receive(0)) > 0);
    return [...this.#received];
  }

  /** The first message that matches, whether it has arrived or is still to come. */
  async find(matches: (message: Message) => boolean): Promise<Message> {
    for (;;) {
      const message = this.#received.find(matches);
      if (message) return message;
      this.#polling ??= this.#receive(2).finally(() => {
        this.#polling = undefined;
      });
      await this.#polling;
    }
  }

  async #receive(seconds: number): Promise<number> {
    const sqs = aws.client(SQSClient);
    const request = new ReceiveMessageCommand({
      QueueUrl: this.url,
      MaxNumberOfMessages: 10,
      WaitTimeSeconds: seconds,
    });
    const { Messages = [] } = await sqs.send(request);
    this.#received.push(...Messages.map(({ Body = "" }) => JSON.parse(Body)));
    const Entries = Messages.map(({ MessageId, ReceiptHandle }) => ({ Id: MessageId, ReceiptHandle }));
    if (Entries.length > 0) await sqs.send(new DeleteMessageBatchCommand({ QueueUrl: this.url, Entries }));
    return Messages.length;
  }
}

/** Subscribes a new queue to the events that match a pattern, as a user would. */
export async function listen<Detail>(
  pattern: object,
  bus = cloud.installed.eventBus,
): Promise<Inbox<BusEvent<Detail>>> {
  const inbox = await Inbox.create<BusEvent<Detail>>();
  await addRule(pattern, { Arn: inbox.arn }, bus);
  return inbox;
}

export async function addRule(pattern: object, target: Omit<Target, "Id">, bus: string): Promise<void> {
  const events = aws.client(EventBridgeClient);
  const name = `test-${randomUUID()}`;
  await events.send(new PutRuleCommand({ Name: name, EventBusName: bus, EventPattern: JSON.stringify(pattern) }));
  await events.send(new PutTargetsCommand({ Rule: name, EventBusName: bus, Targets: [{ Id: "test", ...target }] }));
}
