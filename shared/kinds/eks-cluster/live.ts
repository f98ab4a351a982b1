import { DescribeKeyPairsCommand, DescribePlacementGroupsCommand, EC2Client } from "@aws-sdk/client-ec2";
import {
  type AccessEntry,
  type Cluster,
  DescribeAccessEntryCommand,
  EKSClient,
  paginateListAssociatedAccessPolicies,
} from "@aws-sdk/client-eks";
import { GetOpenIDConnectProviderCommand, IAMClient } from "@aws-sdk/client-iam";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { itemsOf, oneByOne, sighting } from "../common/looks.ts";
import { tagMap } from "../common/tags.ts";
import type { Look } from "../resource-type.ts";
import { describeAddon, describeCluster, describeNodegroup, describeProfile, MISSING } from "./describe.ts";

/** For what lives in a cluster. Its id is the cluster's name, a colon, and its own name or ARN. */
function inCluster<Live extends { status?: string; tags?: Record<string, string> }>(
  describe: (cluster: string, name: string, aws: Aws) => Promise<Live | undefined>,
  settings: NoInfer<(keyof Live)[]>,
  more?: (live: NoInfer<Live>) => object,
): Look {
  return oneByOne(async (id, aws) => {
    const [cluster = "", ...name] = id.split(":");
    const live = await describe(cluster, name.join(":"), aws);
    return live && live.status !== "DELETING" ? sighting(live, settings, live.tags ?? {}, more?.(live)) : undefined;
  });
}

export const lookAtClusters = inCluster<Cluster>(
  (name, _, aws) => describeCluster(name, aws),
  ["accessConfig", "computeConfig", "deletionProtection", "logging", "resourcesVpcConfig", "upgradePolicy", "version"],
);

export const lookAtNodeGroups = inCluster(
  describeNodegroup,
  ["labels", "launchTemplate", "nodeRepairConfig", "taints", "updateConfig", "version"],
  // The desired size belongs to the cluster's autoscaler, where there is one.
  ({ scalingConfig }) => ({ minSize: scalingConfig?.minSize, maxSize: scalingConfig?.maxSize }),
);

export const lookAtAddons = inCluster(describeAddon, ["addonVersion", "configurationValues", "serviceAccountRoleArn"]);

export const lookAtFargateProfiles = inCluster(describeProfile, []);

export const lookAtAccessEntries = inCluster<AccessEntry>(
  async (clusterName, principalArn, aws) => {
    const call = aws.client(EKSClient).send(new DescribeAccessEntryCommand({ clusterName, principalArn }));
    return (await unlessMissing(call, MISSING))?.accessEntry;
  },
  ["kubernetesGroups", "username"],
);

export const lookAtAccessPolicies = oneByOne(async (id, aws) => {
  const [clusterName, principalArn, policyArn] = id.split("#");
  const pages = paginateListAssociatedAccessPolicies({ client: aws.client(EKSClient) }, { clusterName, principalArn });
  const listing = itemsOf(pages, (page) => page.associatedAccessPolicies);
  const live = (await unlessMissing(listing, MISSING))?.find((policy) => policy.policyArn === policyArn);
  return live && sighting(live, ["accessScope"]);
});

export const lookAtOidcProviders = oneByOne(async (OpenIDConnectProviderArn, aws) => {
  const call = aws.client(IAMClient).send(new GetOpenIDConnectProviderCommand({ OpenIDConnectProviderArn }));
  const live = await unlessMissing(call, "NoSuchEntityException");
  return live && sighting(live, ["ClientIDList"], tagMap(live.Tags));
});

export const lookAtKeyPairs = oneByOne(async (name, aws) => {
  const call = aws.client(EC2Client).send(new DescribeKeyPairsCommand({ KeyNames: [name] }));
  const [live] = (await unlessMissing(call, "InvalidKeyPair.NotFound"))?.KeyPairs ?? [];
  return live && sighting(live, [], tagMap(live.Tags));
});

export const lookAtPlacementGroups = oneByOne(async (name, aws) => {
  const call = aws.client(EC2Client).send(new DescribePlacementGroupsCommand({ GroupNames: [name] }));
  const [live] = (await unlessMissing(call, "InvalidPlacementGroup.Unknown"))?.PlacementGroups ?? [];
  return live && !live.State?.startsWith("delet") ? sighting(live, [], tagMap(live.Tags)) : undefined;
});
