import type * as Api from "@aws-sdk/client-ecs";
import type { Context, Place } from "../../gateway/exchange.ts";

/** All of ECS in one account and region. Times are in milliseconds; `Infinity` is never. */
export interface Ecs extends Place {
  clusters: Map<string, Cluster>;
  /** Revisions by family, oldest first. */
  families: Map<string, TaskDefinition[]>;
  capacityProviders: Map<string, Api.CapacityProvider>;
  /** By ARN, for every resource that has been made. */
  tags: Map<string, Api.Tag[]>;
  /** The port that each target group checks, by its ARN. */
  checkedPorts: Map<string | undefined, string | undefined>;
}

export interface Cluster extends Pick<Ecs, "checkedPorts"> {
  name: string;
  arn: string;
  status: "ACTIVE" | "INACTIVE";
  settings: Omit<Api.CreateClusterRequest, "clusterName" | "tags">;
  services: Map<string, Service>;
  /** The tasks that `RunTask` started. */
  oneOffs: OneOff[];
  instances: Instance[];
}

export interface Instance {
  arn: string;
  ec2InstanceId: string;
  capacityProvider: string | undefined;
  registeredAt: number;
}

export interface TaskDefinition extends Api.TaskDefinition {
  taskDefinitionArn: string;
  containerDefinitions: Api.ContainerDefinition[];
}

/** The settings that belong to a deployment: a change to one starts a rollout, and a rollback restores them. */
export const REVISION_FIELDS = [
  "taskDefinition",
  "launchType",
  "capacityProviderStrategy",
  "platformVersion",
  "networkConfiguration",
  "loadBalancers",
  "serviceRegistries",
  "serviceConnectConfiguration",
  "volumeConfigurations",
  "vpcLatticeConfigurations",
] as const;

export type Revision = Pick<Api.CreateServiceRequest, (typeof REVISION_FIELDS)[number]>;
export type Settings = Omit<Api.CreateServiceRequest, keyof Revision | "cluster" | "serviceName" | "tags">;

export interface Service {
  name: string;
  arn: string;
  cluster: Cluster;
  status: "ACTIVE" | "DRAINING" | "INACTIVE";
  createdAt: number;
  settings: Settings;
  primary: Deployment;
  /** Every deployment so far, newest first. */
  deployments: Deployment[];
  tasks: Task[];
  /** Newest first. */
  events: Api.ServiceEvent[];
  /** When the scheduler next has something to do. */
  wakeAt: number;
}

export interface Deployment {
  /** Its id without `ecs-svc/`, which is also the id of its service revision. */
  number: string;
  status: "PRIMARY" | "ACTIVE" | "INACTIVE";
  revision: Revision;
  /** None under an EXTERNAL controller. */
  definition: TaskDefinition | undefined;
  rolloutState: Api.DeploymentRolloutState;
  rolloutStateReason: string;
  desiredCount: number;
  failedTasks: number;
  createdAt: number;
  updatedAt: number;
  /** The scheduler starts no task before this. */
  launchAt: number;
  /** The deployments that had tasks when this one began. */
  sources: Deployment[];
  /** What the service deployment APIs report. It outlives a later rollback to this deployment. */
  history: Pick<Api.ServiceDeployment, "status" | "statusReason" | "finishedAt" | "rollback">;
}

export interface Stop {
  stopCode: Api.TaskStopCode;
  stoppedReason: string;
  /** The container that brought the task down. */
  culprit?: string | undefined;
  /** The culprit's. Left out, it is 1. */
  exitCode?: number;
  /** It does not add to the deployment's failed tasks. */
  uncounted?: boolean;
}

/** What a task is started from. */
export type Blueprint = Pick<Deployment, "revision" | "definition">;

export interface Task<From extends Blueprint = Deployment> {
  arn: string;
  /** Counts the tasks of a cloud, and so gives each its own address and port. */
  serial: number;
  deployment: From;
  /** The id of a service's deployment, or what the caller of `RunTask` gave. */
  startedBy: string | undefined;
  group: string;
  instance: Instance | undefined;
  createdAt: number;
  runningAt: number;
  /** When it has passed its health checks. */
  readyAt: number;
  unhealthyAt: number;
  failsAt: number;
  stoppingAt: number;
  stoppedAt: number;
  /** Why it stopped, or why it will at `failsAt`. */
  stop: Stop | undefined;
}

export type AnyTask = Task<Blueprint>;

export interface OneOff extends AnyTask {
  request: Api.RunTaskRequest;
}

/** Answers one API operation. */
export type Operations = Record<string, (request: never, ecs: Ecs, now: number) => object>;

const clouds = new WeakMap<Context, Map<string, Ecs>>();

/** The state is found by context because the load balancer API shows ECS's tasks too. */
export function ecsAt(context: Context, { account, region }: Place): Ecs {
  const places = clouds.get(context) ?? new Map<string, Ecs>();
  const key = `${account}/${region}`;
  const ecs = places.get(key) ?? newAccount({ account, region });
  clouds.set(context, places.set(key, ecs));
  return ecs;
}

const FARGATE_PROVIDERS = ["FARGATE", "FARGATE_SPOT"] as const;

function newAccount(place: Place): Ecs {
  const ecs: Ecs = {
    ...place,
    clusters: new Map(),
    families: new Map(),
    capacityProviders: new Map(),
    tags: new Map(),
    checkedPorts: new Map(),
  };
  for (const name of FARGATE_PROVIDERS) {
    const capacityProviderArn = arnOf(ecs, `capacity-provider/${name}`);
    ecs.capacityProviders.set(name, { name, capacityProviderArn, status: "ACTIVE", type: name });
  }
  addCluster(ecs, { clusterName: "default", capacityProviders: [...FARGATE_PROVIDERS] });
  return ecs;
}

export function addCluster(ecs: Ecs, request: Api.CreateClusterRequest): Cluster {
  const { clusterName: name = "default", tags = [], ...settings } = request;
  const arn = arnOf(ecs, `cluster/${name}`);
  const { checkedPorts } = ecs;
  const cluster: Cluster = {
    name,
    arn,
    status: "ACTIVE",
    settings,
    services: new Map(),
    oneOffs: [],
    instances: [],
    checkedPorts,
  };
  ecs.clusters.set(name, cluster);
  ecs.tags.set(arn, tags);
  return cluster;
}

export function arnOf({ account, region }: Place, resource: string): string {
  return `arn:aws:ecs:${region}:${account}:${resource}`;
}

/** The ARN of something that lives in a cluster, such as a service or a task. */
export function arnIn({ arn }: Cluster, type: string, id: string): string {
  return `${arn.replace(":cluster/", `:${type}/`)}/${id}`;
}

/** The API takes a name or an ARN. */
export function nameOf(reference = "default"): string {
  return reference.slice(reference.lastIndexOf("/") + 1);
}

export function deploymentId({ number }: Deployment): string {
  return `ecs-svc/${number}`;
}

export function onFargate({ launchType, capacityProviderStrategy = [] }: Revision): boolean {
  return launchType === "FARGATE" || capacityProviderStrategy.some((item) => isFargate(item.capacityProvider));
}

export function isFargate(provider: string | undefined): boolean {
  return FARGATE_PROVIDERS.some((name) => name === provider);
}

export function tasksIn({ services, oneOffs }: Cluster): AnyTask[] {
  return [...services.values().flatMap(({ tasks }) => tasks), ...oneOffs];
}

export function liveServices({ services }: Cluster): Service[] {
  return [...services.values()].filter(({ status }) => status !== "INACTIVE");
}
