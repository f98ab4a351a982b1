import type * as Api from "@aws-sdk/client-ecs";
import { omit, pick } from "es-toolkit";
import { desiredCount } from "./scheduler.ts";
import { serviceDeploymentArn, viewRevisionCounts } from "./service-deployments.ts";
import { type Deployment, deploymentId, onFargate, type Service } from "./state.ts";
import { countTasks, tasksOf } from "./task-life.ts";

/** A service as DescribeServices gives it, without tags. */
export function viewService(service: Service, now: number): Api.Service {
  const { primary, settings } = service;
  return {
    ...omit(settings, ["clientToken", "role"]),
    ...omit(primary.revision, ["serviceConnectConfiguration", "volumeConfigurations", "vpcLatticeConfigurations"]),
    ...countTasks(service.tasks, now),
    ...viewRollouts(service, now),
    serviceArn: service.arn,
    serviceName: service.name,
    clusterArn: service.cluster.arn,
    status: service.status,
    desiredCount: desiredCount(service),
    platformFamily: platform(primary).platformFamily,
    roleArn: roleArn(service),
    events: service.events,
    createdAt: new Date(service.createdAt),
  };
}

function viewRollouts(service: Service, now: number): Api.Service {
  const { primary, deployments } = service;
  const controller = service.settings.deploymentController?.type;
  if (service.status === "INACTIVE") return { deployments: [] };
  if (controller === "EXTERNAL") return { taskSets: [] };
  if (controller === "CODE_DEPLOY") return { taskSets: [viewTaskSet(service, now)] };
  const listed = [primary, ...deployments.filter(({ status }) => status === "ACTIVE")];
  return {
    deployments: listed.map((deployment) => viewDeployment(service, deployment, now)),
    currentServiceDeployment: serviceDeploymentArn(service, deployments[0] ?? primary),
    currentServiceRevisions: listed.map((deployment) => viewRevisionCounts(service, deployment, now)),
  };
}

function viewDeployment(service: Service, deployment: Deployment, now: number): Api.Deployment {
  const { revision } = deployment;
  // ECS reports no rollout state behind a Classic Load Balancer.
  const classic = revision.loadBalancers?.some(({ loadBalancerName }) => loadBalancerName);
  return {
    ...omit(revision, ["loadBalancers", "serviceRegistries"]),
    ...pick(deployment, ["status", "desiredCount", "failedTasks"]),
    ...(classic ? {} : pick(deployment, ["rolloutState", "rolloutStateReason"])),
    ...countTasks(tasksOf(service, deployment), now),
    ...platform(deployment),
    id: deploymentId(deployment),
    createdAt: new Date(deployment.createdAt),
    updatedAt: new Date(deployment.updatedAt),
  };
}

function viewTaskSet(service: Service, now: number): Api.TaskSet {
  const { primary } = service;
  return {
    ...pick(primary.revision, ["taskDefinition", "launchType", "networkConfiguration", "loadBalancers"]),
    ...countTasks(service.tasks, now),
    id: deploymentId(primary),
    status: "PRIMARY",
    computedDesiredCount: primary.desiredCount,
    scale: { value: 100, unit: "PERCENT" },
    stabilityStatus: primary.rolloutState === "COMPLETED" ? "STEADY_STATE" : "STABILIZING",
  };
}

export function platform({
  revision,
}: Pick<Deployment, "revision">): Pick<Api.Deployment, "platformVersion" | "platformFamily"> {
  if (!onFargate(revision)) return {};
  const { platformVersion } = revision;
  return { platformVersion: platformVersion === "LATEST" ? "1.4.0" : platformVersion, platformFamily: "Linux" };
}

function roleArn({ arn, settings, primary }: Service): string | undefined {
  const { networkConfiguration, loadBalancers } = primary.revision;
  const linked = networkConfiguration || loadBalancers?.length;
  const role = settings.role ?? (linked ? "aws-service-role/ecs.amazonaws.com/AWSServiceRoleForECS" : undefined);
  if (!role || role.startsWith("arn:")) return role;
  return `arn:aws:iam::${arn.split(":")[4]}:role/${role.replace(/^\//, "")}`;
}
