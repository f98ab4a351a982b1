import { quoted } from "./wording.ts";

/** Names from AWS's API, each with the fields that take its place in a spec. */
const COUNTERPARTS: Readonly<Record<string, readonly string[]>> = {
  serviceName: ["name"],
  clusterName: ["name"],
  clusterArn: ["cluster"],
  role: ["iamRole"],
  networkConfiguration: ["subnets", "securityGroups", "assignPublicIp"],
  awsvpcConfiguration: ["subnets", "securityGroups", "assignPublicIp"],
  maximumPercent: ["deploymentMaximumPercent"],
  minimumHealthyPercent: ["deploymentMinimumHealthyPercent"],
  deploymentCircuitBreaker: ["deploymentCircuitBreaker"],
  alarms: ["alarms"],
  placementStrategy: ["orderedPlacementStrategies"],
  loadBalancerName: ["elbName"],
  clientAliases: ["clientAlias"],
  issuerCertificateAuthority: ["issuerCertAuthority"],
  settings: ["containerInsights"],
  AutoScalingGroupName: ["name"],
  LaunchConfigurationName: ["launchConfiguration"],
  LifecycleHookSpecificationList: ["initialLifecycleHooks"],
  NewInstancesProtectedFromScaleIn: ["protectFromScaleIn"],
};

/**
 * A sentence, with a space before it, that says what to write for one of AWS's own names. `own` are the fields of the
 * map in hand, and `outer` those of the map around it. Empty if the name is not AWS's for any of them.
 */
export function counterpart(typed: string, own: readonly string[], outer: readonly string[]): string {
  const fields = Object.hasOwn(COUNTERPARTS, typed) ? COUNTERPARTS[typed] : undefined;
  const areAmong = (names: readonly string[]): boolean => fields?.every((field) => names.includes(field)) ?? false;
  if (!fields || !(areAmong(own) || areAmong(outer))) return "";
  return ` Use ${new Intl.ListFormat("en-GB").format(fields.map(quoted))}${areAmong(own) ? "" : ", one level up"}.`;
}
