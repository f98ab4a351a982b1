import type { DescribeUpdateRequest, ListUpdatesRequest, Update } from "@aws-sdk/client-eks";
import { omit } from "es-toolkit";
import { AwsError, byAction, type Call, jsonReply, type Reply, type Service } from "../../gateway/exchange.ts";
import { accessActions } from "./access.ts";
import { addonActions } from "./addons.ts";
import { catalogActions } from "./catalog.ts";
import { clusterActions } from "./clusters.ts";
import { fargateActions } from "./fargate.ts";
import { nodeGroupActions } from "./node-groups.ts";
import { type Actions, existing, World } from "./world.ts";

type Tags = Record<string, string>;

function updateActions(world: World): Actions {
  function updatesOf(call: Call<ListUpdatesRequest>): Update[] {
    const { name, nodegroupName, addonName } = call.params;
    const cluster = world.cluster(call, name);
    const subject = nodegroupName
      ? cluster.nodegroups.get(nodegroupName)
      : addonName
        ? cluster.addons.get(addonName)
        : cluster;
    return existing(subject, `No resource found for name: ${nodegroupName ?? addonName}.`).updates;
  }
  return {
    ListUpdates: (call: Call<ListUpdatesRequest>) =>
      jsonReply({
        updateIds: updatesOf(call)
          .map(({ id }) => id)
          .sort(),
      }),
    DescribeUpdate(call: Call<DescribeUpdateRequest>): Reply {
      const { updateId } = call.params;
      return jsonReply({
        update: existing(
          updatesOf(call).find(({ id }) => id === updateId),
          `No update found for ID: ${updateId}`,
        ),
      });
    },
  };
}

function tagActions(world: World): Actions {
  function tagged(call: Call<{ resourceArn: string }>): { tags?: Tags } {
    const { resourceArn } = call.params;
    const cluster = world.cluster(call, resourceArn.split("/")[1]);
    const { nodegroups, addons, profiles, entries } = cluster;
    const all = [cluster, ...nodegroups.values(), ...addons.values(), ...profiles.values(), ...entries.values()];
    // Each type has its ARN under a name of its own.
    return existing(
      all.find(({ live }) => Object.values(live).includes(resourceArn)),
      `No resource found for ${resourceArn}`,
    ).live;
  }
  function retag(call: Call<{ resourceArn: string; tags?: Tags; tagKeys?: string | string[] }>): Reply {
    const live = tagged(call);
    live.tags = omit({ ...live.tags, ...call.params.tags }, [call.params.tagKeys ?? []].flat());
    return jsonReply({});
  }
  return {
    ListTagsForResource: (call: Call<{ resourceArn: string }>) => jsonReply({ tags: tagged(call).tags }),
    TagResource: retag,
    UntagResource: retag,
  };
}

/** EKS is played here in full, since moto has no add-ons, access entries or updates to build on. */
export const eks: Service = {
  name: "eks",
  start(context) {
    const world = new World(context);
    const parts = [
      clusterActions,
      nodeGroupActions,
      addonActions,
      fargateActions,
      accessActions,
      updateActions,
      tagActions,
    ];
    const answer = byAction(Object.assign({}, catalogActions, ...parts.map((part) => part(world))));
    return (call) => {
      world.catchUp();
      return answer(call, ({ action }) =>
        Promise.reject(new AwsError("InvalidRequestException", `The local cloud does not play EKS's ${action}.`)),
      );
    };
  },
};
