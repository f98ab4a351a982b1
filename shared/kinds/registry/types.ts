import { GROUP_TYPES } from "../auto-scaling-group/types.ts";
import { ECS_CLUSTER_TYPES } from "../ecs-cluster/types.ts";
import { ECS_SERVICE_TYPES } from "../ecs-service/types.ts";
import { ECS_TASK_DEFINITION_TYPES } from "../ecs-task-definition/types.ts";
import { EKS_TYPES } from "../eks-cluster/types.ts";
import { HARNESS_TYPES } from "../harness-orchestrator/types.ts";
import { LOAD_BALANCER_TYPES } from "../load-balancer/types.ts";
import { NETWORK_TYPES } from "../network/types.ts";
import type { ResourceType, ResourceTypes } from "../resource-type.ts";
import { SECURITY_GROUP_TYPES } from "../security-group/types.ts";
import type { KindName } from "./schemas.ts";

const TYPES_BY_KIND: Record<KindName, ResourceTypes> = {
  AutoScalingGroup: GROUP_TYPES,
  EcsCluster: ECS_CLUSTER_TYPES,
  EcsService: ECS_SERVICE_TYPES,
  EcsTaskDefinition: ECS_TASK_DEFINITION_TYPES,
  EksCluster: EKS_TYPES,
  ExistingEcsService: {},
  HarnessOrchestrator: HARNESS_TYPES,
  LoadBalancer: LOAD_BALANCER_TYPES,
  Network: NETWORK_TYPES,
  SecurityGroup: SECURITY_GROUP_TYPES,
};

export const TYPES: ResourceTypes = Object.assign({}, ...Object.values(TYPES_BY_KIND));

export function typeOf(token: string): ResourceType | undefined {
  return TYPES[token];
}
