import { pick } from "es-toolkit";
import { given } from "../common/field-rules.ts";
import { DEFAULT_GROUP_FIELDS, type EksClusterSpec } from "./fields/cluster.ts";
import type { ManagedGroup, SelfManagedGroup } from "./fields/node-groups.ts";

// What a spec implies. The rules and the resources both ask here, so that they cannot disagree.

export const SHORT_FIELDS = Object.keys(DEFAULT_GROUP_FIELDS) as (keyof typeof DEFAULT_GROUP_FIELDS)[];
export const DEFAULT_SIZE = { min: 1, max: 2, desired: 2 };
export const DEFAULT_INSTANCE_TYPE = "t3.medium";

/** With one of these the plugin writes the user data of a managed group. */
export const USER_DATA_FIELDS = [
  "kubeletExtraArgs",
  "bootstrapExtraArgs",
  "bottlerocketSettings",
  "nodeadmExtraOptions",
] as const;
/** With one of these the image is in the group's launch template, and EKS no longer chooses it. */
const OWN_IMAGE_FIELDS = [...USER_DATA_FIELDS, "userData", "amiId"] as const;
export const LAUNCH_TEMPLATE_FIELDS = [...OWN_IMAGE_FIELDS, "enableIMDSv2", "enableEfaSupport"] as const;

export function hasOwnImage(group: ManagedGroup): boolean {
  return given(group, OWN_IMAGE_FIELDS).length > 0;
}

export function defaultGroupOf(spec: EksClusterSpec): SelfManagedGroup | undefined {
  if (spec.skipDefaultNodeGroup || spec.fargate || spec.autoMode?.enabled) return undefined;
  const { nodeAmiId, ...fields } = pick(spec, SHORT_FIELDS);
  return spec.nodeGroupOptions ?? { ...fields, amiId: nodeAmiId };
}

export function selfManagedGroupsOf(spec: EksClusterSpec): SelfManagedGroup[] {
  const defaultGroup = defaultGroupOf(spec);
  return [...(defaultGroup ? [defaultGroup] : []), ...Object.values(spec.nodeGroups ?? {})];
}

export function managedGroupsOf(spec: EksClusterSpec): ManagedGroup[] {
  return Object.values(spec.managedNodeGroups ?? {});
}

/** Whether some node group is to have a node. */
export function wantsNodes(spec: EksClusterSpec): boolean {
  const sizes = [
    ...selfManagedGroupsOf(spec).map((group) => group.desiredCapacity),
    ...managedGroupsOf(spec).map((group) => group.scalingConfig?.desiredSize),
  ];
  return sizes.some((size) => size !== 0);
}

/** Whether a Fargate selector takes the pods of kube-system. */
export function fargateRunsSystemPods({ fargate }: EksClusterSpec): boolean {
  if (typeof fargate !== "object" || !fargate.selectors) return Boolean(fargate);
  return fargate.selectors.some(({ namespace }) => {
    const pattern = namespace
      .replace(/[^\w*?-]/g, "\\$&")
      .replaceAll("?", ".")
      .replace(/\*+/g, ".*");
    return new RegExp(`^${pattern}$`).test("kube-system");
  });
}

/** Whether add-ons that need a place to run, such as CoreDNS, have one. */
export function runsSystemPods(spec: EksClusterSpec): boolean {
  return wantsNodes(spec) || fargateRunsSystemPods(spec) || Boolean(spec.autoMode?.enabled);
}

export function skipsSecurityGroups(spec: EksClusterSpec): boolean {
  return spec.skipDefaultSecurityGroups ?? spec.autoMode?.enabled ?? false;
}

export function hasVpcCni(spec: EksClusterSpec): boolean {
  return !(spec.useDefaultVpcCni ?? spec.autoMode?.enabled);
}

export function hasKubeProxy(spec: EksClusterSpec): boolean {
  const options = spec.kubeProxyAddonOptions;
  return options?.enabled ?? (options !== undefined || !spec.autoMode?.enabled);
}

/** 33 for "1.33", and NaN for anything that is not a version yet. */
export function minorOf(version: string | undefined): number {
  return Number(version?.match(/^1\.(\d+)$/)?.[1]);
}
