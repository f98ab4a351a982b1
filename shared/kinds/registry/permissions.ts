import { eksClusterPermissions } from "../eks-cluster/permissions.ts";
import { harnessOrchestratorPermissions } from "../harness-orchestrator/permissions.ts";
import { loadBalancerPermissions } from "../load-balancer/permissions.ts";
import { networkPermissions } from "../network/permissions.ts";
import type { KindPermissions } from "../permissions.ts";
import { securityGroupPermissions } from "../security-group/permissions.ts";
import type { KindName } from "./schemas.ts";

export const PERMISSIONS: Record<KindName, KindPermissions> = {
  EksCluster: eksClusterPermissions,
  HarnessOrchestrator: harnessOrchestratorPermissions,
  LoadBalancer: loadBalancerPermissions,
  Network: networkPermissions,
  SecurityGroup: securityGroupPermissions,
};
