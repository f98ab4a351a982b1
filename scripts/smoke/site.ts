import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { S3Client } from "@aws-sdk/client-s3";
import { paginateGetExecutionHistory, SFNClient } from "@aws-sdk/client-sfn";
import type { Installed } from "../../infra/program.ts";
import type { Aws } from "../../shared/aws/clients.ts";
import type { DeploymentRecord } from "../../shared/contract/record.ts";
import { packagePath } from "../../shared/paths.ts";
import { readRecord } from "../../shared/store/history.ts";
import { Store } from "../../shared/store/store.ts";

export type Ticket = Pick<DeploymentRecord, "stack" | "deploymentId" | "executionArn">;

const LOOK_EVERY_MS = 1000;
const LAST_WORDS = 600;

/** Runs the command line and gives its JSON. An abort interrupts the command, and waits for it to end. */
export async function landfall<Result>(args: string[], signal: AbortSignal, env = process.env): Promise<Result> {
  signal.throwIfAborted();
  // In a process group of its own, so that a second Ctrl-C does not reach a command that cleans up.
  const child = spawn(process.execPath, [packagePath("dist/cli.mjs"), ...args, "--json"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const interrupt = (): boolean => process.kill(-Number(child.pid), "SIGINT");
  signal.addEventListener("abort", interrupt);
  child.on("exit", () => signal.removeEventListener("abort", interrupt));
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    said = (said + chunk).slice(-LAST_WORDS);
    process.stderr.write(chunk);
  });
  const [printed] = await Promise.all([text(child.stdout), once(child, "close")]);
  signal.throwIfAborted();
  if (!printed) throw new Error(`landfall ${args[0]} failed: ${said}`);
  return JSON.parse(printed);
}

export async function until<Value>(
  look: () => Promise<Value | undefined | false>,
  signal: AbortSignal,
): Promise<Value> {
  for (;;) {
    const found = await look();
    if (found) return found;
    await sleep(LOOK_EVERY_MS, undefined, { signal });
  }
}

/** An install, used as a person would use it. Spec files are written into `folder`. */
export class Site {
  readonly aws: Aws;
  readonly installed: Installed;
  readonly #folder: string;

  constructor(aws: Aws, installed: Installed, folder: string) {
    this.aws = aws;
    this.installed = installed;
    this.#folder = folder;
  }

  /** Runs `deploy` or `plan` on a spec. */
  async send<Result>(
    [command = "", ...flags]: string[],
    stack: string,
    spec: object,
    signal: AbortSignal,
  ): Promise<Result> {
    const file = join(this.#folder, `${stack}.json`);
    await writeFile(file, JSON.stringify({ version: 1, ...spec }));
    const { specBucket, stateBucket, eventBus, stateMachineArn } = this.installed;
    return landfall([command, file, ...flags], signal, {
      ...process.env,
      LANDFALL_SPEC_BUCKET: specBucket,
      LANDFALL_STATE_BUCKET: stateBucket,
      LANDFALL_EVENT_BUS: eventBus,
      LANDFALL_STATE_MACHINE: stateMachineArn,
    });
  }

  upload(stack: string, spec: object, signal: AbortSignal): Promise<Ticket> {
    return this.send(["deploy", "--no-wait"], stack, spec, signal);
  }

  deploy(stack: string, spec: object, signal: AbortSignal): Promise<DeploymentRecord> {
    return this.send(["deploy"], stack, spec, signal);
  }

  record({ stack, deploymentId }: Ticket): Promise<DeploymentRecord | undefined> {
    return readRecord(new Store(this.aws.client(S3Client), this.installed.stateBucket), stack, deploymentId);
  }

  final(ticket: Ticket, signal: AbortSignal): Promise<DeploymentRecord> {
    return until(() => this.record(ticket).then((record) => record?.status !== "STARTED" && record), signal);
  }

  /** The states that an execution has entered, in order. */
  async path({ executionArn }: Ticket): Promise<string[]> {
    const query = { executionArn, includeExecutionData: false };
    const pages = await Array.fromAsync(paginateGetExecutionHistory({ client: this.aws.client(SFNClient) }, query));
    return pages.flatMap(({ events = [] }) => events).flatMap((event) => event.stateEnteredEventDetails?.name ?? []);
  }
}
