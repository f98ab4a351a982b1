import { omit } from "es-toolkit";
import type { Path } from "../../spec/kind-schema.ts";
import { ecsTagMap } from "../ecs-cluster/fields.ts";
import type { ContainerSpec } from "./container-schema.ts";
import type { Definition, TaskDefinitionSpec } from "./definition-schema.ts";

export interface Container {
  name: string;
  spec: ContainerSpec;
  path: Path;
}

/** A task definition in one form, whichever way it was written or pasted. */
export interface Task {
  fields: Definition;
  /** Where `fields` stands in the resource. */
  path: Path;
  containers: Container[];
  networkMode: string;
  /** In CPU units and MiB. NaN while they come from a reference. */
  cpu: number | undefined;
  memory: number | undefined;
  windows: boolean;
  tags: Record<string, string>;
}

/** What a service decides about the tasks that it runs. */
export interface Launch {
  /** Undefined where only AWS knows, as with another cluster's default strategy. */
  type?: "FARGATE" | "EC2" | "EXTERNAL";
  os?: string;
}

/** "2 GB" and "2 vCPU" are both 2048. */
function units(value: number | string | undefined): number | undefined {
  if (typeof value !== "string") return value;
  return Math.round(Number.parseFloat(value) * (/[a-z]$/i.test(value) ? 1024 : 1));
}

function containersOf({ container, containers = {}, containerDefinitions = [] }: Definition, path: Path): Container[] {
  const entry = (spec: ContainerSpec, name: string, ...at: Path): Container => ({ name, spec, path: [...path, ...at] });
  return [
    ...(container ? [entry(container, container.name ?? "container", "container")] : []),
    ...Object.entries(containers).map(([name, spec]) => entry(spec, name, "containers", name)),
    ...containerDefinitions.map((spec, index) => entry(spec, spec.name ?? "container", "containerDefinitions", index)),
  ];
}

/** A described definition may list tags that only AWS or Landfall can set. Like its ARN, they are read-only. */
function ownTags(tags: Definition["tags"]): Record<string, string> {
  const isReported = (key: string): boolean => Array.isArray(tags) && /^(aws:cloudformation|landfall):/.test(key);
  return Object.fromEntries(Object.entries(ecsTagMap(tags)).filter(([key]) => !isReported(key)));
}

/** Fields beside the wrapper, such as `logGroup`, apply as if they were inside it. */
export function readTask(spec: TaskDefinitionSpec, at: Path = []): Task {
  const wrapped = spec.taskDefinition;
  const fields: Definition = { ...wrapped, ...omit(spec, ["taskDefinition", "ResponseMetadata"]) };
  const path = wrapped ? [...at, "taskDefinition"] : at;
  return {
    fields,
    path,
    containers: containersOf(fields, path),
    networkMode: fields.networkMode ?? (fields.containerDefinitions ? "bridge" : "awsvpc"),
    cpu: units(fields.cpu),
    memory: units(fields.memory),
    windows: fields.runtimePlatform?.operatingSystemFamily?.startsWith("WINDOWS") ?? false,
    tags: { ...ownTags(wrapped?.tags), ...ownTags(spec.tags) },
  };
}

/** ECS takes a role by its name too, and the provider only by its ARN. */
export function roleArnOf(role: string, { partition, accountId }: { partition: string; accountId: string }): string {
  return role.startsWith("arn:") ? role : `arn:${partition}:iam::${accountId}:role/${role.replace(/^\//, "")}`;
}

export function pairList(pairs: ContainerSpec["environment"] = []): { name: string; value: string }[] {
  return Array.isArray(pairs) ? pairs : Object.entries(pairs).map(([name, value]) => ({ name, value }));
}

export function secretList({ secrets = [] }: ContainerSpec): { name: string; valueFrom: string }[] {
  return Array.isArray(secrets) ? secrets : Object.entries(secrets).map(([name, valueFrom]) => ({ name, valueFrom }));
}

export function isSecretsManagerArn(source: string): boolean {
  return /^arn:[^:]*:secretsmanager:/.test(source);
}

/** The container's secrets that follow a parameter's newest version. One that ends in `:3` is pinned already. */
export function parametersOf({ spec, path }: Container): { id: string; path: Path }[] {
  return secretList(spec)
    .map(({ name, valueFrom }, index) => ({
      id: valueFrom,
      path: [...path, "secrets", ...(Array.isArray(spec.secrets) ? [index, "valueFrom"] : [name])],
    }))
    .filter(({ id }) => !isSecretsManagerArn(id) && !/:\d+$/.test(id));
}
