import {
  type Addon,
  type Cluster,
  DescribeAddonCommand,
  DescribeClusterCommand,
  DescribeFargateProfileCommand,
  DescribeNodegroupCommand,
  EKSClient,
  type FargateProfile,
  type Nodegroup,
} from "@aws-sdk/client-eks";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";

// Each of these gives undefined for what does not exist.

export const MISSING = "ResourceNotFoundException";
/** EKS has no batched reads, and throttles bursts. */
export const CONCURRENCY = { concurrency: 4 };

export async function describeCluster(name: string, aws: Aws): Promise<Cluster | undefined> {
  const call = aws.client(EKSClient).send(new DescribeClusterCommand({ name }));
  return (await unlessMissing(call, MISSING))?.cluster;
}

export async function describeNodegroup(
  clusterName: string,
  nodegroupName: string,
  aws: Aws,
): Promise<Nodegroup | undefined> {
  const call = aws.client(EKSClient).send(new DescribeNodegroupCommand({ clusterName, nodegroupName }));
  return (await unlessMissing(call, MISSING))?.nodegroup;
}

export async function describeAddon(clusterName: string, addonName: string, aws: Aws): Promise<Addon | undefined> {
  const call = aws.client(EKSClient).send(new DescribeAddonCommand({ clusterName, addonName }));
  return (await unlessMissing(call, MISSING))?.addon;
}

export async function describeProfile(
  clusterName: string,
  fargateProfileName: string,
  aws: Aws,
): Promise<FargateProfile | undefined> {
  const call = aws.client(EKSClient).send(new DescribeFargateProfileCommand({ clusterName, fargateProfileName }));
  return (await unlessMissing(call, MISSING))?.fargateProfile;
}
