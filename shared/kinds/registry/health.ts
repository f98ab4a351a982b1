import { ecsServiceHealth } from "../ecs-service/health.ts";
import { eksClusterHealth } from "../eks-cluster/health.ts";
import type { KindHealth } from "../health.ts";
import type { KindName } from "./schemas.ts";

/** Null for a kind that is ready once it is applied. */
export const HEALTH: Record<KindName, KindHealth | null> = {
  EcsCluster: null,
  EcsService: ecsServiceHealth,
  EcsTaskDefinition: null,
  EksCluster: eksClusterHealth,
  ExistingEcsService: ecsServiceHealth,
  HarnessOrchestrator: null,
  LoadBalancer: null,
  Network: null,
  SecurityGroup: null,
};
