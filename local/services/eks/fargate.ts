import { randomUUID } from "node:crypto";
import type { CreateFargateProfileRequest, FargateProfile } from "@aws-sdk/client-eks";
import { omit } from "es-toolkit";
import { type Call, jsonReply, type Reply } from "../../gateway/exchange.ts";

import { type Actions, arnOf, existing, inUse, invalid, type Played, type World } from "./world.ts";

type ProfileCall<Params = unknown> = Call<Params & { clusterName?: string; fargateProfileName?: string }>;

export function fargateActions(world: World): Actions {
  const profileOf = (call: ProfileCall): Played<FargateProfile> => {
    const { clusterName, fargateProfileName: name = "" } = call.params;
    return existing(
      world.cluster(call, clusterName).profiles.get(name),
      `No Fargate Profile found with name: ${name}.`,
    );
  };
  return {
    CreateFargateProfile(call: ProfileCall<CreateFargateProfileRequest>): Reply {
      const { clusterName, fargateProfileName: name = "" } = call.params;
      const { profiles } = world.readyCluster(call, clusterName);
      if (/^eks-/i.test(name)) throw invalid("The fargate profile name starts with the reserved prefix: 'eks-'");
      if (profiles.has(name)) throw inUse("A Fargate Profile already exists with this name in this cluster.");
      const live: FargateProfile = {
        tags: {},
        ...omit(call.params, ["clientRequestToken"]),
        fargateProfileArn: arnOf(call, `fargateprofile/${clusterName}/${name}/${randomUUID()}`),
        health: { issues: [] },
        createdAt: world.now(),
      };
      profiles.set(name, world.create(live));
      return jsonReply({ fargateProfile: live });
    },
    DescribeFargateProfile: (call: ProfileCall) => jsonReply({ fargateProfile: profileOf(call).live }),
    ListFargateProfiles: (call: ProfileCall) =>
      jsonReply({ fargateProfileNames: [...world.cluster(call, call.params.clusterName).profiles.keys()] }),
    DeleteFargateProfile(call: ProfileCall): Reply {
      const profile = profileOf(call);
      const { profiles } = world.cluster(call, call.params.clusterName);
      world.remove(profile, () => profiles.delete(call.params.fargateProfileName ?? ""));
      return jsonReply({ fargateProfile: profile.live });
    },
  };
}
