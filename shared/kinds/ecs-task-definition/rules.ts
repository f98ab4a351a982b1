import type { External, Path, Problem, Siblings } from "../../spec/kind-schema.ts";
import { referencesIn } from "../../spec/references.ts";
import { tagProblems } from "../../spec/tags.ts";
import { refuseUpload, reject } from "../common/problems.ts";
import { isOpen } from "../ecs-cluster/fields.ts";
import type { TaskDefinitionSpec } from "./definition-schema.ts";
import { fargateProblems } from "./fargate.ts";
import { type Container, pairList, parametersOf, readTask, secretList, type Task } from "./task.ts";

const FORMS = ["container", "containers", "containerDefinitions"] as const;

/** Refuses a name that is not among `known`, unless a reference hides one of them. */
export function unknownName(what: string, name: string | undefined, known: string[], path: Path): Problem[] {
  const choice = known.length > 0 ? `It has ${known.join(", ")}.` : "It has none.";
  const isKnown = name === undefined || known.includes(name) || [name, ...known].some(isOpen);
  return reject(!isKnown, path, `The task has no ${what} "${name}". ${choice}`);
}

function containerProblems(container: Container, task: Task): Problem[] {
  const { name, spec, path } = container;
  const names = task.containers.map((each) => each.name);
  const volumes = (task.fields.volumes ?? []).map((volume) => volume.name);
  const variables = [...pairList(spec.environment), ...secretList(spec)].map((entry) => entry.name);
  const repeated = secretList(spec).find((it) => variables.indexOf(it.name) !== variables.lastIndexOf(it.name));
  const sharesPorts = task.networkMode === "awsvpc" || task.networkMode === "host";
  const isTwin = task.containers.find((each) => each.name === name) !== container && !isOpen(name);
  return [
    ...reject(isTwin, path, `Another container is also named "${name}". Give each its own name.`),
    ...reject(spec.name && spec.name !== name, [...path, "name"], `The key already names this container "${name}".`),
    ...refuseUpload(
      spec.image.split("${").length - 1 > referencesIn(spec.image).length,
      [...path, "image"],
      "An image's name cannot hold ${…}, and Landfall fills in only references. Put the value in before you upload.",
    ),
    ...reject(repeated, [...path, "secrets"], `${repeated?.name} is set twice among environment and secrets.`),
    ...reject(
      spec.memory && Number(spec.memoryReservation) > spec.memory,
      [...path, "memoryReservation"],
      "memoryReservation cannot be more than the container's memory.",
    ),
    ...reject(
      Number(spec.memory) > Number(task.memory),
      [...path, "memory"],
      `A container cannot have more memory than its task's ${task.memory}.`,
    ),
    ...(spec.portMappings ?? []).flatMap(({ containerPort, containerPortRange, hostPort }, index) => [
      ...reject(
        (containerPort === undefined) === (containerPortRange === undefined),
        [...path, "portMappings", index],
        "A port mapping needs either containerPort or containerPortRange.",
      ),
      ...reject(
        sharesPorts && hostPort && containerPort && hostPort !== containerPort,
        [...path, "portMappings", index, "hostPort"],
        `With ${task.networkMode} networking, hostPort must equal containerPort or be left out.`,
      ),
    ]),
    ...(spec.mountPoints ?? []).flatMap(({ sourceVolume }, index) =>
      unknownName("volume", sourceVolume, volumes, [...path, "mountPoints", index, "sourceVolume"]),
    ),
    ...(spec.dependsOn ?? []).flatMap(({ containerName }, index) =>
      unknownName("container", containerName, names, [...path, "dependsOn", index, "containerName"]),
    ),
    ...(spec.volumesFrom ?? []).flatMap(({ sourceContainer }, index) =>
      unknownName("container", sourceContainer, names, [...path, "volumesFrom", index, "sourceContainer"]),
    ),
  ];
}

function roleProblems({ fields, containers, path }: Task): Problem[] {
  const given = (["taskRole", "executionRole"] as const).flatMap((field) => {
    const role = fields[field];
    const statements = typeof role === "object" ? (role?.statements ?? []) : [];
    return [
      ...reject(
        role !== undefined && fields[`${field}Arn`],
        [...path, field],
        `Give ${field} or ${field}Arn, not both.`,
      ),
      ...statements.flatMap((statement, index) =>
        (["Action", "Resource"] as const).flatMap((key) =>
          reject(
            !statement[key] === !statement[`Not${key}`],
            [...path, field, "statements", index],
            `A statement needs either ${key} or Not${key}.`,
          ),
        ),
      ),
    ];
  });
  const readsSecrets = containers.some(({ spec }) => secretList(spec).length > 0);
  const message = "ECS reads secrets with the execution role, so it cannot be null.";
  return [...given, ...reject(fields.executionRole === null && readsSecrets, [...path, "executionRole"], message)];
}

/** A field that can be written in two places or spellings would otherwise lose one of its values silently. */
function twiceProblems(spec: TaskDefinitionSpec, { fields, path }: Task, at: Path): Problem[] {
  const { ephemeralStorage: storage, volumes = [] } = fields;
  const inBoth = Object.keys(spec.taskDefinition ?? {}).filter((key) => key !== "tags" && key in spec);
  return [
    ...inBoth.map((key) => ({ path: [...at, key], message: `${key} is also given inside taskDefinition.` })),
    ...reject(
      storage && (storage.sizeInGib === undefined) === (storage.sizeInGiB === undefined),
      [...path, "ephemeralStorage"],
      "ephemeralStorage needs sizeInGib, in one spelling.",
    ),
    ...volumes.flatMap((volume, index) =>
      reject(
        (volume.hostPath && volume.host?.sourcePath) ||
          ("configureAtLaunch" in volume && "configuredAtLaunch" in volume),
        [...path, "volumes", index],
        "This volume gives one setting in both Pulumi's and ECS's spelling. Keep one.",
      ),
    ),
  ];
}

/** `fargate` says that a service runs it there; that service reports what Fargate refuses. */
export function taskProblems(spec: TaskDefinitionSpec, siblings: Siblings, at: Path = [], fargate = false): Problem[] {
  const task = readTask(spec, at);
  const { fields, containers, path } = task;
  if (FORMS.filter((form) => fields[form]).length !== 1 || containers.length === 0) {
    return [
      { path, message: "A task definition needs exactly one of container, containers and containerDefinitions." },
    ];
  }
  const requiresFargate = fields.requiresCompatibilities?.includes("FARGATE");
  const unsized = containers.find((it) => it.spec.memory === undefined && it.spec.memoryReservation === undefined);
  return [
    ...twiceProblems(spec, task, at),
    ...tagProblems(task.tags, siblings, [...at, "tags"]),
    ...roleProblems(task),
    ...containers.flatMap((container) => containerProblems(container, task)),
    ...(requiresFargate && !fargate ? fargateProblems(task) : []),
    ...reject(
      unsized && task.memory === undefined && !fargate && !requiresFargate && !task.windows,
      unsized?.path ?? path,
      "ECS needs memory for the task, or else memory or memoryReservation for every container.",
    ),
    ...reject(
      containers.every((container) => container.spec.essential === false),
      path,
      "At least one container must be essential.",
    ),
    ...unknownName(
      "container",
      fields.proxyConfiguration?.containerName,
      containers.map(({ name }) => name),
      [...path, "proxyConfiguration", "containerName"],
    ),
    ...reject(
      fields.trustedExecutionConfiguration,
      [...path, "trustedExecutionConfiguration"],
      "The AWS provider cannot register this setting. Register the definition yourself, and name it in the service.",
    ),
  ];
}

export function taskExternals(spec: TaskDefinitionSpec, at: Path = []): External[] {
  return readTask(spec, at).containers.flatMap((container): External[] => [
    { type: "image", id: container.spec.image, path: [...container.path, "image"] },
    ...parametersOf(container).map((parameter) => ({ type: "parameterVersion" as const, ...parameter })),
  ]);
}
