import type * as Api from "@aws-sdk/client-ecs";
import { AwsError } from "../../gateway/exchange.ts";
import { page, refuseIf } from "./requests.ts";
import { arnOf, type Ecs, nameOf, type Operations, type TaskDefinition } from "./state.ts";

export const taskDefinitionOperations: Operations = {
  RegisterTaskDefinition: (request: Api.RegisterTaskDefinitionRequest, ecs, now) => {
    const { tags = [], family = "", containerDefinitions = [], ...fields } = request;
    const revisions = ecs.families.get(family) ?? [];
    const revision = revisions.length + 1;
    const fitsFargate = fields.networkMode === "awsvpc" && fields.cpu && fields.memory;
    const taskDefinition: TaskDefinition = {
      volumes: [],
      placementConstraints: [],
      ...fields,
      family,
      revision,
      taskDefinitionArn: arnOf(ecs, `task-definition/${family}:${revision}`),
      containerDefinitions: containerDefinitions.map((container) => withDefaults(container, fields.networkMode)),
      status: "ACTIVE",
      compatibilities: fitsFargate ? ["EC2", "FARGATE"] : ["EC2"],
      registeredAt: new Date(now),
    };
    check(taskDefinition);
    ecs.families.set(family, [...revisions, taskDefinition]);
    ecs.tags.set(taskDefinition.taskDefinitionArn, tags);
    return { taskDefinition, tags };
  },

  DescribeTaskDefinition: (request: Api.DescribeTaskDefinitionRequest, ecs) => {
    const taskDefinition = findTaskDefinition(ecs, request.taskDefinition);
    return {
      taskDefinition,
      tags: request.include?.includes("TAGS") ? ecs.tags.get(taskDefinition.taskDefinitionArn) : [],
    };
  },

  DeregisterTaskDefinition: (request: Api.DeregisterTaskDefinitionRequest, ecs, now) => {
    refuseIf(!/:\d+$/.test(request.taskDefinition ?? ""), "Revision is missing.", "ClientException");
    const taskDefinition = findTaskDefinition(ecs, request.taskDefinition);
    taskDefinition.status = "INACTIVE";
    taskDefinition.deregisteredAt ??= new Date(now);
    return { taskDefinition };
  },

  ListTaskDefinitions: (request: Api.ListTaskDefinitionsRequest, ecs) => {
    // Despite its name, this operation's familyPrefix is a whole family name.
    const families = request.familyPrefix ? [request.familyPrefix] : [...ecs.families.keys()].sort();
    const arns = families
      .flatMap((family) => ecs.families.get(family) ?? [])
      .filter(({ status }) => status === (request.status ?? "ACTIVE"))
      .map(({ taskDefinitionArn }) => taskDefinitionArn);
    return page("taskDefinitionArns", request.sort === "DESC" ? arns.reverse() : arns, request);
  },

  ListTaskDefinitionFamilies: (request: Api.ListTaskDefinitionFamiliesRequest, ecs) => {
    const { familyPrefix = "", status = "ALL" } = request;
    const families = [...ecs.families]
      .filter(([family]) => family.startsWith(familyPrefix))
      .filter(([, revisions]) => status === "ALL" || revisions.some(isActive) === (status === "ACTIVE"))
      .map(([family]) => family);
    return page("families", families.sort(), request);
  },
};

/** A family with no revision means its newest active one. */
export function findTaskDefinition(ecs: Ecs, reference = ""): TaskDefinition {
  const [family = "", revision] = nameOf(reference).split(":");
  const revisions = ecs.families.get(family) ?? [];
  const found = revision ? revisions[Number(revision) - 1] : revisions.findLast(isActive);
  if (!found) throw new AwsError("ClientException", "Unable to describe task definition.");
  return found;
}

function isActive({ status }: TaskDefinition): boolean {
  return status === "ACTIVE";
}

function withDefaults(container: Api.ContainerDefinition, mode: Api.NetworkMode | undefined): Api.ContainerDefinition {
  const samePort = mode === "awsvpc" || mode === "host";
  return {
    cpu: 0,
    essential: true,
    environment: [],
    mountPoints: [],
    volumesFrom: [],
    systemControls: [],
    ...container,
    portMappings: (container.portMappings ?? []).map((mapping) => ({
      protocol: "tcp",
      ...(mapping.containerPort && { hostPort: samePort ? mapping.containerPort : 0 }),
      ...mapping,
    })),
    healthCheck: container.healthCheck && { interval: 30, timeout: 5, retries: 3, ...container.healthCheck },
  };
}

function check(definition: TaskDefinition): void {
  const { family = "", containerDefinitions: containers, executionRoleArn } = definition;
  const fargate = definition.requiresCompatibilities?.includes("FARGATE");
  const refuse = (broken: unknown, message: string): void => refuseIf(broken, message, "ClientException");
  refuse(!/^[\w-]{1,255}$/.test(family), "Family contains invalid characters.");
  refuse(!containers.some(({ essential }) => essential), "Task definition doesn't have any essential container.");
  refuse(
    fargate && !definition.compatibilities?.includes("FARGATE"),
    "Fargate requires the network mode 'awsvpc', and 'cpu' and 'memory' at the task level.",
  );
  for (const { name, image, memory, memoryReservation, secrets, logConfiguration } of containers) {
    refuse(!name || !image, "Container.name and Container.image should not be null or empty.");
    refuse(
      !definition.memory && !memory && !memoryReservation,
      `Invalid setting for container '${name}'. At least one of 'memory' or 'memoryReservation' must be specified.`,
    );
    refuse(
      secrets?.length && !executionRoleArn,
      "When you are specifying container secrets, you must also specify a value for 'executionRoleArn'.",
    );
    refuse(
      fargate && logConfiguration?.logDriver === "awslogs" && !executionRoleArn,
      "Fargate requires task definition to have execution role ARN to support log driver awslogs.",
    );
  }
}
