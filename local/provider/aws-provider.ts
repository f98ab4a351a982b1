import { writeAsset } from "./bridge/assets.ts";
import { deletesBeforeReplace, withAutoName } from "./bridge/auto-name.ts";
import { Catalog, type Mapping } from "./bridge/catalog.ts";
import { changesIn } from "./bridge/diff.ts";
import { withoutIgnored } from "./bridge/ignore-changes.ts";
import { formatPath } from "./bridge/property-path.ts";
import { propose } from "./bridge/proposal.ts";
import { configChanges, providerConfig } from "./bridge/provider-config.ts";
import { importedInputs, refreshedInputs } from "./bridge/read-inputs.ts";
import { toInstance, toResource, withDeleteTimeout, withTimeout } from "./bridge/state.ts";
import { type Translated, toPropertyPath, toPulumi, toTerraform } from "./bridge/values.ts";
import {
  type Checked,
  type CheckRequest,
  type CreateRequest,
  type Diff,
  type DiffRequest,
  isProperties,
  PartialFailure,
  type Properties,
  type Provider,
  type Resource,
  type Stored,
  type UpdateRequest,
} from "./pulumi/provider.ts";
import { failOn, type Plan, type Terraform } from "./terraform/client.ts";
import type { Instance, TfObject } from "./terraform/protocol.ts";
import type { SchemaCache } from "./terraform/schema-cache.ts";

function accepted({ value, failures }: Translated): TfObject {
  failOn(failures.map(({ property, reason }) => ({ message: `${property}: ${reason}`, path: [] })));
  return value;
}

/** Pulumi's provider operations, each carried out by terraform-provider-aws. */
export class AwsProvider implements Provider {
  /** The release of @pulumi/aws whose names the translation follows. */
  readonly version = "7.48.0";
  readonly #terraform: Terraform;
  readonly #catalog: Catalog;

  constructor(terraform: Terraform, schemas: SchemaCache) {
    this.#terraform = terraform;
    this.#catalog = new Catalog(schemas);
  }

  async checkConfig(inputs: Properties): Promise<Checked> {
    return { inputs, failures: (await this.#config(inputs)).failures };
  }

  async diffConfig(oldInputs: Properties, inputs: Properties): Promise<Diff> {
    return { changes: configChanges(oldInputs, inputs) };
  }

  async configure(inputs: Properties): Promise<void> {
    await this.#terraform.configure(accepted(await this.#config(inputs)));
  }

  async check(request: CheckRequest): Promise<Checked> {
    const mapping = await this.#catalog.find("resource", request.token);
    const inputs = withAutoName(mapping, request);
    const { value, failures } = toTerraform(mapping.shape, inputs);
    if (failures.length > 0) return { inputs, failures };
    const problems = await this.#terraform.validate(mapping.type, value);
    return {
      inputs,
      failures: problems.map(({ message, path }) => ({
        property: formatPath(toPropertyPath(mapping.shape, path)),
        reason: message,
      })),
    };
  }

  async diff(request: DiffRequest): Promise<Diff> {
    const mapping = await this.#catalog.find("resource", request.token);
    const prior = toInstance(mapping.shape, request);
    const config = accepted(toTerraform(mapping.shape, request.inputs));
    const { state: planned, replace } = await this.#plan(mapping, prior, config, request.ignoreChanges);
    const changes = changesIn(mapping.shape, { prior: prior.state, planned, config, replace });
    const replaced = changes.some((change) => change.replace);
    return { changes, deleteBeforeReplace: replaced && deletesBeforeReplace(mapping, request.inputs) };
  }

  async create(request: CreateRequest): Promise<Resource> {
    const resource = await this.#change(await this.#catalog.find("resource", request.token), undefined, request);
    return request.preview ? { ...resource, id: "" } : resource;
  }

  async update(request: UpdateRequest): Promise<Properties> {
    const mapping = await this.#catalog.find("resource", request.token);
    return (await this.#change(mapping, toInstance(mapping.shape, request), request, request.ignoreChanges)).outputs;
  }

  async delete(request: Stored & { timeout: number }): Promise<void> {
    const { type, shape } = await this.#catalog.find("resource", request.token);
    const prior = withDeleteTimeout(shape, toInstance(shape, request), request.timeout);
    failOn((await this.#terraform.apply(type, prior)).problems);
  }

  async read(request: Stored & { inputs: Properties }): Promise<(Resource & { inputs: Properties }) | undefined> {
    const { type, shape } = await this.#catalog.find("resource", request.token);
    const importing = Object.keys(request.outputs).length === 0;
    const known = importing ? await this.#terraform.import(type, request.id) : toInstance(shape, request);
    const found = known && (await this.#terraform.read(type, known));
    if (!found) return undefined;
    const { id, outputs } = toResource(shape, found, request.outputs);
    return {
      id,
      outputs,
      inputs: importing ? importedInputs(shape, outputs) : refreshedInputs(request.inputs, outputs),
    };
  }

  async invoke(token: string, args: Properties): Promise<Properties> {
    const { type, shape } = await this.#catalog.find("data", token);
    return toPulumi(shape, await this.#terraform.readDataSource(type, accepted(toTerraform(shape, args))));
  }

  async #config(inputs: Properties): Promise<Translated> {
    return providerConfig((await this.#catalog.find("provider", "pulumi:providers:aws")).shape, inputs);
  }

  async #plan(
    { type, shape }: Mapping,
    prior: Instance | undefined,
    config: TfObject,
    ignored: string[],
  ): Promise<Plan> {
    const plan = await this.#terraform.plan(type, prior, propose(shape, prior?.state, config), config);
    return prior ? { ...plan, state: withoutIgnored(shape, plan.state, prior.state, ignored) } : plan;
  }

  async #change(
    mapping: Mapping,
    prior: Instance | undefined,
    request: CreateRequest,
    ignored: string[] = [],
  ): Promise<Resource> {
    const { type, shape } = mapping;
    const { inputs, preview, timeout } = request;
    const config = withTimeout(shape, accepted(toTerraform(shape, inputs)), prior ? "update" : "create", timeout);
    const planned = await this.#plan(mapping, prior, config, ignored);
    if (preview) return toResource(shape, planned, inputs);

    for (const { file, property } of shape.fields) {
      if (file && isProperties(inputs[property])) writeAsset(inputs[property]);
    }
    const { instance, problems } = await this.#terraform.apply(type, prior, planned, config);
    const message = problems.map((problem) => problem.message).join("\n");
    if (!instance) throw new Error(message || `terraform-provider-aws returned no state for ${type}.`);
    const resource = toResource(shape, instance, inputs);
    if (problems.length > 0) throw new PartialFailure(message, resource);
    return resource;
  }
}
