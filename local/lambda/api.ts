import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isNamed } from "../../shared/aws/errors.ts";
import { type Call, type Context, jsonReply, type Middleware, type Reply, succeeded } from "../gateway/exchange.ts";
import { sendToQueue } from "../gateway/queue.ts";
import type { Functions, LambdaFunction, UploadedCode } from "./functions.ts";
import type { Runner } from "./runner.ts";
import type { Outcome } from "./sandbox.ts";

/** Lambda waits one minute and then two before it repeats an asynchronous invocation. Here those are seconds. */
const RETRY_STEP = 1000;
const DEFAULT_QUOTAS = { ConcurrentExecutions: 1000, UnreservedConcurrentExecutions: 1000 };

/** The part of Lambda's API that runs code. moto answers the rest. */
export class LambdaApi {
  readonly #context: Context;
  readonly #functions: Functions;
  readonly #runner: Runner;

  constructor(context: Context, functions: Functions, runner: Runner) {
    this.#context = context;
    this.#functions = functions;
    this.#runner = runner;
  }

  readonly middleware: Middleware = async (call, next) => {
    if (call.action === "Invoke") return this.#invoke(call);
    if (call.action === "GetAccountSettings") return jsonReply({ AccountLimit: DEFAULT_QUOTAS });
    const reply = await next(call);
    if (!succeeded(reply) || call.request.method === "GET") return reply;
    if (call.action === "CreateFunction") await this.#functions.upload(arnOf(call), call.params.Code as UploadedCode);
    if (call.action === "UpdateFunctionCode") await this.#functions.upload(arnOf(call), call.params);
    this.#functions.forget(arnOf(call));
    return reply;
  };

  /** Returns once the invocation is queued. */
  async invokeLater(arn: string, payload: string): Promise<void> {
    this.#work(await this.#functions.get(arn), payload).catch(console.error);
  }

  async #invoke(call: Call): Promise<Reply> {
    const payload = call.request.body.toString();
    if (call.params.InvocationType === "Event") {
      await this.invokeLater(arnOf(call), payload);
      return { status: 202, headers: {}, body: Buffer.alloc(0) };
    }
    const requestId = randomUUID();
    const outcome = await this.#runner.invoke(await this.#functions.get(arnOf(call)), payload, requestId);
    const headers = {
      "content-type": "application/json",
      "x-amzn-requestid": requestId,
      "x-amz-executed-version": "$LATEST",
      ...(outcome.errorType && { "x-amz-function-error": "Unhandled" }),
    };
    return { status: 200, headers, body: Buffer.from(outcome.payload) };
  }

  async #work(fn: LambdaFunction, payload: string): Promise<void> {
    const requestId = randomUUID();
    let outcome = await this.#whenFree(fn, payload, requestId);
    for (let retry = 1; outcome.errorType && retry <= fn.retries; retry++) {
      await sleep(retry * RETRY_STEP);
      outcome = await this.#whenFree(fn, payload, requestId);
    }
    if (!outcome.errorType || !fn.onFailure) return;
    const record = {
      version: "1.0",
      timestamp: new Date(this.#context.now()),
      requestContext: {
        requestId,
        functionArn: fn.arn,
        condition: "RetriesExhausted",
        approximateInvokeCount: fn.retries + 1,
      },
      requestPayload: JSON.parse(payload || "{}"),
      responseContext: { statusCode: 200, executedVersion: "$LATEST", functionError: "Unhandled" },
      responsePayload: JSON.parse(outcome.payload),
    };
    await sendToQueue(this.#context, fn.onFailure, JSON.stringify(record));
  }

  /** A throttled asynchronous invocation waits, and uses up no retry. */
  async #whenFree({ arn }: LambdaFunction, payload: string, requestId: string): Promise<Outcome> {
    for (;;) {
      try {
        return await this.#runner.invoke(await this.#functions.get(arn), payload, requestId);
      } catch (error) {
        if (!isNamed(error, "TooManyRequestsException")) throw error;
        await sleep(RETRY_STEP);
      }
    }
  }
}

export function functionArn({ account, region }: Pick<Call, "account" | "region">, name: string): string {
  return `arn:aws:lambda:${region}:${account}:function:${name}`;
}

/** Without a version or an alias: only the latest code runs here. */
function arnOf(call: Call): string {
  const name = String(call.params.FunctionName);
  return (name.startsWith("arn:") ? name : functionArn(call, name)).split(":").slice(0, 7).join(":");
}
