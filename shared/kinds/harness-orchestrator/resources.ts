import * as pulumi from "@pulumi/pulumi";
import { pick } from "es-toolkit";
import { isUnknown, UNKNOWN } from "../../spec/unknown.ts";
import type { Built, Scope } from "../scope.ts";
import { readApiKey } from "./api-key.ts";
import type { HarnessOrchestratorSpec } from "./fields.ts";
import { Orchestrator, OrchestratorConfig, type OrchestratorConfigArgs, Provider } from "./sdk.ts";
import { windowTimes } from "./window.ts";

function scheduleOf({
  replacementSchedule: schedule,
}: HarnessOrchestratorSpec): OrchestratorConfigArgs["replacementSchedule"] {
  const details = schedule?.windowDetails;
  return details && !details.allDay
    ? { ...schedule, windowDetails: { ...details, ...windowTimes(details) } }
    : schedule;
}

function register(spec: HarnessOrchestratorSpec, scope: Scope, provider: Provider): Orchestrator {
  const { name, clusterEndpoint = "", k8sConnectorId = "", region = scope.region } = spec;
  return scope.add(Orchestrator, { name, clusterEndpoint, k8sConnectorId, region }, { provider });
}

export async function harnessOrchestratorResources(spec: HarnessOrchestratorSpec, scope: Scope): Promise<Built> {
  const { endpoint, accountId, apiKeySecret, orchestratorId } = spec;
  const platformApiKey = pulumi.secret(isUnknown(apiKeySecret) ? UNKNOWN : await readApiKey(apiKeySecret, scope.aws));
  // A component's options name AWS's provider, which a provider resource does not take.
  const provider = scope.component(
    ({ dependsOn }) => new Provider(scope.name, { endpoint, accountId, platformApiKey }, { dependsOn }),
  );

  const orchestrator =
    orchestratorId === undefined ? register(spec, scope, provider) : { id: orchestratorId, name: "" };
  const config = scope.add(
    OrchestratorConfig,
    {
      orchestratorId: orchestrator.id,
      ...pick(spec, ["disabled", "distribution", "binpacking", "nodePreferences", "commitmentIntegration"]),
      replacementSchedule: scheduleOf(spec),
    },
    // The config's id is its orchestrator's, and an update would keep the old one.
    { part: "config", provider, replaceOnChanges: ["orchestratorId"] },
  );
  return { attributes: { id: config.orchestratorId, name: orchestrator.name } };
}
