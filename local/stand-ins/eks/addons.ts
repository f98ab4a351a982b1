import { Addon } from "@pulumi/aws/eks/addon.js";
import type { ClusterArgs } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";
import { mapValues, toMerged } from "es-toolkit";
import { stringify } from "safe-stable-stringify";
import { Component } from "./component.ts";

/** The CNI's environment variable for each named option. */
const VARIABLES: Record<string, string> = {
  cniConfigureRpfilter: "AWS_VPC_K8S_CNI_CONFIGURE_RPFILTER",
  cniCustomNetworkCfg: "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG",
  cniExternalSnat: "AWS_VPC_K8S_CNI_EXTERNALSNAT",
  enablePodEni: "ENABLE_POD_ENI",
  enablePrefixDelegation: "ENABLE_PREFIX_DELEGATION",
  eniConfigLabelDef: "ENI_CONFIG_LABEL_DEF",
  eniMtu: "AWS_VPC_ENI_MTU",
  externalSnat: "AWS_VPC_K8S_CNI_EXTERNALSNAT",
  logFile: "AWS_VPC_K8S_CNI_LOG_FILE",
  logLevel: "AWS_VPC_K8S_CNI_LOGLEVEL",
  nodePortSupport: "AWS_VPC_CNI_NODE_PORT_SUPPORT",
  vethPrefix: "AWS_VPC_K8S_CNI_VETHPREFIX",
  warmEniTarget: "WARM_ENI_TARGET",
  warmIpTarget: "WARM_IP_TARGET",
  warmPrefixTarget: "WARM_PREFIX_TARGET",
};

function cniConfiguration(options: Record<string, unknown>): string | undefined {
  const named = Object.entries(options).filter(([option]) => option in VARIABLES);
  const configuration = {
    env: mapValues(Object.fromEntries(named.map(([option, value]) => [VARIABLES[option], value])), String),
    init: { env: { DISABLE_TCP_EARLY_DEMUX: String(options.disableTcpEarlyDemux ?? false) } },
    enableNetworkPolicy: options.enableNetworkPolicy?.toString(),
  };
  return stringify(toMerged(configuration, options.configurationValues ?? {}));
}

export function kubeProxy(
  name: string,
  args: ClusterArgs,
  clusterName: pulumi.Output<string>,
  parent: pulumi.Resource,
): void {
  const { enabled, version, configurationValues, ...conflicts } = args.kubeProxyAddonOptions ?? {};
  if (!enabled) return;
  const inputs = {
    ...conflicts,
    clusterName,
    addonName: "kube-proxy",
    addonVersion: version,
    configurationValues: pulumi.output(configurationValues).apply((values) => stringify(values)),
    preserve: true,
    tags: args.tags,
  };
  new Addon(`${name}-kube-proxy`, inputs, { parent });
}

export function vpcCni(
  name: string,
  args: ClusterArgs,
  clusterName: pulumi.Output<string>,
  options: pulumi.ResourceOptions,
): pulumi.Resource {
  const { addonVersion, resolveConflictsOnCreate, resolveConflictsOnUpdate, serviceAccountRoleArn } =
    args.vpcCniOptions ?? {};
  const inputs = {
    clusterName,
    addonName: "vpc-cni",
    addonVersion,
    resolveConflictsOnCreate,
    resolveConflictsOnUpdate,
    serviceAccountRoleArn,
    configurationValues: pulumi.output({ ...args.vpcCniOptions }).apply(cniConfiguration),
    preserve: true,
    tags: args.tags,
  };
  const child = `${name}-vpc-cni`;
  return new Component("eks:index:VpcCniAddon", child, options, (parent) => ({
    addon: new Addon(child, inputs, { parent }),
  }));
}
