import { readFile } from "node:fs/promises";
import { AutoScalingClient, CreateLaunchConfigurationCommand } from "@aws-sdk/client-auto-scaling";
import { CloudWatchClient, PutMetricAlarmCommand } from "@aws-sdk/client-cloudwatch";
import {
  CreateLaunchTemplateCommand,
  CreateManagedPrefixListCommand,
  DescribeImagesCommand,
  EC2Client,
} from "@aws-sdk/client-ec2";
import { CreateLoadBalancerCommand, ElasticLoadBalancingClient } from "@aws-sdk/client-elastic-load-balancing";
import { CreateInstanceProfileCommand, IAMClient, UploadServerCertificateCommand } from "@aws-sdk/client-iam";
import { parse } from "yaml";
import type { Aws } from "../../../shared/aws/clients.ts";
import { defaultVpc } from "../../../shared/kinds/common/default-vpc.ts";
import { existingRole } from "../../support/existing.ts";

export async function imageIds(aws: Aws): Promise<string[]> {
  const { Images } = await aws.client(EC2Client).send(new DescribeImagesCommand({}));
  return Images.map((image) => image.ImageId);
}

/** Makes the things that the spec names but does not own, each called `id`, and returns the words for them. */
export async function makeExisting(aws: Aws, id: string) {
  const [ec2, iam] = [aws.client(EC2Client), aws.client(IAMClient)];
  const [ImageId] = await imageIds(aws);
  const machine = { ImageId, InstanceType: "t3.micro" };
  const metric = { Namespace: "Test", MetricName: id, Statistic: "Sum", Period: 60, EvaluationPeriods: 1 };
  const Listeners = [{ Protocol: "HTTP", LoadBalancerPort: 80, InstancePort: 80 }];
  const [{ subnetIds }, { PrefixList }, { ServerCertificateMetadata }] = await Promise.all([
    defaultVpc(aws),
    ec2.send(new CreateManagedPrefixListCommand({ PrefixListName: id, AddressFamily: "IPv4", MaxEntries: 1 })),
    iam.send(
      new UploadServerCertificateCommand({ ServerCertificateName: id, CertificateBody: "none", PrivateKey: "none" }),
    ),
    existingRole(),
    iam.send(new CreateInstanceProfileCommand({ InstanceProfileName: id })),
    ec2.send(new CreateLaunchTemplateCommand({ LaunchTemplateName: id, LaunchTemplateData: machine })),
    aws
      .client(AutoScalingClient)
      .send(new CreateLaunchConfigurationCommand({ LaunchConfigurationName: id, ...machine })),
    aws
      .client(ElasticLoadBalancingClient)
      .send(new CreateLoadBalancerCommand({ LoadBalancerName: id, Listeners, AvailabilityZones: ["us-east-1a"] })),
    aws.client(CloudWatchClient).send(
      new PutMetricAlarmCommand({
        AlarmName: id,
        ...metric,
        Threshold: 1,
        ComparisonOperator: "GreaterThanThreshold",
      }),
    ),
  ]);
  return {
    ID: id,
    IMAGE: ImageId,
    SUBNET: subnetIds[0],
    PREFIX_LIST: PrefixList.PrefixListId,
    CERTIFICATE: ServerCertificateMetadata.Arn,
  };
}

/** A file of this folder with its words filled in. Every value stays text, as it was typed. */
export async function filledIn(file: string, words: Record<string, unknown>) {
  const text = await readFile(new URL(file, import.meta.url), "utf8");
  return parse(
    text.replace(/@([A-Z_]+)@/g, (_, word) => String(words[word])),
    { schema: "failsafe" },
  );
}
