import { randomUUID } from "node:crypto";
import { AutoScalingClient, DescribeAutoScalingGroupsCommand } from "@aws-sdk/client-auto-scaling";
import type { Addon, AddonPodIdentityAssociations, CreateAddonRequest, UpdateAddonRequest } from "@aws-sdk/client-eks";
import { pick } from "es-toolkit";
import { type Call, jsonReply, type Reply } from "../../gateway/exchange.ts";
import { defaultAddonVersion, NEEDS_NODES } from "./catalog.ts";

import { type Actions, arnOf, existing, inUse, invalid, type Played, type World } from "./world.ts";

type AddonCall<Params = unknown> = Call<Params & { clusterName?: string; addonName?: string }>;

const NO_REPLICAS = {
  code: "InsufficientNumberOfReplicas",
  message:
    "The add-on is unhealthy because all deployments have all pods unscheduled no nodes available to schedule pods",
};
const CONFLICT = {
  code: "ConfigurationConflict",
  message: "Conflicts found when trying to apply. Will not continue due to resolve conflicts mode.",
} as const;

export function addonActions(world: World): Actions {
  const associations = new Map<string, AddonPodIdentityAssociations>();
  const addonOf = (call: AddonCall): Played<Addon> => {
    const { clusterName, addonName = "" } = call.params;
    return existing(
      world.cluster(call, clusterName).addons.get(addonName),
      `No addon: ${addonName} found in cluster: ${clusterName}`,
    );
  };

  async function hasNodes(call: AddonCall): Promise<boolean> {
    const { live, nodegroups, profiles } = world.cluster(call, call.params.clusterName);
    const managed = nodegroups
      .values()
      .some((group) => group.live.status !== "CREATING" && group.live.scalingConfig?.desiredSize);
    if (managed || profiles.size > 0 || live.computeConfig?.enabled) return true;
    const { AutoScalingGroups = [] } = await world.context
      .cloud(call)
      .client(AutoScalingClient)
      .send(new DescribeAutoScalingGroupsCommand({ MaxRecords: 100 }));
    const joins = ({ Key }: { Key?: string }): boolean => Key === `kubernetes.io/cluster/${live.name}`;
    return AutoScalingGroups.some(({ Tags, Instances }) => Tags?.some(joins) && Instances?.length);
  }

  function settings(call: AddonCall<CreateAddonRequest | UpdateAddonRequest>): Addon {
    const podIdentityAssociations = call.params.podIdentityAssociations?.map((association) => {
      const id = `a-${randomUUID().slice(0, 8)}`;
      associations.set(id, association);
      return arnOf(call, `podidentityassociation/${call.params.clusterName}/${id}`);
    });
    return {
      ...pick(call.params, ["addonVersion", "configurationValues", "serviceAccountRoleArn"]),
      ...(podIdentityAssociations && { podIdentityAssociations }),
      modifiedAt: world.now(),
    };
  }

  return {
    CreateAddon(call: AddonCall<CreateAddonRequest>): Reply {
      const { clusterName, addonName = "", tags = {} } = call.params;
      const { live: cluster, addons } = world.readyCluster(call, clusterName);
      if (!Object.hasOwn(NEEDS_NODES, addonName))
        throw invalid(`Addon ${addonName} specified is not supported in ${cluster.version} kubernetes version`);
      if (addons.has(addonName)) throw inUse("Addon already exists.");
      const live: Addon = {
        clusterName,
        addonName,
        addonArn: arnOf(call, `addon/${clusterName}/${addonName}/${randomUUID()}`),
        addonVersion: defaultAddonVersion(cluster.version ?? ""),
        health: { issues: [] },
        createdAt: world.now(),
        tags,
        ...settings(call),
      };
      addons.set(addonName, world.create(live));
      return jsonReply({ addon: live });
    },

    async DescribeAddon(call: AddonCall): Promise<Reply> {
      const { live } = addonOf(call);
      const stranded = live.status === "ACTIVE" && NEEDS_NODES[live.addonName ?? ""] && !(await hasNodes(call));
      return jsonReply({ addon: stranded ? { ...live, status: "DEGRADED", health: { issues: [NO_REPLICAS] } } : live });
    },
    ListAddons: (call: AddonCall) =>
      jsonReply({ addons: [...world.cluster(call, call.params.clusterName).addons.keys()] }),
    DescribePodIdentityAssociation: ({ params }: Call<{ associationId: string }>) =>
      jsonReply({
        association: { ...params, ...existing(associations.get(params.associationId), "No such association.") },
      }),

    UpdateAddon(call: AddonCall<UpdateAddonRequest>): Reply {
      const addon = addonOf(call);
      const { addonVersion: value } = call.params;
      const changed = settings(call);
      return world.update(addon, {
        type: "AddonUpdate",
        params: value ? [{ type: "AddonVersion", value }] : [],
        failure: { errorCode: CONFLICT.code, errorMessage: CONFLICT.message },
        apply: () => Object.assign(addon.live, changed, { health: { issues: [] } }),
        onFailure: () => Object.assign(addon.live, { status: "UPDATE_FAILED", health: { issues: [CONFLICT] } }),
      });
    },

    DeleteAddon(call: AddonCall): Reply {
      const addon = addonOf(call);
      const { addons } = world.cluster(call, call.params.clusterName);
      world.remove(addon, () => addons.delete(call.params.addonName ?? ""));
      return jsonReply({ addon: addon.live });
    },
  };
}
