import { rmSync } from "node:fs";
import { promisify } from "node:util";
import { Client, credentials } from "@grpc/grpc-js";
import { loadSync, type ServiceDefinition } from "@grpc/proto-loader";
import { decode, encode } from "@msgpack/msgpack";
import { packagePath } from "../../../shared/paths.ts";
import type { TerraformProcess } from "./process.ts";
import type { Instance, Problem, Schemas, TfObject, TfPath } from "./protocol.ts";

interface WireValue {
  msgpack: Uint8Array;
}
interface WirePath {
  steps: { name?: string; key?: string; index?: number }[];
}
interface Reply {
  diagnostics: { severity?: number; summary?: string; detail?: string; path?: WirePath }[];
  state?: WireValue;
  private?: Buffer;
}

export interface Plan extends Instance {
  /** The attributes whose change would force a replacement. */
  replace: TfPath[];
}

export interface Applied {
  /** What exists now. A failed apply can still have made or changed the resource. */
  instance: Instance | undefined;
  problems: Problem[];
}

const ERROR = 1;
const TERRAFORM_VERSION = "1.10.0";

const service = loadSync(packagePath("local/provider/terraform/tfplugin5.proto"), { longs: Number, arrays: true })[
  "tfplugin5.Provider"
] as ServiceDefinition;

const pack = (value: TfObject | undefined): WireValue => ({ msgpack: encode(value ?? null) });

const toPath = (path: WirePath | undefined): TfPath =>
  (path?.steps ?? []).map((step) => step.name ?? step.key ?? step.index ?? 0);

function instanceIn(reply: Omit<Reply, "diagnostics">): Instance | undefined {
  const state = reply.state && (decode(reply.state.msgpack) as TfObject | null);
  return state ? { state, private: reply.private ?? Buffer.alloc(0) } : undefined;
}

function problemsIn(reply: Reply): Problem[] {
  return reply.diagnostics
    .filter(({ severity }) => severity === ERROR)
    .map(({ summary, detail, path }) => ({
      message: [summary, detail].filter(Boolean).join(": "),
      path: toPath(path),
    }));
}

export function failOn(problems: Problem[]): void {
  if (problems.length > 0) throw new Error(problems.map(({ message }) => message).join("\n"));
}

async function connect(socket: string): Promise<Client> {
  const client = new Client(`unix:${socket}`, credentials.createInsecure(), {
    "grpc.max_receive_message_length": -1,
    "grpc.enable_http_proxy": 0,
    "grpc.enable_channelz": 0,
    "grpc.client_idle_timeout_ms": 2 ** 31 - 1,
  });
  await promisify(client.waitForReady).call(client, Date.now() + 120_000);
  // The engine ends its plugins with SIGKILL, so there is no later chance to tidy up. The connection outlives the file.
  rmSync(socket, { force: true });
  return client;
}

/** The calls of Terraform's provider protocol, with values decoded. */
export class Terraform {
  readonly #process: TerraformProcess;
  readonly #client: Promise<Client>;

  constructor(process: TerraformProcess) {
    this.#process = process;
    this.#client = process.socket.then(connect);
    this.#client.catch(() => {});
  }

  async schemas(): Promise<Schemas> {
    return this.#succeed<Schemas>("GetSchema", {});
  }

  async configure(config: TfObject): Promise<void> {
    await this.#succeed("PrepareProviderConfig", { config: pack(config) });
    await this.#succeed("Configure", { version: TERRAFORM_VERSION, config: pack(config) });
  }

  async validate(type: string, config: TfObject): Promise<Problem[]> {
    return problemsIn(await this.#call("ValidateResourceTypeConfig", { type, config: pack(config) }));
  }

  async plan(type: string, prior: Instance | undefined, proposed: TfObject, config: TfObject): Promise<Plan> {
    const reply = await this.#succeed<{ replace: WirePath[] }>("PlanResourceChange", {
      type,
      prior: pack(prior?.state),
      next: pack(proposed),
      config: pack(config),
      private: prior?.private,
    });
    const planned = instanceIn(reply);
    if (!planned) throw new Error(`terraform-provider-aws planned no state for ${type}.`);
    return { ...planned, replace: reply.replace.map(toPath) };
  }

  /** Creates without `prior`, and deletes without `planned`. */
  async apply(type: string, prior?: Instance, planned?: Instance, config?: TfObject): Promise<Applied> {
    const reply = await this.#call("ApplyResourceChange", {
      type,
      prior: pack(prior?.state),
      next: pack(planned?.state),
      config: pack(config),
      private: (planned ?? prior)?.private,
    });
    return { instance: instanceIn(reply), problems: problemsIn(reply) };
  }

  /** Undefined when the resource is gone. */
  async read(type: string, known: Instance): Promise<Instance | undefined> {
    return instanceIn(await this.#succeed("ReadResource", { type, state: pack(known.state), private: known.private }));
  }

  /** The least state from which `read` can fetch the rest. */
  async import(type: string, id: string): Promise<Instance | undefined> {
    const reply = await this.#succeed<{ instances: (Reply & { type: string })[] }>("ImportResourceState", { type, id });
    const imported = reply.instances.find((instance) => instance.type === type);
    return imported && instanceIn(imported);
  }

  async readDataSource(type: string, config: TfObject): Promise<TfObject> {
    const request = { type, config: pack(config) };
    await this.#succeed("ValidateDataSourceConfig", request);
    return instanceIn(await this.#succeed("ReadDataSource", request))?.state ?? {};
  }

  async #succeed<Extra>(method: string, request: object): Promise<Reply & Extra> {
    const reply = await this.#call(method, request);
    failOn(problemsIn(reply));
    return reply as Reply & Extra;
  }

  async #call(method: string, request: object): Promise<Reply> {
    const client = await this.#client;
    const { path, requestSerialize, responseDeserialize } = service[method] as ServiceDefinition[string];
    return new Promise((resolve, reject) => {
      client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, (error, reply) => {
        if (!error) return resolve(reply as Reply);
        const crash = /^(panic|fatal error):[\s\S]*/m.exec(this.#process.lastWords())?.[0] ?? "";
        reject(new Error(`terraform-provider-aws failed in ${method}: ${error.details}\n${crash}`.trim()));
      });
    });
  }
}
