import { randomInt } from "node:crypto";
import type * as Api from "@aws-sdk/client-ecs";
import { isEqual, omit, pick } from "es-toolkit";
import { describeBatch, findCluster, findService, page, refuseIf } from "./requests.ts";
import { closeHistory, wake } from "./scheduler.ts";
import { canRebalance, checkService } from "./service-rules.ts";
import { viewService } from "./service-view.ts";
import {
  arnIn,
  type Deployment,
  type Ecs,
  liveServices,
  type Operations,
  onFargate,
  REVISION_FIELDS,
  type Revision,
  type Service,
  type Settings,
  type TaskDefinition,
} from "./state.ts";
import { findTaskDefinition } from "./task-definitions.ts";
import { TICK } from "./task-life.ts";

export const serviceOperations: Operations = {
  CreateService: (request: Api.CreateServiceRequest, ecs, now) => {
    const service = createService(request, ecs, now);
    return { service: { ...viewService(service, now), tags: ecs.tags.get(service.arn) } };
  },

  UpdateService: (request: Api.UpdateServiceRequest, ecs, now) => ({
    service: viewService(updateService(request, ecs, now), now),
  }),

  DeleteService: (request: Api.DeleteServiceRequest, ecs, now) => {
    const service = findService(ecs, request);
    if (service.status === "ACTIVE") {
      refuseIf(
        service.settings.desiredCount && !request.force,
        "The service cannot be stopped while it is scaled above 0.",
      );
      service.status = "DRAINING";
      closeHistory(service, "STOPPED", now, "The service was deleted.");
      wake(service, now);
    }
    return { service: viewService(service, now) };
  },

  DescribeServices: (request: Api.DescribeServicesRequest, ecs, now) => {
    const cluster = findCluster(ecs, request.cluster);
    return describeBatch(
      {
        field: "services",
        limit: 10,
        references: request.services,
        find: (name) => cluster.services.get(name),
        arn: (name) => arnIn(cluster, "service", name),
      },
      (service) => ({
        ...viewService(service, now),
        tags: request.include?.includes("TAGS") ? ecs.tags.get(service.arn) : undefined,
      }),
    );
  },

  ListServices: (request: Api.ListServicesRequest, ecs) => {
    const { launchType, schedulingStrategy } = request;
    const arns = liveServices(findCluster(ecs, request.cluster))
      .filter(({ primary }) => !launchType || launchType === primary.revision.launchType)
      .filter(({ settings }) => !schedulingStrategy || schedulingStrategy === settings.schedulingStrategy)
      .map(({ arn }) => arn);
    return page("serviceArns", arns, request, 10);
  },
};

function createService(request: Api.CreateServiceRequest, ecs: Ecs, now: number): Service {
  const { serviceName: name = "", clientToken, tags = [] } = request;
  const cluster = findCluster(ecs, request.cluster);
  refuseIf(cluster.status !== "ACTIVE", "The referenced cluster was inactive.", "ClusterNotFoundException");
  refuseIf(
    !/^[\w-]{1,255}$/.test(name),
    "Invalid service name: use up to 255 letters, digits, hyphens and underscores.",
  );
  const existing = cluster.services.get(name);
  refuseIf(existing?.status === "DRAINING", "Unable to Start a service that is still Draining.");
  if (existing?.status === "ACTIVE") {
    refuseIf(!clientToken || clientToken !== existing.settings.clientToken, "Creation of service was not idempotent.");
    return existing;
  }

  const settings = withDefaults(omit(request, [...REVISION_FIELDS, "cluster", "serviceName", "tags"]));
  const asked = pick(request, REVISION_FIELDS);
  if (!asked.launchType && !asked.capacityProviderStrategy?.length) {
    asked.capacityProviderStrategy = cluster.settings.defaultCapacityProviderStrategy;
  }
  const definition = asked.taskDefinition ? activeDefinition(ecs, asked.taskDefinition) : undefined;
  const revision = normalize(asked, definition);
  checkService(cluster, settings, revision, definition);

  const primary = newDeployment(revision, definition, [], now);
  const service: Service = {
    name,
    arn: arnIn(cluster, "service", name),
    cluster,
    status: "ACTIVE",
    createdAt: now,
    settings,
    primary,
    deployments: [primary],
    tasks: [],
    events: [],
    wakeAt: primary.launchAt,
  };
  cluster.services.set(name, service);
  ecs.tags.set(service.arn, tags);
  return service;
}

function updateService(request: Api.UpdateServiceRequest, ecs: Ecs, now: number): Service {
  const service = findService(ecs, request);
  refuseIf(service.status !== "ACTIVE", "Service was not ACTIVE.", "ServiceNotActiveException");
  const { primary } = service;
  const settings: Settings = {
    ...service.settings,
    ...omit(request as Api.UpdateServiceRequest & Revision, [
      ...REVISION_FIELDS,
      "cluster",
      "service",
      "forceNewDeployment",
    ]),
    deploymentConfiguration: withSteps({
      ...service.settings.deploymentConfiguration,
      ...request.deploymentConfiguration,
    }),
  };
  refuseIf(
    settings.schedulingStrategy === "DAEMON" && request.desiredCount !== undefined,
    "The daemon scheduling strategy does not support a desired count for services.",
  );

  const asked: Revision = { ...primary.revision, ...pick(request as Revision, REVISION_FIELDS) };
  if (request.capacityProviderStrategy?.length) asked.launchType = undefined;
  else if (onFargate(primary.revision) && request.capacityProviderStrategy) asked.launchType = "FARGATE";
  const definition = request.taskDefinition ? activeDefinition(ecs, request.taskDefinition) : primary.definition;
  const revision = normalize(asked, definition);
  checkService(service.cluster, settings, revision, definition);
  refuseIf(
    !request.forceNewDeployment &&
      !isEqual(revision.capacityProviderStrategy, primary.revision.capacityProviderStrategy),
    "When changing the capacity provider strategy of a service, you must force a new deployment.",
  );

  if (request.forceNewDeployment || !isEqual(revision, primary.revision)) {
    const controller = settings.deploymentController?.type;
    refuseIf(
      controller !== "ECS",
      `Unable to start a deployment on services with a ${controller} deployment controller.`,
    );
    closeHistory(service, "STOPPED", now, "Replaced by a newer service deployment.");
    primary.status = "ACTIVE";
    primary.updatedAt = now;
    const sources = service.deployments.filter(({ status }) => status === "ACTIVE");
    service.primary = newDeployment(revision, definition, sources, now);
    service.deployments.unshift(service.primary);
  }
  service.settings = settings;
  wake(service, now);
  return service;
}

function activeDefinition(ecs: Ecs, reference: string): TaskDefinition {
  const definition = findTaskDefinition(ecs, reference);
  refuseIf(definition.status !== "ACTIVE", "TaskDefinition is inactive", "ClientException");
  return definition;
}

/** Only the strategy in use has steps, with ECS's defaults for what is left out. */
function withSteps(asked: Api.DeploymentConfiguration): Api.DeploymentConfiguration {
  const linear = { stepPercent: 10, stepBakeTimeInMinutes: 6, ...asked.linearConfiguration };
  const canary = { canaryPercent: 5, canaryBakeTimeInMinutes: 10, ...asked.canaryConfiguration };
  return {
    ...asked,
    linearConfiguration: asked.strategy === "LINEAR" ? linear : undefined,
    canaryConfiguration: asked.strategy === "CANARY" ? canary : undefined,
  };
}

function withDefaults(asked: Settings): Settings {
  const daemon = asked.schedulingStrategy === "DAEMON";
  const settings: Settings = {
    schedulingStrategy: "REPLICA",
    deploymentController: { type: "ECS" },
    placementConstraints: [],
    placementStrategy: [],
    healthCheckGracePeriodSeconds: 0,
    enableECSManagedTags: false,
    enableExecuteCommand: false,
    propagateTags: "NONE",
    ...asked,
    deploymentConfiguration: withSteps({
      deploymentCircuitBreaker: { enable: false, rollback: false },
      maximumPercent: daemon ? 100 : 200,
      minimumHealthyPercent: daemon ? 0 : 100,
      strategy: "ROLLING",
      bakeTimeInMinutes: 0,
      ...asked.deploymentConfiguration,
    }),
  };
  return { availabilityZoneRebalancing: canRebalance(settings) ? "ENABLED" : "DISABLED", ...settings };
}

/** One form for each meaning, so that two revisions can be compared. */
function normalize(asked: Revision, definition: TaskDefinition | undefined): Revision {
  const strategy = asked.capacityProviderStrategy?.map((item) => ({ weight: 0, base: 0, ...item }));
  const network = asked.networkConfiguration?.awsvpcConfiguration;
  return {
    taskDefinition: definition?.taskDefinitionArn,
    launchType: asked.launchType ?? (strategy?.length ? undefined : "EC2"),
    capacityProviderStrategy: strategy?.length ? strategy : undefined,
    platformVersion: asked.platformVersion || (onFargate(asked) ? "LATEST" : undefined),
    networkConfiguration: network && {
      awsvpcConfiguration: { securityGroups: [], assignPublicIp: "DISABLED", ...network },
    },
    loadBalancers: asked.loadBalancers ?? [],
    serviceRegistries: asked.serviceRegistries ?? [],
    serviceConnectConfiguration: asked.serviceConnectConfiguration?.enabled
      ? asked.serviceConnectConfiguration
      : undefined,
    volumeConfigurations: asked.volumeConfigurations ?? [],
    vpcLatticeConfigurations: asked.vpcLatticeConfigurations ?? [],
  };
}

function newDeployment(
  revision: Revision,
  definition: TaskDefinition | undefined,
  sources: Deployment[],
  now: number,
): Deployment {
  const number = Array.from({ length: 19 }, () => randomInt(10)).join("");
  return {
    number,
    status: "PRIMARY",
    revision,
    definition,
    rolloutState: "IN_PROGRESS",
    rolloutStateReason: `ECS deployment ecs-svc/${number} in progress.`,
    // As on AWS, a deployment wants no tasks until the scheduler has seen it.
    desiredCount: 0,
    failedTasks: 0,
    createdAt: now,
    updatedAt: now,
    launchAt: now + TICK,
    sources,
    history: { status: "IN_PROGRESS" },
  };
}
