import { randomUUID } from "node:crypto";
import { DescribeRuleCommand, EventBridgeClient, ListTargetsByRuleCommand } from "@aws-sdk/client-eventbridge";
import { messageOf } from "../../shared/errors.ts";
import { placeOf } from "./callers.ts";
import {
  byAction,
  type Call,
  type CloudEvent,
  type Context,
  type Middleware,
  type Place,
  type SendToMoto,
  succeeded,
} from "./exchange.ts";
import type { Faults } from "./faults.ts";
import { sendToQueue } from "./queue.ts";

interface Envelope extends Place {
  version: "0";
  id: string;
  "detail-type": string;
  source: string;
  time: string;
  resources: string[];
  detail: object;
}

/** An event that a rule has matched, on its way to one target. */
export interface Delivery {
  rule: string;
  target: { Arn: string; Input?: string; DeadLetterConfig?: { Arn?: string } };
  event: Envelope;
}

interface Parts {
  context: Context;
  faults: Faults;
  sendToMoto: SendToMoto;
  /** Returns once Lambda has queued the invocation. */
  invokeLater(arn: string, payload: string): Promise<void>;
}

const UNIT_SECONDS: Record<string, number> = { minute: 60, hour: 3600, day: 86_400 };
const LONGEST_TIMER = 2 ** 31 - 1;

/** The part of EventBridge that moto lacks: delivery to targets, dead letters and schedules. */
export class EventBus {
  readonly #parts: Parts;
  readonly #timers = new Map<string, NodeJS.Timeout>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Watches rules come and go, to run those with a `rate` schedule. */
  readonly middleware: Middleware = byAction({
    PutRule: async (call: Call<{ Name: string; ScheduleExpression?: string }>, next) => {
      const reply = await next(call);
      if (succeeded(reply)) this.#schedule(call, call.params.Name, call.params.ScheduleExpression);
      return reply;
    },
    DeleteRule: async (call: Call<{ Name: string }>, next) => {
      const reply = await next(call);
      if (succeeded(reply)) this.#schedule(call, call.params.Name, undefined);
      return reply;
    },
  });

  emit(place: Place, event: CloudEvent): Promise<void> {
    return this.#put(place, "default", this.#envelope(place, event));
  }

  /** Fires a scheduled rule of the default bus now. */
  async tick(place: Place, name: string): Promise<void> {
    const events = this.#parts.context.moto(place).client(EventBridgeClient);
    const { Arn: rule = "", State } = await events.send(new DescribeRuleCommand({ Name: name }));
    if (State === "DISABLED") return;
    const { Targets = [] } = await events.send(new ListTargetsByRuleCommand({ Rule: name }));
    const event = this.#envelope(place, {
      source: "aws.events",
      detailType: "Scheduled Event",
      resources: [rule],
      detail: {},
    });
    for (const target of Targets)
      this.deliver({ rule, target: target as Delivery["target"], event }).catch(console.error);
  }

  async deliver(delivery: Delivery): Promise<void> {
    const { rule, target, event } = delivery;
    for (let copies = await this.#parts.faults.copies(delivery); copies > 0; copies--) {
      try {
        await this.#send(delivery);
      } catch (error) {
        const queue = target.DeadLetterConfig?.Arn;
        if (!queue) throw error;
        const attributes = { RULE_ARN: rule, TARGET_ARN: target.Arn, ERROR_MESSAGE: messageOf(error) };
        await sendToQueue(this.#parts.context, queue, JSON.stringify(event), attributes);
      }
    }
  }

  #send({ target: { Arn: arn, Input }, event }: Delivery): Promise<void> {
    const payload = Input ?? JSON.stringify(event);
    const service = arn.split(":")[2];
    if (service === "lambda") return this.#parts.invokeLater(arn, payload);
    if (service === "sqs") return sendToQueue(this.#parts.context, arn, payload);
    if (service === "events") return this.#put(placeOf(arn), arn.split("/").at(-1) ?? "", event);
    throw new Error(`The local cloud delivers events to functions, queues and buses, not to ${arn}.`);
  }

  async #put({ account, region }: Place, bus: string, event: Envelope): Promise<void> {
    const body = Buffer.from(JSON.stringify({ account, region, bus, event }));
    await this.#parts.sendToMoto({ method: "POST", url: "/_event", headers: {}, body });
  }

  #envelope({ account, region }: Place, { source, detailType, resources = [], detail }: CloudEvent): Envelope {
    const time = new Date(this.#parts.context.now()).toISOString().replace(/\.\d+/, "");
    return {
      version: "0",
      id: randomUUID(),
      "detail-type": detailType,
      source,
      account,
      time,
      region,
      resources,
      detail,
    };
  }

  #schedule({ account, region }: Place, name: string, expression: string | undefined): void {
    const key = `${account} ${region} ${name}`;
    clearInterval(this.#timers.get(key));
    const [, count, unit = ""] = /^rate\((\d+) (minute|hour|day)s?\)$/.exec(expression ?? "") ?? [];
    const interval = Math.min(Number(count) * (UNIT_SECONDS[unit] ?? 0) * 1000, LONGEST_TIMER);
    const fire = (): Promise<void> => this.tick({ account, region }, name).catch(console.error);
    if (interval) this.#timers.set(key, setInterval(fire, interval));
  }
}
