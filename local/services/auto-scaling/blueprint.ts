// Checks what a group names in other services, and works out what it launches.

import type * as Api from "@aws-sdk/client-auto-scaling";
import { AutoScalingClient, DescribeLaunchConfigurationsCommand } from "@aws-sdk/client-auto-scaling";
import { DescribeLaunchTemplateVersionsCommand, DescribeSubnetsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { uniq } from "es-toolkit";
import type { Aws } from "../../../shared/aws/clients.ts";
import { type Blueprint, type Launch, type LaunchSettings, refuse, type Settings, type Wire } from "./state.ts";

type Template = Wire<Api.LaunchTemplateSpecification>;

/** Attribute-based selection would choose among many types. */
const ANY_TYPE = "m5.large";

export function namesLaunchSettings(settings: LaunchSettings): boolean {
  return Boolean(settings.LaunchConfigurationName ?? settings.LaunchTemplate ?? settings.MixedInstancesPolicy);
}

/** AWS reports a failed look-up in another service as its own ValidationError. */
export async function lookedUp<Found>(lookUp: Promise<Found>, message: string): Promise<Found> {
  try {
    return await lookUp;
  } catch (error) {
    if ((error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode === undefined) throw error;
    return refuse(message);
  }
}

async function resolveTemplate(template: Template = {}, aws: Aws): Promise<{ shown: Template; launch: Launch }> {
  const { LaunchTemplateId, LaunchTemplateName, Version } = template;
  const command = new DescribeLaunchTemplateVersionsCommand({
    ...(LaunchTemplateId ? { LaunchTemplateId } : { LaunchTemplateName }),
    Versions: [Version || "$Default"],
  });
  const missing =
    "You must use a valid fully-formed launch template. The specified launch template or version does not exist.";
  const found =
    (await lookedUp(aws.client(EC2Client).send(command), missing)).LaunchTemplateVersions?.[0] ?? refuse(missing);
  const named = { LaunchTemplateId: found.LaunchTemplateId, LaunchTemplateName: found.LaunchTemplateName };
  return {
    shown: { ...named, Version },
    launch: {
      InstanceType: found.LaunchTemplateData?.InstanceType ?? ANY_TYPE,
      LaunchTemplate: { ...named, Version: String(found.VersionNumber) },
    },
  };
}

async function resolveMixed(policy: Wire<Api.MixedInstancesPolicy>, aws: Aws): Promise<Blueprint> {
  const base = await resolveTemplate(policy.LaunchTemplate?.LaunchTemplateSpecification, aws);
  const overrides = await Promise.all(
    (policy.LaunchTemplate?.Overrides || []).map(async (override) => {
      const own =
        override.LaunchTemplateSpecification && (await resolveTemplate(override.LaunchTemplateSpecification, aws));
      const { InstanceType, LaunchTemplate } = (own ?? base).launch;
      const { WeightedCapacity } = override;
      return {
        shown: { ...override, LaunchTemplateSpecification: own?.shown },
        launch: { InstanceType: override.InstanceType ?? InstanceType, LaunchTemplate, WeightedCapacity },
      };
    }),
  );
  const { SpotAllocationStrategy = "lowest-price" } = policy.InstancesDistribution ?? {};
  const MixedInstancesPolicy = {
    LaunchTemplate: { LaunchTemplateSpecification: base.shown, Overrides: overrides.map(({ shown }) => shown) },
    InstancesDistribution: {
      OnDemandAllocationStrategy: overrides[0]?.shown.InstanceRequirements ? "lowest-price" : "prioritized",
      OnDemandBaseCapacity: "0",
      OnDemandPercentageAboveBaseCapacity: "100",
      SpotAllocationStrategy,
      SpotInstancePools: SpotAllocationStrategy === "lowest-price" ? "2" : undefined,
      ...policy.InstancesDistribution,
    },
  };
  const launches = (overrides.length > 0 ? overrides : [base]).map(({ launch }) => launch);
  return { settings: { MixedInstancesPolicy }, launches };
}

export async function resolveBlueprint(settings: LaunchSettings, aws: Aws): Promise<Blueprint> {
  const { LaunchConfigurationName, LaunchTemplate, MixedInstancesPolicy } = settings;
  if ([LaunchConfigurationName, LaunchTemplate, MixedInstancesPolicy].filter(Boolean).length !== 1) {
    refuse(
      "Valid requests must contain either LaunchTemplate, LaunchConfigurationName, InstanceId or MixedInstancesPolicy parameter.",
    );
  }
  if (MixedInstancesPolicy) return resolveMixed(MixedInstancesPolicy, aws);
  if (!LaunchConfigurationName) {
    const { shown, launch } = await resolveTemplate(LaunchTemplate, aws);
    return { settings: { LaunchTemplate: shown }, launches: [launch] };
  }
  const command = new DescribeLaunchConfigurationsCommand({ LaunchConfigurationNames: [LaunchConfigurationName] });
  const { InstanceType } =
    (await aws.client(AutoScalingClient).send(command)).LaunchConfigurations?.[0] ??
    refuse(`Launch configuration name not found - Launch configuration ${LaunchConfigurationName} not found`);
  return { settings: { LaunchConfigurationName }, launches: [{ LaunchConfigurationName, InstanceType }] };
}

/** The zones that a request asks for, by name or through its subnets. */
export async function resolveZones(settings: Settings, aws: Aws): Promise<string[] | undefined> {
  if (!settings.VPCZoneIdentifier) return settings.AvailabilityZones;
  const SubnetIds = settings.VPCZoneIdentifier.split(",").map((id) => id.trim());
  const lookUp = aws.client(EC2Client).send(new DescribeSubnetsCommand({ SubnetIds }));
  const { Subnets = [] } = await lookedUp(lookUp, `One of the subnets '${SubnetIds.join(", ")}' does not exist`);
  return uniq(Subnets.flatMap(({ AvailabilityZone }) => AvailabilityZone ?? []));
}
