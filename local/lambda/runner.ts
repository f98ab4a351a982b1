import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { remove } from "es-toolkit";
import { type Site, sealedEnvironment } from "../environment.ts";
import { type Callers, placeOf } from "../gateway/callers.ts";
import { AwsError } from "../gateway/exchange.ts";
import type { Faults } from "../gateway/faults.ts";
import type { Invocation, Running } from "../gateway/invocations.ts";
import type { LambdaFunction } from "./functions.ts";
import { type Outcome, Sandbox } from "./sandbox.ts";

interface Idle {
  /** A sandbox serves only the very settings and code that it was started with. */
  of: LambdaFunction;
  sandbox: Sandbox;
}

const MOST_IDLE = 24;
const MOST_RECORDS = 50_000;

/** Gives each invocation a sandbox, warm where one is free. */
export class Runner {
  readonly records: Invocation[] = [];
  readonly running = new Map<Sandbox, Running>();
  readonly #idle: Idle[] = [];
  readonly #busy = new Map<string, number>();
  readonly #site: Site;
  readonly #callers: Callers;
  readonly #faults: Faults;
  readonly #pulumiVersion: string;

  constructor(site: Site, callers: Callers, faults: Faults) {
    this.#site = site;
    this.#callers = callers;
    this.#faults = faults;
    const version = execFileSync("pulumi", ["version"], { env: sealedEnvironment(site), encoding: "utf8" });
    this.#pulumiVersion = version.trim().replace(/^v/, "");
  }

  async invoke(fn: LambdaFunction, payload: string, requestId: string = randomUUID()): Promise<Outcome> {
    const busy = (): number => this.#busy.get(fn.arn) ?? 0;
    if (busy() >= fn.concurrency) throw new AwsError("TooManyRequestsException", "Rate Exceeded.", 429);
    this.#busy.set(fn.arn, busy() + 1);
    try {
      return await this.#run(fn, payload, requestId);
    } finally {
      this.#busy.set(fn.arn, busy() - 1);
    }
  }

  async #run(fn: LambdaFunction, payload: string, requestId: string): Promise<Outcome> {
    const work = workOf(payload);
    const start = Date.now();
    const warm = this.#takeIdle(fn);
    const sandbox = warm ?? (await this.#start(fn));
    const { pid, tmp, owner } = sandbox;
    const record: Invocation = { function: fn.name, requestId, ...work, start, cold: !warm, pid, tmp, owner };
    if (this.records.push(record) > MOST_RECORDS) this.records.shift();
    this.running.set(sandbox, { record, sandbox });

    const seconds = this.#faults.timeoutSeconds(record) ?? fn.timeoutSeconds;
    const outcome = await sandbox.invoke({ payload, requestId, functionArn: fn.arn }, seconds);
    Object.assign(record, { duration: Date.now() - start, errorType: outcome.errorType });
    this.running.delete(sandbox);
    if (sandbox.isAlive) this.#idle.push({ of: fn, sandbox });
    if (this.#idle.length > MOST_IDLE) await this.#idle.shift()?.sandbox.end();
    return outcome;
  }

  #takeIdle(fn: LambdaFunction): Sandbox | undefined {
    const stale = remove(this.#idle, ({ of, sandbox }) => !sandbox.isAlive || (of.arn === fn.arn && of !== fn));
    for (const { sandbox } of stale) sandbox.end().catch(console.error);
    const index = this.#idle.findLastIndex(({ of }) => of === fn);
    return index < 0 ? undefined : this.#idle.splice(index, 1)[0]?.sandbox;
  }

  async #start(fn: LambdaFunction): Promise<Sandbox> {
    const { region } = placeOf(fn.arn);
    const credentials = await this.#callers.issue(fn.role, fn.name, () => this.running.get(sandbox));
    const sandbox: Sandbox = new Sandbox({
      owner: `${this.#site.id}/${randomUUID()}/`,
      code: fn.code,
      tmp: this.#site.tmp,
      logFile: join(this.#site.dir, "logs", `${fn.name}.log`),
      env: {
        ...fn.variables,
        ...sealedEnvironment(this.#site),
        ...credentials,
        // The image states this of its CLI.
        LANDFALL_PULUMI_VERSION: this.#pulumiVersion,
        AWS_REGION: region,
        AWS_DEFAULT_REGION: region,
        AWS_LAMBDA_FUNCTION_NAME: fn.name,
        AWS_LAMBDA_FUNCTION_VERSION: "$LATEST",
        AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(fn.memoryMb),
        AWS_LAMBDA_INITIALIZATION_TYPE: "on-demand",
        _HANDLER: fn.handler,
      },
    });
    return sandbox;
  }
}

function workOf(payload: string): Pick<Invocation, "stack" | "state"> {
  try {
    const event = JSON.parse(payload || "{}");
    return { stack: event?.run?.stack, state: event?.task };
  } catch {
    throw new AwsError("InvalidRequestContentException", "Could not parse request body into json.");
  }
}
