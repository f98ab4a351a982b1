import type { LaunchTemplateArgs } from "@pulumi/aws/ec2/launchTemplate.js";
import type { autoscaling, ec2 } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import { objectFor } from "../common/args.ts";

const USER_DATA_BYTES = 16_384;
const text = z.string().min(1);
const toggle = z.enum(["enabled", "disabled"]);

const ebs = objectFor<ec2.LaunchTemplateBlockDeviceMappingEbs, never, "encrypted" | "deleteOnTermination">()({
  volumeSize: z.int().min(1).optional().describe("Its size in GiB."),
  volumeType: z
    .enum(["gp3", "gp2", "io1", "io2", "st1", "sc1", "standard"])
    .optional()
    .describe("The kind of storage."),
  iops: z.int().min(100).optional().describe("Operations a second, for gp3, io1 and io2."),
  throughput: z.int().min(125).optional().describe("MiB a second, for gp3."),
  encrypted: z.boolean().optional().describe("Whether it is encrypted."),
  kmsKeyId: z.string().startsWith("arn:").optional().describe("The ARN of the key that encrypts it."),
  snapshotId: text.optional().describe("The snapshot that it starts from."),
  volumeInitializationRate: z
    .int()
    .min(100)
    .max(300)
    .optional()
    .describe("MiB a second at which that snapshot is loaded."),
  deleteOnTermination: z.boolean().optional().describe("Whether it goes when the instance goes."),
});

const metadataOptions = objectFor<ec2.LaunchTemplateMetadataOptions>()({
  httpEndpoint: toggle.default("enabled").describe("Whether the metadata service answers."),
  httpTokens: z.enum(["required", "optional"]).default("required").describe("`required` allows IMDSv2 only."),
  httpPutResponseHopLimit: z
    .int()
    .min(1)
    .max(64)
    .optional()
    .describe("How far a token may travel. Bridged containers need 2."),
  httpProtocolIpv6: toggle.optional().describe("Whether it also answers over IPv6."),
  instanceMetadataTags: toggle.optional().describe("Whether it shows the instance's tags."),
});

type Offered =
  | "imageId"
  | "instanceType"
  | "userData"
  | "iamInstanceProfile"
  | "vpcSecurityGroupIds"
  | "keyName"
  | "blockDeviceMappings"
  | "metadataOptions"
  | "monitoring"
  | "creditSpecification";

/** The fields of a template that the spec defines. A spec that needs others names an existing template. */
const inlineTemplate = objectFor<
  Pick<LaunchTemplateArgs, Offered>,
  never,
  "iamInstanceProfile" | "blockDeviceMappings"
>()({
  imageId: z
    .string()
    .regex(
      /^(ami-\w+|(resolve:ssm:|\/|arn:[\w-]+:ssm:)\S+)$/,
      "must be an image id (ami-…) or a Parameter Store path (/…)",
    )
    .optional()
    .describe(
      "An image id, or the Parameter Store path that holds one. An ECS cluster's capacity gets ECS-optimised Amazon Linux 2023 if it is left out.",
    ),
  instanceType: text.optional().describe("The instance type. Overrides can give it instead."),
  userData: z
    .string()
    .refine((script) => Buffer.byteLength(script) <= USER_DATA_BYTES, `must be at most ${USER_DATA_BYTES} bytes`)
    .optional()
    .describe(
      "What an instance runs when it first starts, as plain text. An ECS cluster's capacity joins the cluster if it is left out.",
    ),
  iamInstanceProfile: z
    .union([
      text,
      objectFor<ec2.LaunchTemplateIamInstanceProfile>()({
        name: text.optional().describe("The profile's name."),
        arn: z.string().startsWith("arn:").optional().describe("The profile's ARN."),
      }),
    ])
    .optional()
    .describe(
      "An existing instance profile, by name or ARN. An ECS cluster's capacity gets one for the ECS agent if it is left out.",
    ),
  vpcSecurityGroupIds: z
    .array(text)
    .min(1)
    .optional()
    .describe("The instances' security groups. Left out, they get one that admits no inbound traffic."),
  keyName: text.optional().describe("The key pair for SSH."),
  blockDeviceMappings: z
    .array(
      objectFor<ec2.LaunchTemplateBlockDeviceMapping, never, "ebs">()({
        deviceName: text.describe("The device, such as `/dev/xvda`."),
        ebs: ebs.optional().describe("An EBS volume to attach there."),
        virtualName: text.optional().describe("An instance store volume to attach there, such as `ephemeral0`."),
        noDevice: z.string().optional().describe("Set it to leave out a device that the image has."),
      }),
    )
    .optional()
    .describe("Volumes to add to the image's, or changes to those."),
  metadataOptions: metadataOptions
    .optional()
    .describe("The instance metadata service. It requires IMDSv2 unless this says otherwise."),
  monitoring: objectFor<ec2.LaunchTemplateMonitoring>()({
    enabled: z.boolean().describe("Report every minute, not every five."),
  })
    .optional()
    .describe("Detailed CloudWatch monitoring."),
  creditSpecification: objectFor<ec2.LaunchTemplateCreditSpecification>()({
    cpuCredits: z.enum(["standard", "unlimited"]).describe("Whether an instance may burst beyond its credits."),
  })
    .optional()
    .describe("CPU credits of burstable types."),
});

export type InlineTemplate = z.infer<typeof inlineTemplate>;
type Inline = keyof InlineTemplate;

const existingId = z.string().startsWith("lt-").optional().describe("The id of an existing template.");
const existingName = text.optional().describe("The name of an existing template.");
const version = z
  .string()
  .regex(/^([1-9]\d*|\$Latest|\$Default)$/, "must be a version number, $Latest or $Default")
  .optional()
  .describe(
    "The existing template's version; `$Default` if left out. `$Latest` and `$Default` are resolved to a number at each deployment, and a new number replaces the instances.",
  );

export const launchTemplate = objectFor<autoscaling.GroupLaunchTemplate, never, Inline>()({
  id: existingId,
  name: existingName,
  version,
  ...inlineTemplate.shape,
});

export const templateSpecification = objectFor<
  autoscaling.GroupMixedInstancesPolicyLaunchTemplateLaunchTemplateSpecification &
    autoscaling.GroupMixedInstancesPolicyLaunchTemplateOverrideLaunchTemplateSpecification,
  never,
  Inline
>()({ launchTemplateId: existingId, launchTemplateName: existingName, version, ...inlineTemplate.shape });
