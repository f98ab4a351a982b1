import pMap from "p-map";
import type { Aws } from "../../aws/clients.ts";
import { groupHealth } from "../auto-scaling-group/health.ts";
import type { KindHealth } from "../health.ts";
import type { ClusterCheck, ClusterObservation } from "./check.ts";
import { CONCURRENCY, describeAddon, describeCluster, describeNodegroup, describeProfile } from "./describe.ts";
import { judgeCluster } from "./judge.ts";
import { describeUpdate, type Updatable, updatesSince } from "./updates.ts";

/** Finding this deployment's updates reads every update there ever was, so it is done once and not at each poll. */
async function afterApply(check: ClusterCheck, aws: Aws): Promise<ClusterCheck> {
  const { name, startedAt } = check;
  const subjects: Updatable[] = [
    { name },
    ...check.managedGroups.map((group) => ({ name, nodegroupName: group.name })),
    ...check.addons.map((addon) => ({ name, addonName: addon.name })),
  ];
  const updates: ClusterCheck["updates"] = [];
  for (const subject of subjects) {
    updates.push(...(await updatesSince(subject, startedAt, aws)).map(({ id = "" }) => ({ subject, id })));
  }
  const selfManagedGroups = await pMap(
    check.selfManagedGroups,
    (group) => groupHealth.afterApply(group, aws),
    CONCURRENCY,
  );
  return { ...check, updates, selfManagedGroups };
}

async function observeCluster(check: ClusterCheck, aws: Aws): Promise<ClusterObservation> {
  const { name, updates = [] } = check;
  return {
    // Updates come first: what is read after a successful one already shows its result.
    updates: await pMap(updates, ({ subject, id }) => describeUpdate(subject, id, aws), CONCURRENCY),
    cluster: await describeCluster(name, aws),
    managedGroups: await pMap(check.managedGroups, (group) => describeNodegroup(name, group.name, aws), CONCURRENCY),
    selfManagedGroups: await groupHealth.observe(check.selfManagedGroups, aws),
    fargateProfiles: await pMap(check.fargateProfiles, (profile) => describeProfile(name, profile, aws), CONCURRENCY),
    addons: await pMap(check.addons, (addon) => describeAddon(name, addon.name, aws), CONCURRENCY),
  };
}

export const eksClusterHealth = {
  afterApply,
  observe: (checks: ClusterCheck[], aws: Aws): Promise<ClusterObservation[]> =>
    pMap(checks, (check) => observeCluster(check, aws), { concurrency: 2 }),
  judge: judgeCluster,
} satisfies KindHealth<ClusterCheck, ClusterObservation>;
