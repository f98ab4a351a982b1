import { eksClusterHealth } from "../eks-cluster/health.ts";
import type { KindHealth } from "../health.ts";
import type { KindName } from "./schemas.ts";

/** Null for a kind that is ready once it is applied. */
export const HEALTH: Record<KindName, KindHealth | null> = {
  EksCluster: eksClusterHealth,
  HarnessOrchestrator: null,
  LoadBalancer: null,
  Network: null,
  SecurityGroup: null,
};
