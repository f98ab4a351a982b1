import type { AddonArgs } from "@pulumi/aws/eks/addon.js";
import type { eks } from "@pulumi/aws/types/input.js";
import type { CoreDnsAddonOptionsArgs, KubeProxyAddonOptionsArgs, VpcCniOptionsArgs } from "@pulumi/eks/types/input.js";
import * as z from "zod";
import { objectFor } from "../../common/args.ts";
import { tags } from "../../common/tags.ts";
import * as value from "./values.ts";

const version = value.addonVersion
  .optional()
  .describe("The add-on's version. Left out, EKS's default is chosen once for each Kubernetes version.");

const shared = {
  configurationValues: value.freeForm.optional().describe("Settings in the add-on's own configuration schema."),
  resolveConflictsOnCreate: z
    .enum(["OVERWRITE", "NONE"])
    .default("OVERWRITE")
    .describe("What to do with the settings of a copy that already runs in the cluster."),
  resolveConflictsOnUpdate: z
    .enum(["OVERWRITE", "NONE", "PRESERVE"])
    .default("OVERWRITE")
    .describe("What an update does with settings that were changed inside the cluster."),
};

const serviceAccountRoleArn = value.roleArn
  .optional()
  .describe("A role for the add-on's service account, through OIDC.");

export const coreAddon = objectFor<CoreDnsAddonOptionsArgs & KubeProxyAddonOptionsArgs>()({
  enabled: z.boolean().optional().describe("Whether EKS manages it as an add-on."),
  version,
  ...shared,
});

export const vpcCni = objectFor<VpcCniOptionsArgs>()({
  addonVersion: version,
  ...shared,
  serviceAccountRoleArn,
  warmEniTarget: z.int().min(0).optional().describe("Spare network interfaces on each node. Left out, 1."),
  warmIpTarget: z.int().min(1).optional().describe("Spare addresses on each node."),
  warmPrefixTarget: z.int().min(1).optional().describe("Spare address prefixes on each node."),
  enablePrefixDelegation: z.boolean().optional().describe("Assign /28 prefixes, so that more pods fit on a node."),
  enablePodEni: z.boolean().optional().describe("Allow security groups for pods."),
  enableNetworkPolicy: z.boolean().optional().describe("Enforce Kubernetes network policies."),
  eniMtu: z.int().min(576).max(9001).optional().describe("The MTU of attached interfaces. Left out, 9001."),
  eniConfigLabelDef: z.string().optional().describe("The node label that selects an ENIConfig."),
  cniCustomNetworkCfg: z.boolean().optional().describe("Give pods the subnets and security groups of an ENIConfig."),
  customNetworkConfig: z.boolean().optional().describe("Another name for cniCustomNetworkCfg."),
  externalSnat: z.boolean().optional().describe("Leave source address translation to a NAT gateway."),
  cniExternalSnat: z.boolean().optional().describe("Another name for externalSnat."),
  cniConfigureRpfilter: z.boolean().optional().describe("Set the reverse path filter of the primary interface."),
  disableTcpEarlyDemux: z
    .boolean()
    .optional()
    .describe("Let the kubelet probe pods that have security groups over TCP."),
  nodePortSupport: z.boolean().optional().describe("Route NodePort services through the primary interface."),
  vethPrefix: z
    .string()
    .max(4)
    .optional()
    .describe("How the names of pods' host-side interfaces begin. Left out, eni."),
  logLevel: z
    .enum(["DEBUG", "INFO", "WARN", "ERROR", "FATAL"])
    .optional()
    .describe("How much ipamd logs. Left out, DEBUG."),
  logFile: z.string().optional().describe("Where ipamd logs."),
  securityContextPrivileged: z
    .boolean()
    .optional()
    .describe("Run the CNI privileged. The apply function must be able to reach the cluster's endpoint for this."),
});

export const addon = objectFor<
  AddonArgs,
  "addonName" | "clusterName" | "region" | "namespaceConfig",
  "configurationValues"
>()({
  addonVersion: version,
  ...shared,
  serviceAccountRoleArn,
  podIdentityAssociations: z
    .array(
      objectFor<eks.AddonPodIdentityAssociation>()({
        serviceAccount: z.string().describe("One of the add-on's service accounts."),
        roleArn: value.roleArn.describe("The role that it gets."),
      }),
    )
    .optional()
    .describe("Roles for the add-on's service accounts, through EKS Pod Identity."),
  preserve: z.boolean().optional().describe("Leave the software running when the add-on is deleted."),
  tags: tags.describe("Tags for the add-on."),
});

export type Addon = z.output<typeof addon>;
