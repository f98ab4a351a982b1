import { AutoScalingClient, PutWarmPoolCommand } from "@aws-sdk/client-auto-scaling";
import type { GroupArgs } from "@pulumi/aws/autoscaling/group.js";
import type { LaunchTemplateArgs } from "@pulumi/aws/ec2/launchTemplate.js";
import type { Unwrap } from "@pulumi/pulumi";
import type { Aws } from "../../aws/clients.ts";
import { type Default, type DefaultsByType, defaultsOf } from "../defaults.ts";
import type { Inputs } from "../resource-type.ts";
import { GROUP } from "./look-ups.ts";

const LINKED_ROLE = "role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling";

const OF_VOLUME = ["iops", "throughput", "volumeInitializationRate", "volumeSize", "volumeType"];
const OF_METADATA = ["httpProtocolIpv6", "httpPutResponseHopLimit", "instanceMetadataTags"];

/** What the provider copies from a template's last version into the next, where the block is there without it. */
export function carriedOverPaths({ blockDeviceMappings, metadataOptions }: LaunchTemplateArgs): string[] {
  const devices = Array.isArray(blockDeviceMappings) ? blockDeviceMappings : [];
  return [
    ...(metadataOptions ? OF_METADATA.map((field) => `metadataOptions.${field}`) : []),
    ...devices.flatMap((device, index) =>
      "ebs" in device && device.ebs ? OF_VOLUME.map((field) => `blockDeviceMappings.${index}.ebs.${field}`) : [],
    ),
  ];
}

/** The provider never sends a minimum of 0. */
function emptyWarmPool({ name }: Inputs, aws: Aws): Promise<unknown> {
  return aws.client(AutoScalingClient).send(new PutWarmPoolCommand({ AutoScalingGroupName: String(name), MinSize: 0 }));
}

const OF_WARM_POOL: Default[] = [
  { path: "warmPool.instanceReusePolicy.reuseOnScaleIn", value: false, onceSet: true },
  { path: "warmPool.minSize", value: 0, undo: emptyWarmPool },
];

export const GROUP_DEFAULTS: DefaultsByType = {
  [GROUP]: ({ warmPool }: Unwrap<GroupArgs>, { partition, accountId }) => [
    ...defaultsOf({
      "availabilityZoneDistribution.capacityDistributionStrategy": "balanced-best-effort",
      "capacityReservationSpecification.capacityReservationPreference": "default",
      "instanceLifecyclePolicy.retentionTriggers.terminateHookAbandon": "terminate",
      serviceLinkedRoleArn: `arn:${partition}:iam::${accountId}:${LINKED_ROLE}`,
    }),
    ...(warmPool ? OF_WARM_POOL : []),
    {
      path: "vpcZoneIdentifiers",
      onlyWhenDropped: true,
      lasts: "the provider cannot take a group's subnets away, so list subnets in place of availabilityZones",
    },
  ],
};
