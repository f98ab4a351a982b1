import type { AddonInfo, DescribeAddonVersionsRequest, DescribeClusterVersionsRequest } from "@aws-sdk/client-eks";
import { range } from "es-toolkit";
import { type Call, jsonReply, type Reply } from "../../gateway/exchange.ts";

// What AWS publishes for EKS: Kubernetes versions, add-ons and node images.

export const VERSIONS = range(29, 37).map((minor) => `1.${minor}`);
export const DEFAULT_VERSION = "1.35";

/** Whether each add-on is a Deployment, which needs a node to run on, or a DaemonSet, which is content with none. */
export const NEEDS_NODES: Record<string, boolean> = {
  "vpc-cni": false,
  "kube-proxy": false,
  "eks-pod-identity-agent": false,
  "eks-node-monitoring-agent": false,
  coredns: true,
  "aws-ebs-csi-driver": true,
  "aws-efs-csi-driver": true,
  "aws-mountpoint-s3-csi-driver": true,
  "amazon-cloudwatch-observability": true,
  "cert-manager": true,
  "external-dns": true,
  "kube-state-metrics": true,
  "metrics-server": true,
  "snapshot-controller": true,
};

export function minorOf(version: string): number {
  return Number(version.split(".")[1]);
}

export function defaultAddonVersion(kubernetesVersion: string): string {
  return `v${kubernetesVersion}.0-eksbuild.1`;
}

function addonInfo(addonName: string, clusterVersion: string): AddonInfo {
  // Newest first. As on AWS, the default is not the newest, and the previous version's add-on still runs.
  const versions = [
    `v${clusterVersion}.1-eksbuild.2`,
    defaultAddonVersion(clusterVersion),
    defaultAddonVersion(`1.${minorOf(clusterVersion) - 1}`),
  ];
  return {
    addonName,
    addonVersions: versions.map((addonVersion, index) => ({
      addonVersion,
      compatibilities: [{ clusterVersion, defaultVersion: index === 1 }],
    })),
  };
}

export const catalogActions = {
  DescribeClusterVersions({ params }: Call<DescribeClusterVersionsRequest>): Reply {
    const versions = String(params.defaultOnly) === "true" ? [DEFAULT_VERSION] : VERSIONS.toReversed();
    return jsonReply({
      clusterVersions: versions.map((clusterVersion) => ({
        clusterVersion,
        defaultVersion: clusterVersion === DEFAULT_VERSION,
      })),
    });
  },
  DescribeAddonVersions({
    params: { addonName, kubernetesVersion = DEFAULT_VERSION },
  }: Call<DescribeAddonVersionsRequest>): Reply {
    const names = Object.keys(NEEDS_NODES).filter(
      (name) => (addonName ?? name) === name && VERSIONS.includes(kubernetesVersion),
    );
    return jsonReply({ addons: names.map((name) => addonInfo(name, kubernetesVersion)) });
  },
};
