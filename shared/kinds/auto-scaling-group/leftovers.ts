import { AutoScalingClient, type AutoScalingGroup, DescribeLifecycleHooksCommand } from "@aws-sdk/client-auto-scaling";
import { difference, intersection } from "es-toolkit";
import type { Prior, Scope } from "../scope.ts";
import type { GroupSpec } from "./schema.ts";
import { sourcesOf } from "./traffic.ts";

/** What `defaults.ts` cannot tell from the state, because the provider does not read it back. */

/** The provider would send a dropped warm-up as 0, and reads both 0 and none as 0. AWS takes -1 for none. */
export function warmUpOf(spec: GroupSpec, live: AutoScalingGroup | undefined): number | undefined {
  return spec.defaultInstanceWarmup ?? ((live?.DefaultInstanceWarmup ?? -1) === -1 ? undefined : -1);
}

async function droppedHooks(spec: GroupSpec, { id, outputs }: Prior, scope: Scope): Promise<string[]> {
  const namesOf = ({ initialLifecycleHooks }: Partial<GroupSpec>): string[] =>
    (initialLifecycleHooks ?? []).map(({ name }) => name);
  const dropped = difference(namesOf(outputs), namesOf(spec));
  if (dropped.length === 0) return [];
  const command = new DescribeLifecycleHooksCommand({ AutoScalingGroupName: id });
  const { LifecycleHooks = [] } = await scope.aws.client(AutoScalingClient).send(command);
  return intersection(
    dropped,
    LifecycleHooks.map((hook) => hook.LifecycleHookName ?? ""),
  );
}

/** Says what the spec has dropped and the group still has. */
export async function noteLeftovers(spec: GroupSpec, prior: Prior, scope: Scope): Promise<void> {
  const hooks = await droppedHooks(spec, prior, scope);
  if (hooks.length > 0) {
    scope.note(
      `${scope.name} keeps the lifecycle hooks ${hooks.join(", ")}, since initialLifecycleHooks applies only at creation: delete them by hand.`,
    );
  }
  const usesLattice = (group: Partial<GroupSpec>): boolean =>
    sourcesOf(group).some(({ type }) => type === "vpc-lattice");
  if (usesLattice(prior.inputs) && !usesLattice(spec)) {
    scope.note(
      `The provider cannot remove the last VPC Lattice entry of trafficSources: detach it from ${prior.id} by hand, with any entry that was dropped beside it.`,
    );
  }
}
