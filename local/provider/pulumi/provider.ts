// A Pulumi provider as plain data in and out. serve.ts puts one behind the engine's gRPC protocol.

export type Value = null | boolean | number | string | Value[] | Properties;
export interface Properties {
  [name: string]: Value;
}

/** Stands for a value that a preview does not know yet. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** The key that marks an object as a secret, an asset or an archive. */
export const SIGNATURE = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";

export function isProperties(value: Value | undefined): value is Properties {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Has the engine encrypt the value in state and hide it in its output. */
export function secret(value: Value): Value {
  return { [SIGNATURE]: SECRET, value };
}

export function revealed(value: Value): Value {
  if (Array.isArray(value)) return value.map(revealed);
  if (!isProperties(value)) return value;
  if (value[SIGNATURE] === SECRET) return revealed(value.value ?? null);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, revealed(item)]));
}

export interface Subject {
  /** Such as `aws:ecs/service:Service`. */
  token: string;
  /** The resource's name in the program. */
  name: string;
}

export interface Stored extends Subject {
  id: string;
  outputs: Properties;
}

export interface CheckRequest extends Subject {
  inputs: Properties;
  oldInputs: Properties;
  /** The engine's source of randomness for generated names. */
  seed: Uint8Array;
}

export interface Failure {
  property: string;
  reason: string;
}

export interface Checked {
  inputs: Properties;
  failures: Failure[];
}

export interface DiffRequest extends Stored {
  inputs: Properties;
  oldInputs: Properties;
  ignoreChanges: string[];
}

export interface Change {
  /** A property path, such as `tags.team` or `loadBalancers[0].containerPort`. */
  path: string;
  kind: "add" | "delete" | "update";
  replace: boolean;
}

export interface Diff {
  changes: Change[];
  deleteBeforeReplace?: boolean;
}

export interface CreateRequest extends Subject {
  inputs: Properties;
  preview: boolean;
  /** In seconds; 0 leaves the provider's default. */
  timeout: number;
}

export type UpdateRequest = DiffRequest & CreateRequest;

export interface Resource {
  id: string;
  outputs: Properties;
}

/**
 * Secrets arrive revealed. The engine marks an output as secret when the input of the same name was,
 * and `secret()` marks others.
 */
export interface Provider {
  version: string;
  checkConfig?(inputs: Properties): Promise<Checked>;
  diffConfig?(oldInputs: Properties, inputs: Properties): Promise<Diff>;
  /** The SDKs send every setting that is not a string as JSON text. */
  configure(config: Properties): Promise<void>;
  check(request: CheckRequest): Promise<Checked>;
  diff(request: DiffRequest): Promise<Diff>;
  create(request: CreateRequest): Promise<Resource>;
  /** Undefined when the resource is gone. Without outputs, this is an import. */
  read(request: Stored & { inputs: Properties }): Promise<(Resource & { inputs: Properties }) | undefined>;
  update(request: UpdateRequest): Promise<Properties>;
  delete(request: Stored & { timeout: number }): Promise<void>;
  invoke?(token: string, args: Properties): Promise<Properties>;
}

/** A create or update that failed after it had made or changed the resource, which the engine must then remember. */
export class PartialFailure extends Error {
  readonly resource: Resource;

  constructor(message: string, resource: Resource) {
    super(message);
    this.resource = resource;
  }
}
