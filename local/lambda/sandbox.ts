import { type ChildProcess, fork } from "node:child_process";
import { closeSync, mkdtempSync, openSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { packagePath } from "../../shared/paths.ts";
import type { Victim } from "../gateway/invocations.ts";
import { kill, killAll, OWNER, processesOf } from "../processes.ts";

export interface Task {
  payload: string;
  requestId: string;
  functionArn: string;
  deadline: number;
}

export interface Outcome {
  payload: string;
  errorType?: string;
}

const COMMANDS: Record<Victim, RegExp> = {
  pulumi: /^(\S*\/)?pulumi .*\b(up|refresh|destroy|preview)\b/,
  engine: /\bengine\.mjs\b/,
  sandbox: /./,
};

export interface SandboxOptions {
  /** Marks its processes. */
  owner: string;
  env: Record<string, string>;
  code: string;
  /** Its own temporary folder is made in this one. */
  tmp: string;
  logFile: string;
}

/** One execution environment: a process that runs one invocation at a time, and whatever that process starts. */
export class Sandbox {
  readonly owner: string;
  readonly tmp: string;
  readonly #child: ChildProcess;
  readonly #ready: Promise<unknown>;
  readonly #listeners = new Set<(problem: string) => void>();
  #problem: string | undefined;

  constructor({ owner, env, code, tmp, logFile }: SandboxOptions) {
    this.owner = owner;
    this.tmp = mkdtempSync(join(tmp, "s"));
    const log = openSync(logFile, "a");
    this.#child = fork(packagePath("dist/local-runtime.mjs"), {
      cwd: code,
      env: { ...env, LAMBDA_TASK_ROOT: code, TMPDIR: this.tmp, [OWNER]: owner },
      execArgv: [],
      stdio: ["ignore", log, log, "ipc"],
    });
    closeSync(log);
    const ended = (problem: string): void => {
      this.#problem ??= problem;
      for (const listener of this.#listeners) listener(problem);
    };
    this.#child.on("error", ({ message }) => ended(message));
    this.#child.on("exit", (status, signal) =>
      ended(signal ? `signal: ${signal === "SIGKILL" ? "killed" : signal}` : `exit status ${status}`),
    );
    this.#ready = new Promise((resolve) => {
      this.#child.once("message", resolve);
      this.#listeners.add(resolve);
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get isAlive(): boolean {
    return this.#problem === undefined;
  }

  /** As on Lambda, the time limit starts once the code is loaded, and a timeout or a crash ends every process. */
  async invoke(task: Omit<Task, "deadline">, seconds: number): Promise<Outcome> {
    await this.#ready;
    const { promise, resolve } = Promise.withResolvers<Outcome>();
    const fail = (errorType: string, text: string): void => {
      this.#problem ??= text;
      const errorMessage = `RequestId: ${task.requestId} Error: ${text}`;
      resolve({ errorType, payload: JSON.stringify({ errorType, errorMessage }) });
    };
    const crash = (problem: string): void => fail("Runtime.ExitError", `Runtime exited with error: ${problem}`);
    const timer = setTimeout(
      fail,
      seconds * 1000,
      "Sandbox.Timedout",
      `Task timed out after ${seconds.toFixed(2)} seconds`,
    );
    this.#listeners.add(crash);
    this.#child.once("message", resolve);
    if (this.#problem) crash(this.#problem);
    else this.#child.send({ ...task, deadline: Date.now() + seconds * 1000 });

    const outcome = await promise;
    clearTimeout(timer);
    this.#listeners.delete(crash);
    if (!this.isAlive) await this.end();
    return outcome;
  }

  /** @returns how many processes got SIGKILL */
  async kill(victim: Victim): Promise<number> {
    const victims = (await processesOf(this.owner)).filter(({ command }) => COMMANDS[victim].test(command));
    victims.forEach(kill);
    return victims.length;
  }

  async end(): Promise<void> {
    this.#problem ??= "ended";
    await killAll(this.owner);
    await rm(this.tmp, { recursive: true, force: true });
  }
}
