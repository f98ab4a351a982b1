import { DescribeKeyPairsCommand, DescribePlacementGroupsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { DescribeAccessEntryCommand, EKSClient, paginateListAssociatedAccessPolicies } from "@aws-sdk/client-eks";
import { GetOpenIDConnectProviderCommand, IAMClient, ListOpenIDConnectProvidersCommand } from "@aws-sdk/client-iam";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { tagMap } from "../common/tags.ts";
import type { Found, Inputs, ResourceTypes } from "../resource-type.ts";
import { describeAddon, describeCluster, describeNodegroup, describeProfile, MISSING } from "./describe.ts";
import {
  lookAtAccessEntries,
  lookAtAccessPolicies,
  lookAtAddons,
  lookAtClusters,
  lookAtFargateProfiles,
  lookAtKeyPairs,
  lookAtNodeGroups,
  lookAtOidcProviders,
  lookAtPlacementGroups,
} from "./live.ts";
import { type Updatable, updatesOf } from "./updates.ts";

export const CLUSTER = "aws:eks/cluster:Cluster";
export const NODE_GROUP = "aws:eks/nodeGroup:NodeGroup";
export const ADDON = "aws:eks/addon:Addon";
export const FARGATE_PROFILE = "aws:eks/fargateProfile:FargateProfile";

type Live = { status?: string; tags?: Record<string, string> };

function found(id: string, { status = "", tags = {} }: Live): Found {
  return { id, tags, busy: ["PENDING", "CREATING", "UPDATING"].includes(status), deleting: status === "DELETING" };
}

/** The status stays ACTIVE for a while after an update was accepted, and throughout some kinds of update. */
async function foundUpdatable(id: string, live: Live, subject: Updatable, aws: Aws): Promise<Found> {
  const result = found(id, live);
  if (result.busy || result.deleting) return result;
  return { ...result, busy: (await updatesOf(subject, aws)).some(({ status }) => status === "InProgress") };
}

async function findCluster(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const name = String(inputs.name);
  const cluster = await describeCluster(name, aws);
  return cluster && foundUpdatable(name, cluster, { name }, aws);
}

async function findNodeGroup(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const [name, nodegroupName] = [String(inputs.clusterName), String(inputs.nodeGroupName)];
  const group = await describeNodegroup(name, nodegroupName, aws);
  return group && foundUpdatable(`${name}:${nodegroupName}`, group, { name, nodegroupName }, aws);
}

async function findAddon(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const [name, addonName] = [String(inputs.clusterName), String(inputs.addonName)];
  const addon = await describeAddon(name, addonName, aws);
  return addon && foundUpdatable(`${name}:${addonName}`, addon, { name, addonName }, aws);
}

async function findProfile({ clusterName, fargateProfileName }: Inputs, aws: Aws): Promise<Found | undefined> {
  const profile = await describeProfile(String(clusterName), String(fargateProfileName), aws);
  return profile && found(`${clusterName}:${fargateProfileName}`, profile);
}

function entryOf(inputs: Inputs): { clusterName: string; principalArn: string } {
  return { clusterName: String(inputs.clusterName), principalArn: String(inputs.principalArn) };
}

async function findAccessEntry(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const call = aws.client(EKSClient).send(new DescribeAccessEntryCommand(entryOf(inputs)));
  const entry = (await unlessMissing(call, MISSING))?.accessEntry;
  return entry && found(`${inputs.clusterName}:${inputs.principalArn}`, entry);
}

async function findAccessPolicy(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const paginator = paginateListAssociatedAccessPolicies({ client: aws.client(EKSClient) }, entryOf(inputs));
  const pages = (await unlessMissing(Array.fromAsync(paginator), MISSING)) ?? [];
  const policies = pages.flatMap((page) => page.associatedAccessPolicies ?? []);
  const associated = policies.some(({ policyArn }) => policyArn === inputs.policyArn);
  return associated ? { id: `${inputs.clusterName}#${inputs.principalArn}#${inputs.policyArn}` } : undefined;
}

async function findOidcProvider({ url }: Inputs, aws: Aws): Promise<Found | undefined> {
  const iam = aws.client(IAMClient);
  const ending = `:oidc-provider/${String(url).replace("https://", "")}`;
  const { OpenIDConnectProviderList = [] } = await iam.send(new ListOpenIDConnectProvidersCommand());
  const id = OpenIDConnectProviderList.find(({ Arn }) => Arn?.endsWith(ending))?.Arn;
  if (!id) return undefined;
  return {
    id,
    tags: tagMap((await iam.send(new GetOpenIDConnectProviderCommand({ OpenIDConnectProviderArn: id }))).Tags),
  };
}

async function findKeyPair({ keyName }: Inputs, aws: Aws): Promise<Found | undefined> {
  const call = aws.client(EC2Client).send(new DescribeKeyPairsCommand({ KeyNames: [String(keyName)] }));
  const pair = (await unlessMissing(call, "InvalidKeyPair.NotFound"))?.KeyPairs?.[0];
  return pair && { id: String(keyName), tags: tagMap(pair.Tags) };
}

async function findPlacementGroup({ name }: Inputs, aws: Aws): Promise<Found | undefined> {
  const call = aws.client(EC2Client).send(new DescribePlacementGroupsCommand({ GroupNames: [String(name)] }));
  const group = (await unlessMissing(call, "InvalidPlacementGroup.Unknown"))?.PlacementGroups?.[0];
  if (!group || group.State === "deleted") return undefined;
  return {
    id: String(name),
    tags: tagMap(group.Tags),
    busy: group.State === "pending",
    deleting: group.State === "deleting",
  };
}

/** The plugin also makes roles, security groups, launch templates and groups, whose entries other kinds hold. */
function upgradeOf(before: Inputs, wanted: Inputs): string | undefined {
  const field = ["version", "releaseVersion"].find((each) => wanted[each] && wanted[each] !== before[each]);
  return field && `EKS cannot return to an earlier ${field}`;
}

export const EKS_TYPES: ResourceTypes = {
  [CLUSTER]: {
    tags: "map",
    naming: {
      field: "name",
      // Less than EKS allows: the name is part of tag keys and of other programs' names.
      limit: 40,
      replacedBy: ["roleArn", "kubernetesNetworkConfig.ipFamily", "kubernetesNetworkConfig.serviceIpv4Cidr"],
    },
    find: findCluster,
    look: lookAtClusters,
    lastingEffect: upgradeOf,
  },
  [NODE_GROUP]: {
    tags: "map",
    naming: {
      field: "nodeGroupName",
      limit: 63,
      replacedBy: [
        "clusterName",
        "amiType",
        "capacityType",
        "diskSize",
        "instanceTypes",
        "launchTemplate.id",
        "launchTemplate.name",
        "nodeRoleArn",
        "remoteAccess",
        "subnetIds",
      ],
    },
    uniqueWithin: "clusterName",
    find: findNodeGroup,
    look: lookAtNodeGroups,
    restarts: (changed) => changed.some((field) => ["launchTemplate", "releaseVersion", "version"].includes(field)),
    lastingEffect: upgradeOf,
  },
  [FARGATE_PROFILE]: {
    tags: "map",
    naming: {
      field: "fargateProfileName",
      limit: 63,
      // EKS reserves names that begin with "eks", as a stack's name may.
      prefix: "fp-",
      replacedBy: ["clusterName", "podExecutionRoleArn", "selectors", "subnetIds"],
    },
    uniqueWithin: "clusterName",
    find: findProfile,
    look: lookAtFargateProfiles,
  },
  [ADDON]: { tags: "map", find: findAddon, look: lookAtAddons },
  "aws:eks/accessEntry:AccessEntry": {
    routine: true,
    deleteFirst: true,
    tags: "map",
    find: findAccessEntry,
    look: lookAtAccessEntries,
  },
  "aws:eks/accessPolicyAssociation:AccessPolicyAssociation": {
    routine: true,
    deleteFirst: true,
    find: findAccessPolicy,
    look: lookAtAccessPolicies,
  },
  "aws:iam/openIdConnectProvider:OpenIdConnectProvider": {
    tags: "map",
    find: findOidcProvider,
    look: lookAtOidcProviders,
  },
  "aws:ec2/keyPair:KeyPair": {
    routine: true,
    // A public key cannot be read back, so an adopted pair is made again under the same name.
    deleteFirst: true,
    tags: "map",
    naming: { field: "keyName", limit: 255, replacedBy: ["publicKey"] },
    find: findKeyPair,
    look: lookAtKeyPairs,
  },
  "aws:ec2/placementGroup:PlacementGroup": {
    routine: true,
    tags: "map",
    naming: { field: "name", limit: 255, replacedBy: ["strategy"] },
    find: findPlacementGroup,
    look: lookAtPlacementGroups,
  },
  // The plugin writes these two with a forced server-side apply. Only the cluster's own API could show them.
  "kubernetes:core/v1:ConfigMap": { find: "repeat", look: "impossible" },
  "kubernetes:apps/v1:DaemonSetPatch": { routine: true, retained: true, find: "repeat", look: "impossible" },
};
