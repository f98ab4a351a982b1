import * as pulumi from "@pulumi/pulumi";
import { ORCHESTRATOR, ORCHESTRATOR_CONFIG } from "./look-ups.ts";
import { HARNESS_PLUGIN } from "./plugin.ts";

// The three classes that Landfall needs of `@pulumi/harness`, under the same tokens. That package could take their
// place with no change to any stack's state.

const PINNED = { version: HARNESS_PLUGIN.version, pluginDownloadURL: HARNESS_PLUGIN.server };

export interface ProviderArgs {
  endpoint: string;
  accountId: string;
  /** The plugin does not mark this as a secret, so it must arrive as one. */
  platformApiKey: pulumi.Output<string>;
}

export interface OrchestratorArgs {
  name?: string;
  clusterEndpoint: string;
  k8sConnectorId: string;
  region?: string;
}

export interface Budget {
  nodes: string;
  reasons?: string[];
  schedule?: { frequency: string; duration: string };
}

export interface WindowDetails {
  days: string[];
  timeZone: string;
  allDay?: boolean;
  startTime?: string;
  endTime?: string;
}

export interface OrchestratorConfigArgs {
  orchestratorId: pulumi.Input<string>;
  disabled?: boolean;
  distribution: {
    ondemandReplicaPercentage: number;
    baseOndemandCapacity?: number;
    selector?: string;
    strategy?: string;
  };
  binpacking?: {
    podEviction?: { threshold: { cpu: number; memory: number } };
    disruption?: { criteria?: string; delay?: string; budgets?: Budget[] };
  };
  nodePreferences?: { ttl?: string; reverseFallbackInterval?: string };
  commitmentIntegration?: { enabled: boolean; masterAccountId: string };
  replacementSchedule?: {
    windowType: string;
    appliesTo: { consolidation: boolean; harnessPodEviction: boolean; reverseFallback: boolean };
    windowDetails?: WindowDetails;
  };
}

export class Provider extends pulumi.ProviderResource {
  constructor(name: string, args: ProviderArgs, options?: pulumi.ResourceOptions) {
    super(HARNESS_PLUGIN.name, name, { ...args }, { ...options, ...PINNED });
  }
}

export class Orchestrator extends pulumi.CustomResource {
  static readonly __pulumiType = ORCHESTRATOR;
  declare readonly name: pulumi.Output<string>;

  constructor(name: string, args: OrchestratorArgs, options?: pulumi.CustomResourceOptions) {
    super(ORCHESTRATOR, name, { name: undefined, ...args }, { ...options, ...PINNED });
  }
}

export class OrchestratorConfig extends pulumi.CustomResource {
  static readonly __pulumiType = ORCHESTRATOR_CONFIG;
  declare readonly orchestratorId: pulumi.Output<string>;

  constructor(name: string, args: OrchestratorConfigArgs, options?: pulumi.CustomResourceOptions) {
    super(ORCHESTRATOR_CONFIG, name, { ...args }, { ...options, ...PINNED });
  }
}
