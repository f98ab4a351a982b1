import type { KindResources } from "../scope.ts";
import type { KindName, SpecOf } from "./schemas.ts";

/** Loaded on demand, so that a stack pays only for the Pulumi modules of the kinds that it uses. */
export const RESOURCES: { [Kind in KindName]: () => Promise<KindResources<SpecOf<Kind>>> } = {
  AutoScalingGroup: async () => (await import("../auto-scaling-group/resources.ts")).groupResources,
  EcsCluster: async () => (await import("../ecs-cluster/resources.ts")).ecsClusterResources,
  EcsService: async () => (await import("../ecs-service/resources.ts")).ecsServiceResources,
  EcsTaskDefinition: async () => (await import("../ecs-task-definition/resources.ts")).ecsTaskDefinitionResources,
  EksCluster: async () => (await import("../eks-cluster/resources.ts")).eksClusterResources,
  ExistingEcsService: async () => (await import("../existing-ecs-service/resources.ts")).existingEcsServiceResources,
  HarnessOrchestrator: async () => (await import("../harness-orchestrator/resources.ts")).harnessOrchestratorResources,
  LoadBalancer: async () => (await import("../load-balancer/resources.ts")).loadBalancerResources,
  Network: async () => (await import("../network/resources.ts")).networkResources,
  SecurityGroup: async () => (await import("../security-group/resources.ts")).securityGroupResources,
};
