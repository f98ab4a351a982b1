import type { LaunchTemplateArgs } from "@pulumi/aws/ec2/launchTemplate.js";
import { carriedOverPaths } from "../auto-scaling-group/defaults.ts";
import { LAUNCH_TEMPLATE } from "../auto-scaling-group/look-ups.ts";
import { type DefaultsByType, defaultsOf } from "../defaults.ts";
import { ADDON, CLUSTER, NODE_GROUP } from "./look-ups.ts";

const onlyWhenDropped = true;
const AT_CREATION = { onlyWhenDropped, lasts: "EKS sets it only at creation, so give another name to replace it" };
const NEVER_LOWER = { onlyWhenDropped, lasts: "EKS cannot go back to an earlier one" };

export const EKS_DEFAULTS: DefaultsByType = {
  [CLUSTER]: () => [
    ...defaultsOf({ "upgradePolicy.supportType": "EXTENDED" }),
    ...defaultsOf({ deletionProtection: false, "vpcConfig.publicAccessCidrs": ["0.0.0.0/0"] }, { onlyWhenDropped }),
    { path: "computeConfig.enabled", value: false, lasts: "Landfall does not turn Auto Mode off, so do that in EKS" },
    { path: "kubernetesNetworkConfig.serviceIpv4Cidr", ...AT_CREATION },
    { path: "version", ...NEVER_LOWER },
  ],
  [NODE_GROUP]: () => [
    ...defaultsOf({ capacityType: "ON_DEMAND", diskSize: 20, instanceTypes: ["t3.medium"] }, AT_CREATION),
    { path: "releaseVersion", ...NEVER_LOWER },
  ],
  // An AutoScalingGroup's templates have a description, and their own way to lose these. The plugin's have neither.
  [LAUNCH_TEMPLATE]: (template: LaunchTemplateArgs) =>
    (template.description ? [] : carriedOverPaths(template)).map((path) => ({
      path,
      value: 0,
      lasts: "the provider copies it into every new version, so give it a value, or give the node group another key",
    })),
  [ADDON]: () => defaultsOf({ configurationValues: "{}" }, { onlyWhenDropped }),
  "aws:eks/accessEntry:AccessEntry": () => [
    { path: "kubernetesGroups", value: [], onlyWhenDropped },
    { path: "userName", onlyWhenDropped, lasts: "EKS cannot unset it, so remove the entry and add it again" },
  ],
};
