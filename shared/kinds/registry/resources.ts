import type { KindResources } from "../../program/scope.ts";
import type { KindName, SpecOf } from "./schemas.ts";

/** Loaded on demand, so that a stack pays only for the Pulumi modules of the kinds that it uses. */
export const RESOURCES: { [Kind in KindName]: () => Promise<KindResources<SpecOf<Kind>>> } = {
  EksCluster: async () => (await import("../eks-cluster/resources.ts")).eksClusterResources,
  HarnessOrchestrator: async () => (await import("../harness-orchestrator/resources.ts")).harnessOrchestratorResources,
  LoadBalancer: async () => (await import("../load-balancer/resources.ts")).loadBalancerResources,
  Network: async () => (await import("../network/resources.ts")).networkResources,
  SecurityGroup: async () => (await import("../security-group/resources.ts")).securityGroupResources,
};
