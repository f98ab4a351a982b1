import { Service } from "@pulumi/aws/ecs/service.js";
import * as pulumi from "@pulumi/pulumi";
import { describeService } from "../ecs-cluster/describe.ts";
import { nameIn } from "../ecs-cluster/fields.ts";
import type { Built, Prior, Scope } from "../scope.ts";
import type { ServiceCheck } from "./check.ts";
import { awaitFirstInstance } from "./first-instance.ts";
import { isRolledOutByEcs } from "./launch.ts";
import { SERVICE } from "./look-ups.ts";
import { nameService } from "./name.ts";
import { addScaling } from "./scaling.ts";
import type { ServiceSpec } from "./schema.ts";
import { type Before, type Settings, settingsOf } from "./settings.ts";
import { findLaunch, networkOf, noteKeptCapacity, strategyOf, taskOf } from "./surroundings.ts";
import { checkOf, desiredCountOf, ownedElsewhere, restartInputs, strategyInput, type UpdateContext } from "./update.ts";

async function withLive({ inputs, outputs }: Prior, scope: Scope): Promise<Before> {
  return { inputs, outputs, live: await describeService(scope.aws, String(outputs.cluster), String(outputs.name)) };
}

export async function ecsServiceResources(spec: ServiceSpec, scope: Scope): Promise<Built<ServiceCheck>> {
  const { inputs, inPlace, returning } = nameService(spec, scope);
  const { cluster, name } = inputs;
  const prior = scope.prior(SERVICE);
  const stored = prior && (await withLive(prior, scope));
  const before = inPlace ? stored : undefined;
  const { force, startedAt, rollingBack } = scope;
  const update: UpdateContext = { before, force, startedAt, rollingBack };
  if (force && !isRolledOutByEcs(spec)) scope.note(`${scope.name} was not restarted, as ECS does not roll it out.`);

  const launch = await findLaunch(spec, cluster, before?.live, scope);
  if (!before?.live) await awaitFirstInstance(spec, launch, scope);
  const task = await taskOf(spec, launch, scope);
  // With the EXTERNAL controller, the revision and the network belong to task sets, which someone else makes.
  const hasTaskSets = spec.deploymentController?.type === "EXTERNAL";
  const needsNetwork = spec.subnets || spec.securityGroups || (task.networkMode === "awsvpc" && !hasTaskSets);
  const made = {
    taskDefinition: hasTaskSets ? undefined : task.arn,
    networkConfiguration: needsNetwork ? await networkOf(spec, launch, scope) : undefined,
  };
  const strategy = strategyOf(spec, before?.live, scope);
  if (before?.live && !strategy) await noteKeptCapacity(spec, before.live, scope);
  const known: Settings = {
    ...settingsOf(spec, launch, before),
    capacityProviderStrategies: strategy,
    desiredCount: await desiredCountOf(spec, stored?.live, scope),
  };
  const settings = pulumi.output(made).apply((values): Settings => ({ ...known, ...values }));

  // Where no restart is in question these stay plain, so that a plan does not list them as unknown.
  const mayRestart = before?.inputs.forceNewDeployment || restartInputs(spec, known, update).forceNewDeployment;
  const restart = mayRestart ? settings.apply((values) => restartInputs(spec, values, update)) : undefined;
  const service = scope.add(
    Service,
    {
      ...known,
      ...inputs,
      ...made,
      capacityProviderStrategies: strategyInput(spec, known, before),
      forceNewDeployment: restart?.forceNewDeployment,
      triggers: restart?.triggers,
    },
    { ignoreChanges: before ? ownedElsewhere(spec, returning) : [] },
  );
  addScaling(spec, pulumi.interpolate`service/${nameIn(cluster)}/${service.name}`, scope);

  return {
    attributes: {
      ...task.attributes,
      name: service.name,
      arn: service.arn,
      cluster,
      taskDefinitionArn: task.arn,
      securityGroupIds: made.networkConfiguration?.securityGroups ?? [],
    },
    check: settings.apply((values) => checkOf(spec, values, update, { cluster, service: name })),
    unchecked: !spec.waitForSteadyState,
    // Another controller chooses the revision that runs.
    workload: { images: isRolledOutByEcs(spec) ? task.images : undefined, ecs: { cluster, service: name } },
  };
}
