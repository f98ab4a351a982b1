import type { ResourceTypes } from "../resource-type.ts";

export const ORCHESTRATOR = "harness:cluster/orchestrator:Orchestrator";
export const ORCHESTRATOR_CONFIG = "harness:cluster/orchestratorConfig:OrchestratorConfig";

export const HARNESS_TYPES: ResourceTypes = {
  // Harness gives the id, and has no call that finds an orchestrator by its name.
  [ORCHESTRATOR]: {
    naming: { field: "name", limit: 40, replacedBy: ["clusterEndpoint", "k8sConnectorId", "region"] },
    find: "impossible",
    // Reading it takes the API key, which only the engine is given.
    look: "impossible",
  },
  // Creating it stores the whole document. Deleting it sends no request.
  [ORCHESTRATOR_CONFIG]: { routine: true, retained: true, find: "repeat", look: "impossible" },
};
