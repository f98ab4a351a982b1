import { randomBytes } from "node:crypto";
import {
  AutoScalingClient,
  type AutoScalingGroup,
  CreateOrUpdateTagsCommand,
  DescribeAutoScalingGroupsCommand,
  DescribeLaunchConfigurationsCommand,
  paginateDescribeAutoScalingGroups,
  SetDesiredCapacityCommand,
} from "@aws-sdk/client-auto-scaling";
import { DescribeLaunchTemplateVersionsCommand, EC2Client } from "@aws-sdk/client-ec2";
import type * as Api from "@aws-sdk/client-ecs";
import { isEqual } from "es-toolkit";
import type { Aws } from "../../../shared/aws/clients.ts";
import { groupName, providerOfGroup } from "./capacity-providers.ts";
import { needsProvider } from "./clusters.ts";
import { describeBatch, findCluster, page, refuseIf } from "./requests.ts";
import { advance, wake } from "./scheduler.ts";
import { arnIn, type Cluster, type Ecs, type Instance, liveServices, nameOf, type Operations } from "./state.ts";
import { countTasks } from "./task-life.ts";

export const containerInstanceOperations: Operations = {
  ListContainerInstances: (request: Api.ListContainerInstancesRequest, ecs) => {
    const { instances } = findCluster(ecs, request.cluster);
    const arns = (request.status ?? "ACTIVE") === "ACTIVE" ? instances.map(({ arn }) => arn) : [];
    return page("containerInstanceArns", arns, request);
  },

  DescribeContainerInstances: (request: Api.DescribeContainerInstancesRequest, ecs, now) => {
    const cluster = findCluster(ecs, request.cluster);
    return describeBatch(
      {
        field: "containerInstances",
        limit: 100,
        references: request.containerInstances,
        find: (id) => cluster.instances.find(({ arn }) => nameOf(arn) === id),
        arn: (id) => arnIn(cluster, "container-instance", id),
      },
      (instance) => viewInstance(cluster, instance, now),
    );
  },
};

function viewInstance(cluster: Cluster, instance: Instance, now: number): Api.ContainerInstance {
  const hosted = liveServices(cluster).flatMap(({ tasks }) => tasks.filter((task) => task.instance === instance));
  const { runningCount, pendingCount } = countTasks(hosted, now);
  return {
    containerInstanceArn: instance.arn,
    ec2InstanceId: instance.ec2InstanceId,
    capacityProviderName: instance.capacityProvider,
    status: "ACTIVE",
    agentConnected: true,
    runningTasksCount: runningCount,
    pendingTasksCount: pendingCount,
    registeredAt: new Date(instance.registeredAt),
  };
}

/** ECS checks the group of a new capacity provider, and tags it. */
export async function claimGroup(provider: Api.AutoScalingGroupProvider, aws: Aws): Promise<void> {
  const client = aws.client(AutoScalingClient);
  const name = groupName(provider);
  const found = await client.send(new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames: [name] }));
  const [group] = found.AutoScalingGroups ?? [];
  refuseIf(!group, "The specified Auto Scaling group ARN is not valid.", "ClientException");
  refuseIf(
    provider.managedTerminationProtection === "ENABLED" && !group?.NewInstancesProtectedFromScaleIn,
    "To enable managed termination protection, the Auto Scaling group must have instance protection from scale in enabled.",
    "ClientException",
  );
  const tag = { ResourceId: name, ResourceType: "auto-scaling-group", Key: "AmazonECSManaged", Value: "" };
  await client.send(new CreateOrUpdateTagsCommand({ Tags: [{ ...tag, PropagateAtLaunch: true }] }));
}

/** Registers the instances of the Auto Scaling groups with their clusters, and plays managed scaling. */
export async function surveyInstances(ecs: Ecs, aws: Aws, clock: () => number): Promise<void> {
  const client = aws.client(AutoScalingClient);
  const members: Member[] = [];
  for await (const { AutoScalingGroups = [] } of paginateDescribeAutoScalingGroups({ client }, {})) {
    for (const group of AutoScalingGroups) {
      const provider = providerOfGroup(ecs, group.AutoScalingGroupName);
      const cluster = await clusterOfGroup(group, provider?.name, ecs, aws);
      if (cluster?.status !== "ACTIVE") continue;
      if (provider) await scaleOut(group, provider, cluster, client);
      for (const { InstanceId = "", LifecycleState } of group.Instances ?? []) {
        if (LifecycleState !== "InService") continue;
        members.push({ cluster, ec2InstanceId: InstanceId, capacityProvider: provider?.name });
      }
    }
  }
  const byCluster = Map.groupBy(members, ({ cluster }) => cluster);
  for (const cluster of ecs.clusters.values()) register(cluster, byCluster.get(cluster) ?? [], clock());
}

type Member = Pick<Instance, "ec2InstanceId" | "capacityProvider"> & { cluster: Cluster };

function register(cluster: Cluster, members: Member[], now: number): void {
  const summary = (list: Omit<Member, "cluster">[]): unknown =>
    list.map((member) => [member.ec2InstanceId, member.capacityProvider]);
  if (isEqual(summary(members), summary(cluster.instances))) return;
  for (const service of liveServices(cluster)) {
    advance(service, now);
    wake(service, now);
  }
  cluster.instances = members.map(({ ec2InstanceId, capacityProvider }) => {
    const instance = cluster.instances.find((known) => known.ec2InstanceId === ec2InstanceId) ?? {
      arn: arnIn(cluster, "container-instance", randomBytes(16).toString("hex")),
      ec2InstanceId,
      registeredAt: now,
    };
    return Object.assign(instance, { capacityProvider });
  });
}

/** One instance holds any number of tasks, so managed scaling only ever has to leave zero. */
async function scaleOut(
  { AutoScalingGroupName, DesiredCapacity, MaxSize }: AutoScalingGroup,
  { name = "", autoScalingGroupProvider }: Api.CapacityProvider,
  cluster: Cluster,
  client: AutoScalingClient,
): Promise<void> {
  if (autoScalingGroupProvider?.managedScaling?.status !== "ENABLED") return;
  if (DesiredCapacity || !MaxSize || !needsProvider(cluster, name)) return;
  await client.send(new SetDesiredCapacityCommand({ AutoScalingGroupName, DesiredCapacity: 1 }));
}

// The agent's setting on Amazon Linux, on Windows and on Bottlerocket.
const CLUSTER_SETTING = /(?:ECS_CLUSTER=|-Cluster\s+|^cluster\s*=\s*)["']?([\w:/-]+)/m;

async function clusterOfGroup(
  group: AutoScalingGroup,
  provider: string | undefined,
  { clusters }: Ecs,
  aws: Aws,
): Promise<Cluster | undefined> {
  const script = group.Instances?.length ? Buffer.from((await userData(group, aws)) ?? "", "base64").toString() : "";
  const named = CLUSTER_SETTING.exec(script)?.[1];
  if (named) return clusters.get(nameOf(named));
  return clusters.values().find(({ settings }) => provider && settings.capacityProviders?.includes(provider));
}

/** A numbered template version never changes, and asking moto for it on every survey is slow. */
const templateUserData = new Map<string, string | undefined>();

async function userData(group: AutoScalingGroup, aws: Aws): Promise<string | undefined> {
  if (group.LaunchConfigurationName) {
    const command = new DescribeLaunchConfigurationsCommand({
      LaunchConfigurationNames: [group.LaunchConfigurationName],
    });
    return (await aws.client(AutoScalingClient).send(command)).LaunchConfigurations?.[0]?.UserData;
  }
  const template = group.LaunchTemplate ?? group.MixedInstancesPolicy?.LaunchTemplate?.LaunchTemplateSpecification;
  const { LaunchTemplateId, LaunchTemplateName, Version } = template ?? {};
  const key = `${LaunchTemplateId}:${Version}`;
  if (templateUserData.has(key)) return templateUserData.get(key);
  const command = new DescribeLaunchTemplateVersionsCommand({
    ...(LaunchTemplateId ? { LaunchTemplateId } : { LaunchTemplateName }),
    Versions: [Version || "$Default"],
  });
  // A group may outlive its template, and must not break ECS for the other groups.
  const reply = await aws
    .client(EC2Client)
    .send(command)
    .catch(() => undefined);
  const [found] = reply?.LaunchTemplateVersions ?? [];
  if (found)
    templateUserData.set(`${found.LaunchTemplateId}:${found.VersionNumber}`, found.LaunchTemplateData?.UserData);
  return found?.LaunchTemplateData?.UserData;
}
