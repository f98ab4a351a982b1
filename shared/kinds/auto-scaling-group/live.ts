import { DescribeLaunchTemplatesCommand, EC2Client } from "@aws-sdk/client-ec2";
import { GetInstanceProfileCommand, IAMClient, type InstanceProfile } from "@aws-sdk/client-iam";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { inBatches, oneByOne, sighting } from "../common/looks.ts";
import { tagMap } from "../common/tags.ts";
import { describeGroups } from "./observe.ts";

const SETTINGS = [
  "AvailabilityZoneDistribution",
  "CapacityRebalance",
  "CapacityReservationSpecification",
  "DefaultCooldown",
  "DefaultInstanceWarmup",
  "DesiredCapacity",
  "DesiredCapacityType",
  "EnabledMetrics",
  "HealthCheckGracePeriod",
  "HealthCheckType",
  "InstanceMaintenancePolicy",
  "LaunchConfigurationName",
  "LaunchTemplate",
  "LoadBalancerNames",
  "MaxInstanceLifetime",
  "MaxSize",
  "MinSize",
  "MixedInstancesPolicy",
  "NewInstancesProtectedFromScaleIn",
  "PlacementGroup",
  "ServiceLinkedRoleARN",
  "TargetGroupARNs",
  "TerminationPolicies",
  "TrafficSources",
  "VPCZoneIdentifier",
  "WarmPoolConfiguration",
] as const;

export const lookAtGroups = inBatches(50, async (names, aws) =>
  (await describeGroups(names, aws))
    // A group has a status only while it is being deleted.
    .filter(({ Status }) => !Status)
    .map((live) => {
      const SuspendedProcesses = live.SuspendedProcesses?.map(({ ProcessName }) => ProcessName);
      return [live.AutoScalingGroupName, sighting(live, SETTINGS, tagMap(live.Tags), { SuspendedProcesses })];
    }),
);

export const lookAtTemplates = oneByOne(async (id, aws) => {
  const call = aws.client(EC2Client).send(new DescribeLaunchTemplatesCommand({ LaunchTemplateIds: [id] }));
  const [live] = (await unlessMissing(call, "InvalidLaunchTemplateId.NotFound"))?.LaunchTemplates ?? [];
  return live && sighting(live, ["LatestVersionNumber", "DefaultVersionNumber"], tagMap(live.Tags));
});

export async function describeProfile(InstanceProfileName: string, aws: Aws): Promise<InstanceProfile | undefined> {
  const call = aws.client(IAMClient).send(new GetInstanceProfileCommand({ InstanceProfileName }));
  return (await unlessMissing(call, "NoSuchEntityException"))?.InstanceProfile;
}

export const lookAtProfiles = oneByOne(async (name, aws) => {
  const live = await describeProfile(name, aws);
  return live && sighting(live, [], tagMap(live.Tags), { Roles: live.Roles?.map(({ RoleName }) => RoleName) });
});
