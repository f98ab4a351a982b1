import * as z from "zod";
import type { Attribute, KindSchema } from "../../spec/kind-schema.ts";
import { clusterReference } from "../ecs-cluster/fields.ts";

const fields = z.strictObject({
  cluster: clusterReference,
  service: z
    .string()
    .regex(/^(arn:[^:]+:ecs:\S+:service\/([\w-]+\/)?)?[\w-]+$/, "must be a service's name or ARN")
    .describe("The service, by name or ARN."),
  waitForSteadyState: z
    .boolean()
    .default(false)
    .describe("Whether the stack is healthy only once this service is, on whichever revision its owner has deployed."),
});

export type ExistingServiceSpec = z.infer<typeof fields>;

const of = (type: Attribute["type"], description: string): Attribute => ({ type, description });

export const EXISTING_ATTRIBUTES = {
  name: of("string", "The service's name."),
  serviceArn: of("string", "The service's ARN."),
  clusterArn: of("string", "Its cluster's ARN."),
  taskDefinition: of("string", "The ARN of the revision that it runs."),
  desiredCount: of("number", "How many tasks it is set to run."),
  schedulingStrategy: of("string", "`REPLICA` or `DAEMON`."),
  launchType: of("string", "Its launch type, or empty text if it has a strategy."),
  capacityProviderStrategy: of("list", "Its capacity providers, with their weights and bases."),
  platformVersion: of("string", "Its Fargate platform version, or empty text."),
  networkConfiguration: of("object", "Its subnets, securityGroups and assignPublicIp."),
  "networkConfiguration.subnets": of("list", "Its subnets."),
  "networkConfiguration.securityGroups": of("list", "Its security groups."),
  "networkConfiguration.assignPublicIp": of("boolean", "Whether its tasks get public addresses."),
  loadBalancers: of("list", "Its load balancers, in the form that `EcsService` takes."),
  serviceRegistries: of("list", "Its Cloud Map registries."),
  vpcLatticeConfigurations: of("list", "Its VPC Lattice target groups."),
  deploymentConfiguration: of("object", "Its percentages, circuit breaker, alarms and strategy, as ECS reports them."),
  "deploymentConfiguration.minimumHealthyPercent": of("number", "The share that keeps running during a rollout."),
  "deploymentConfiguration.maximumPercent": of("number", "The share that may run during a rollout."),
  deploymentController: of("object", "Who rolls out its revisions."),
  "deploymentController.type": of("string", "`ECS`, `CODE_DEPLOY` or `EXTERNAL`."),
  placementConstraints: of("list", "Its placement constraints."),
  orderedPlacementStrategies: of("list", "Its placement strategies."),
  availabilityZoneRebalancing: of("string", "`ENABLED` or `DISABLED`."),
  healthCheckGracePeriodSeconds: of("number", "How long ECS ignores a new task's health checks."),
  enableEcsManagedTags: of("boolean", "Whether ECS tags its tasks."),
  propagateTags: of("string", "Whose tags its tasks get."),
  enableExecuteCommand: of("boolean", "Whether ECS Exec is on."),
  tags: of("object", "Its tags, without those that AWS and Landfall reserve."),
};

export const existingEcsServiceSchema: KindSchema<ExistingServiceSpec> = {
  description: "An ECS service that this stack does not own and never changes. Its settings are read on every apply.",
  fields,
  attributes: EXISTING_ATTRIBUTES,
};
