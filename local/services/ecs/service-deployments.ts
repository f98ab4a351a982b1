import type * as Api from "@aws-sdk/client-ecs";
import { omit } from "es-toolkit";
import { describeBatch, findService, page } from "./requests.ts";
import { failureThreshold, revisionArn } from "./scheduler.ts";
import type { Deployment, Ecs, Operations, Service } from "./state.ts";
import { countTasks, tasksOf } from "./task-life.ts";

export const serviceDeploymentOperations: Operations = {
  ListServiceDeployments: (request: Api.ListServiceDeploymentsRequest, ecs) => {
    const service = findService(ecs, request);
    // On the wire, times are seconds.
    const after = Number(request.createdAt?.after ?? 0) * 1000;
    const before = Number(request.createdAt?.before ?? Infinity) * 1000;
    const briefs = service.deployments
      .filter(({ createdAt }) => createdAt >= after && createdAt <= before)
      .filter(({ history }) => !request.status?.length || request.status.some((status) => status === history.status))
      .map((deployment) => ({
        ...omit(viewHistory(service, deployment), ["rollback"]),
        targetServiceRevisionArn: revisionArn(service, deployment),
      }));
    return page("serviceDeployments", briefs, request, 20);
  },

  DescribeServiceDeployments: (request: Api.DescribeServiceDeploymentsRequest, ecs, now) =>
    describeByArn("serviceDeployments", request.serviceDeploymentArns, ecs, (service, deployment) => ({
      ...viewHistory(service, deployment),
      sourceServiceRevisions: deployment.sources.map((source) => viewRevisionCounts(service, source, now)),
      targetServiceRevision: viewRevisionCounts(service, deployment, now),
      deploymentConfiguration: service.settings.deploymentConfiguration,
      deploymentCircuitBreaker: {
        status: breakerStatus(service, deployment),
        failureCount: deployment.failedTasks,
        threshold: failureThreshold(service),
      },
    })),

  DescribeServiceRevisions: (request: Api.DescribeServiceRevisionsRequest, ecs) =>
    describeByArn("serviceRevisions", request.serviceRevisionArns, ecs, (service, deployment) => ({
      ...deployment.revision,
      serviceRevisionArn: revisionArn(service, deployment),
      serviceArn: service.arn,
      clusterArn: service.cluster.arn,
      createdAt: new Date(deployment.createdAt),
      containerImages: deployment.definition?.containerDefinitions.map(({ name, image }) => ({
        containerName: name,
        image,
      })),
    })),
};

export function serviceDeploymentArn({ arn }: Service, { number }: Deployment): string {
  return `${arn.replace(":service/", ":service-deployment/")}/${BigInt(number).toString(36)}`;
}

export function viewRevisionCounts(service: Service, deployment: Deployment, now: number): Api.ServiceRevisionSummary {
  const { runningCount, pendingCount } = countTasks(tasksOf(service, deployment), now);
  return {
    arn: revisionArn(service, deployment),
    requestedTaskCount: deployment.desiredCount,
    runningTaskCount: runningCount,
    pendingTaskCount: pendingCount,
  };
}

function viewHistory(service: Service, deployment: Deployment): Api.ServiceDeployment {
  return {
    ...deployment.history,
    serviceDeploymentArn: serviceDeploymentArn(service, deployment),
    serviceArn: service.arn,
    clusterArn: service.cluster.arn,
    createdAt: new Date(deployment.createdAt),
    startedAt: new Date(deployment.createdAt),
  };
}

function breakerStatus({ settings }: Service, deployment: Deployment): Api.ServiceDeploymentRollbackMonitorsStatus {
  if (!settings.deploymentConfiguration?.deploymentCircuitBreaker?.enable) return "DISABLED";
  if (deployment.rolloutState === "FAILED") return "TRIGGERED";
  return deployment.history.finishedAt ? "MONITORING_COMPLETE" : "MONITORING";
}

function describeByArn(
  field: string,
  references: string[] | undefined,
  ecs: Ecs,
  view: (service: Service, deployment: Deployment) => object,
): object {
  const find = (_id: string, arn: string): [Service, Deployment] | undefined => {
    const [, cluster = "", name = ""] = arn.split("/");
    const service = ecs.clusters.get(cluster)?.services.get(name);
    const deployment = service?.deployments.find(
      (candidate) => arn === serviceDeploymentArn(service, candidate) || arn === revisionArn(service, candidate),
    );
    return service && deployment && [service, deployment];
  };
  return describeBatch({ field, limit: 20, references, find, arn: String }, (found) => view(...found));
}
