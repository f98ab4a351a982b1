import type { Path, Problem, Siblings } from "../../spec/kind-schema.ts";
import { referencesIn } from "../../spec/references.ts";
import { tagProblems } from "../../spec/tags.ts";
import { reject } from "../common/problems.ts";
import { type CapacityEntry, clustersUsing, groupKey, providerText } from "./capacity.ts";
import { type CapacityStrategy, isFargateProvider, isOpen } from "./fields.ts";
import type { ClusterSpec } from "./schema.ts";

/** What tells one provider from another, however it was written. */
function identity(text: string, siblings: Siblings): string {
  return groupKey(text, siblings) ?? text;
}

/** Whether the cluster, as written, offers this provider. An open value may turn out to be any. */
export function offers(cluster: ClusterSpec, provider: string, siblings: Siblings): boolean {
  const offered = (cluster.capacityProviders ?? []).map((entry) => identity(providerText(entry), siblings));
  const wanted = identity(provider, siblings);
  return offered.includes(wanted) || [wanted, ...offered].some(isOpen);
}

export function strategyProblems(strategy: CapacityStrategy | undefined, path: Path, siblings: Siblings): Problem[] {
  if (!strategy?.length) return [];
  const names = strategy.map((item) => identity(item.capacityProvider, siblings));
  const repeated = names.findIndex((name, index) => names.indexOf(name) < index && !isOpen(name));
  return [
    ...reject(repeated >= 0, [...path, repeated], "This capacity provider is already in the strategy."),
    ...reject(strategy.filter(({ base }) => Number(base) > 0).length > 1, path, "Only one provider can have a base."),
    ...reject(
      strategy.every(({ weight }) => weight === 0),
      path,
      "At least one capacity provider needs a weight above 0.",
    ),
    ...reject(
      names.some(isFargateProvider) && names.some((name) => !isFargateProvider(name) && !isOpen(name)),
      path,
      "A strategy cannot mix Fargate with other capacity providers.",
    ),
  ];
}

function entryProblems(entry: CapacityEntry, index: number, cluster: ClusterSpec, siblings: Siblings): Problem[] {
  const path = ["capacityProviders", index];
  const text = providerText(entry);
  const group = siblings.referenced(text);
  const first = cluster.capacityProviders?.findIndex(
    (other) => identity(providerText(other), siblings) === identity(text, siblings),
  );
  const owner = group && clustersUsing(siblings, group.name)[0]?.name;
  const isProtected = (group?.spec as { protectFromScaleIn?: boolean } | undefined)?.protectFromScaleIn;
  if (siblings.resources[text]?.kind === "AutoScalingGroup") {
    return [{ path, message: `Refer to the group as \${${text}.arn}.` }];
  }
  if (group && group.kind !== "AutoScalingGroup") {
    return [{ path, message: `Only an AutoScalingGroup can be capacity, and ${group.name} is ${group.kind}.` }];
  }
  return [
    ...reject(first !== index, path, "This capacity provider is already listed."),
    ...reject(owner && owner !== siblings.self, path, `The group is already the capacity of ${owner}.`),
    ...reject(
      typeof entry !== "string" && !groupKey(text, siblings) && !isOpen(text),
      [...path, "autoScalingGroupArn"],
      "autoScalingGroupArn must be a reference to an AutoScalingGroup, or a group's ARN.",
    ),
    ...reject(
      group && typeof entry !== "string" && entry.managedTerminationProtection === "ENABLED" && !isProtected,
      [...path, "managedTerminationProtection"],
      `Managed termination protection needs protectFromScaleIn: true on ${group?.name}.`,
    ),
    ...reject(
      group && referencesIn(cluster.name ?? "").some(({ name }) => name in siblings.resources),
      ["name"],
      "The name of a cluster that groups join cannot come from another resource, as the groups are made first.",
    ),
  ];
}

export function clusterRules(spec: ClusterSpec, siblings: Siblings): Problem[] {
  // Groups are told by their references, which only the written resource still has.
  const written = (siblings.resources[siblings.self]?.spec ?? spec) as ClusterSpec;
  const strategyPath = ["defaultCapacityProviderStrategy"];
  const [first] =
    Object.entries(siblings.resources).find(
      ([, other]) => other.kind === "EcsCluster" && written.name && (other.spec as ClusterSpec)?.name === written.name,
    ) ?? [];
  return [
    ...tagProblems(spec.tags, siblings),
    ...reject(first && first !== siblings.self, ["name"], `The cluster ${first} already has this name.`),
    ...(written.capacityProviders ?? []).flatMap((entry, index) => entryProblems(entry, index, written, siblings)),
    ...strategyProblems(written.defaultCapacityProviderStrategy, strategyPath, siblings),
    ...(written.defaultCapacityProviderStrategy ?? []).flatMap(({ capacityProvider }, index) =>
      reject(
        !offers(written, capacityProvider, siblings),
        [...strategyPath, index, "capacityProvider"],
        "The default strategy can only use what capacityProviders lists.",
      ),
    ),
  ];
}
