import { randomUUID } from "node:crypto";
import type {
  AccessEntry,
  AssociateAccessPolicyRequest,
  CreateAccessEntryRequest,
  UpdateAccessEntryRequest,
} from "@aws-sdk/client-eks";
import { AwsError, type Call, jsonReply, type Place, type Reply } from "../../gateway/exchange.ts";

import { type Actions, arnOf, existing, inUse, invalid, type PlayedCluster, type World } from "./world.ts";

type EntryCall<Params = unknown> = Call<Params & { clusterName?: string; principalArn?: string }>;
type PlayedEntry = NonNullable<ReturnType<PlayedCluster["entries"]["get"]>>;

/** Gives a principal an entry unless it has one, as EKS does for a cluster's creator and for managed nodes. */
export function admit(world: World, place: Place, cluster: PlayedCluster, request: AccessEntry): AccessEntry {
  const { principalArn = "", type = "STANDARD", tags = {} } = request;
  const isNode = type !== "STANDARD";
  const live: AccessEntry = {
    clusterName: cluster.live.name,
    principalArn,
    type,
    tags,
    accessEntryArn: arnOf(place, `access-entry/${cluster.live.name}/${randomUUID()}`),
    username: request.username ?? (isNode ? "system:node:{{EC2PrivateDNSName}}" : principalArn),
    kubernetesGroups: request.kubernetesGroups ?? (isNode ? ["system:nodes"] : []),
    createdAt: world.now(),
    modifiedAt: world.now(),
  };
  if (!cluster.entries.has(principalArn)) cluster.entries.set(principalArn, { live, updates: [], policies: new Map() });
  return live;
}

export function accessActions(world: World): Actions {
  function clusterOf(call: EntryCall): PlayedCluster {
    const cluster = world.readyCluster(call, call.params.clusterName);
    if (cluster.live.accessConfig?.authenticationMode !== "CONFIG_MAP") return cluster;
    const message =
      "The cluster's authentication mode must be set to one of [API, API_AND_CONFIG_MAP] to perform this operation.";
    throw new AwsError("InvalidRequestException", message);
  }
  const entryOf = (call: EntryCall): PlayedEntry =>
    existing(
      clusterOf(call).entries.get(call.params.principalArn ?? ""),
      "The specified principalArn could not be found.",
    );

  return {
    CreateAccessEntry(call: EntryCall<CreateAccessEntryRequest>): Reply {
      const cluster = clusterOf(call);
      if (cluster.entries.has(call.params.principalArn ?? ""))
        throw inUse("The specified access entry resource is already in use on this cluster.");
      return jsonReply({ accessEntry: admit(world, call, cluster, call.params) });
    },
    DescribeAccessEntry: (call: EntryCall) => jsonReply({ accessEntry: entryOf(call).live }),
    ListAccessEntries: (call: EntryCall) => jsonReply({ accessEntries: [...clusterOf(call).entries.keys()] }),
    UpdateAccessEntry(call: EntryCall<UpdateAccessEntryRequest>): Reply {
      const { live } = entryOf(call);
      const { username = live.username, kubernetesGroups = [] } = call.params;
      return jsonReply({ accessEntry: Object.assign(live, { username, kubernetesGroups, modifiedAt: world.now() }) });
    },
    DeleteAccessEntry(call: EntryCall): Reply {
      clusterOf(call).entries.delete(entryOf(call).live.principalArn ?? "");
      return jsonReply({});
    },
    AssociateAccessPolicy(call: EntryCall<AssociateAccessPolicyRequest>): Reply {
      const { clusterName, principalArn, policyArn = "", accessScope } = call.params;
      const { live, policies } = entryOf(call);
      if (live.type !== "STANDARD" && live.type !== "EC2")
        throw invalid(`An access entry of type ${live.type} takes no access policies`);
      const associatedAccessPolicy = {
        policyArn,
        accessScope: { namespaces: [], ...accessScope },
        associatedAt: world.now(),
        modifiedAt: world.now(),
      };
      policies.set(policyArn, associatedAccessPolicy);
      return jsonReply({ clusterName, principalArn, associatedAccessPolicy });
    },
    ListAssociatedAccessPolicies: (call: EntryCall) =>
      jsonReply({ ...call.params, associatedAccessPolicies: [...entryOf(call).policies.values()] }),
    DisassociateAccessPolicy(call: EntryCall<{ policyArn: string }>): Reply {
      entryOf(call).policies.delete(call.params.policyArn);
      return jsonReply({});
    },
  };
}
