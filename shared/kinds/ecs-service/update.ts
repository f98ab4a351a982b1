import type { Service } from "@aws-sdk/client-ecs";
import { clamp, isPlainObject, mapValues, omit, pick, pickBy } from "es-toolkit";
import { get, unset } from "es-toolkit/compat";
import { digest } from "../../digest.ts";
import { residueOf } from "../defaults.ts";
import type { Inputs } from "../resource-type.ts";
import type { Scope } from "../scope.ts";
import type { ServiceCheck } from "./check.ts";
import { serviceDefaults } from "./defaults.ts";
import { primaryOf, timeOf } from "./identity.ts";
import { isRolledOutByEcs, startingCount } from "./launch.ts";
import type { ServiceSpec } from "./schema.ts";
import type { Before, Settings } from "./settings.ts";

export interface UpdateContext extends Pick<Scope, "force" | "startedAt" | "rollingBack"> {
  before: Before | undefined;
}

/** A change to one of these starts an ECS deployment. The provider reads the first group back as it was given. */
const READ_BACK = ["networkConfiguration", "loadBalancers", "serviceRegistries", "vpcLatticeConfigurations"] as const;
const FILLED_IN = ["platformVersion", "serviceConnectConfiguration", "volumeConfiguration"] as const;

/** Without what the provider adds or ignores: empty values, the engine's notes, and the order of lists. */
function normalise(value: unknown): unknown {
  if (Array.isArray(value))
    return value.length > 0 ? value.map((item) => digest(normalise(item), 16)).sort() : undefined;
  if (!isPlainObject(value)) return value || undefined;
  const kept = pickBy(mapValues(value, normalise), (item, key) => item !== undefined && !String(key).startsWith("__"));
  return Object.keys(kept).length > 0 ? kept : undefined;
}

function differs(a: unknown, b: unknown): boolean {
  return digest(normalise(a), 16) !== digest(normalise(b), 16);
}

/** The count to give the provider. While autoscaling owns it, it only matters to a new or replacing service. */
export async function desiredCountOf(
  spec: ServiceSpec,
  service: Service | undefined,
  scope: Scope,
): Promise<number | undefined> {
  if (spec.schedulingStrategy === "DAEMON") return undefined;
  const { autoScaling: range } = spec;
  const live = service?.status === "ACTIVE" ? service.desiredCount : undefined;
  const wanted = range ? clamp(live ?? startingCount(spec), range.minCapacity, range.maxCapacity) : startingCount(spec);
  return range && scope.rollingBack ? wanted : scope.count({ of: scope.name, field: "desiredCount", wanted, live });
}

/** The inputs that something else owns once the service exists. */
export function ownedElsewhere(spec: ServiceSpec, returning: boolean): string[] {
  const count = spec.autoScaling ? ["desiredCount"] : [];
  if (!isRolledOutByEcs(spec)) {
    return [...count, "taskDefinition", "loadBalancers", "networkConfiguration", "platformVersion", "launchType"];
  }
  return [...count, ...(returning ? ["launchType"] : [])];
}

/**
 * A strategy that the cluster's default or another controller chose is passed on as the state has it. Ignoring it does
 * not work: the provider refuses a strategy that differs from the state before Pulumi drops the ignored changes.
 */
export function strategyInput(
  spec: ServiceSpec,
  { capacityProviderStrategies: wanted }: Settings,
  before: Before | undefined,
): Settings["capacityProviderStrategies"] {
  if (!before || (wanted && isRolledOutByEcs(spec))) return wanted;
  const stored = before.outputs.capacityProviderStrategies as Settings["capacityProviderStrategies"];
  return stored?.length ? stored : undefined;
}

function changesStrategy({ capacityProviderStrategies: wanted }: Settings, { outputs }: Before): boolean {
  return wanted !== undefined && differs(wanted, outputs.capacityProviderStrategies);
}

/** A default means the same whether it is left out or, as after a spec has dropped another value, asked for by name. */
function withoutDefaults(given: Inputs, settings: Settings): Inputs {
  const copy = structuredClone(pick(given, FILLED_IN));
  for (const { path, value } of serviceDefaults(settings)) if (get(copy, path) === value) unset(copy, path);
  return copy;
}

function changesTasks(settings: Settings, { inputs, outputs }: Before): boolean {
  return (
    READ_BACK.some((field) => differs(settings[field], outputs[field])) ||
    differs(withoutDefaults({ ...settings }, settings), withoutDefaults(inputs, settings))
  );
}

function movesCount(spec: ServiceSpec, { desiredCount }: Settings, { outputs }: Before): boolean {
  return desiredCount !== undefined && !spec.autoScaling && outputs.desiredCount !== desiredCount;
}

/**
 * What marks this deployment's restart, while the tasks are still those from before it. A forced redeploy asks for one.
 * So does a rollout that had failed already: ECS starts no more of its tasks, even once the cause is mended.
 */
function awaitedRestart({ before, force, startedAt }: UpdateContext): string | undefined {
  const primary = primaryOf(before?.live);
  if (!primary || timeOf(primary.createdAt) >= timeOf(startedAt)) return undefined;
  return force ?? (primary.rolloutState === "FAILED" ? startedAt : undefined);
}

function storedTriggers({ before }: UpdateContext): Record<string, string | undefined> {
  return (before?.inputs.triggers ?? {}) as Record<string, string>;
}

/**
 * While `forceNewDeployment` is set, every update restarts the tasks, and unsetting it is itself an update. So it
 * stays set for as long as nothing else changes, which `triggers.settings` tells, and goes with the next change.
 */
export function restartInputs(
  spec: ServiceSpec,
  settings: Settings,
  update: UpdateContext,
): Pick<Settings, "forceNewDeployment" | "triggers"> {
  if (!isRolledOutByEcs(spec)) return {};
  const { before } = update;
  const stored = storedTriggers(update);
  const current = digest(normalise(omit(settings, spec.autoScaling ? ["tags", "desiredCount"] : ["tags"])), 16);
  const hasDrifted =
    before &&
    (movesCount(spec, settings, before) ||
      changesTasks(settings, before) ||
      residueOf(serviceDefaults(settings), settings, before).some(({ lasts }) => !lasts));
  const stays = before?.inputs.forceNewDeployment && stored.settings === current && !hasDrifted;
  const awaited = awaitedRestart(update);
  if (!(spec.forceNewDeployment || awaited || stays || (before && changesStrategy(settings, before)))) return {};
  const restart = awaited ?? stored.restart;
  return { forceNewDeployment: true, triggers: { settings: current, ...(restart && { restart }) } };
}

/** Whether this pass starts an ECS deployment. */
function startsDeployment(
  spec: ServiceSpec,
  settings: Settings,
  update: UpdateContext,
  before: Before,
): "yes" | "likely" | "no" {
  const { triggers } = restartInputs(spec, settings, update);
  const revisions = [before.outputs.taskDefinition, primaryOf(before.live)?.taskDefinition];
  if (triggers && triggers.restart !== storedTriggers(update).restart) return "yes";
  if (!revisions.includes(settings.taskDefinition) || changesStrategy(settings, before)) return "yes";
  return changesTasks(settings, before) || (triggers && differs(triggers, before.inputs.triggers)) ? "likely" : "no";
}

/** The provider sends a count only if it differs from the state, which does not follow what others set. */
function countChange(
  spec: ServiceSpec,
  settings: Settings,
  before: Before,
): Pick<ServiceCheck, "count"> & { set?: number } {
  const { desiredCount: wanted } = settings;
  if (wanted === undefined) return {};
  // Autoscaling brings a count into its range only when the range changes, which in a rollback it may not.
  const { minCapacity: min = wanted, maxCapacity: max = wanted } = spec.autoScaling ?? {};
  const count = { min, max };
  if (movesCount(spec, settings, before)) return { count };
  if (before.live?.desiredCount !== wanted) return { count, set: wanted };
  return spec.autoScaling ? { count } : {};
}

export function checkOf(
  spec: ServiceSpec,
  settings: Settings,
  update: UpdateContext,
  where: Pick<ServiceCheck, "cluster" | "service">,
): ServiceCheck {
  const { before, startedAt } = update;
  const allowsZero = (spec.autoScaling?.minCapacity ?? spec.desiredCount) === 0;
  const check = { ...where, taskDefinition: settings.taskDefinition, since: startedAt, allowsZero };
  const id = primaryOf(before?.live)?.id;
  if (!before?.live || !id) return { ...check, isNew: !before };

  const starts = startsDeployment(spec, settings, update, before);
  // If this pass starts nothing, an earlier one of this deployment may have, and what ECS has reported since counts.
  const past = starts !== "no" || update.rollingBack ? (before.live.events ?? []) : [];
  const certain = starts === "yes" || awaitedRestart(update) !== undefined;
  const { count, set } = countChange(spec, settings, before);
  const hooks = before.live.deploymentConfiguration?.lifecycleHooks;
  const removeHooks = Boolean(hooks?.length) && !spec.deploymentConfiguration?.lifecycleHooks?.length;
  return {
    ...check,
    since: new Date(Math.max(timeOf(startedAt), ...past.map(({ createdAt }) => timeOf(createdAt)))).toISOString(),
    ...((certain || starts === "likely") && { replaces: { id, certain } }),
    ...(count && { count }),
    ...((set !== undefined || removeHooks) && { mend: { desiredCount: set, removeHooks } }),
  };
}
