import { allow, type Statement } from "../../functions/common/access.ts";
import type { TargetLayout } from "../layout.ts";
import { guard } from "./guard.ts";

const named = (actions: Record<string, string>): string[] =>
  Object.entries(actions).flatMap(([service, names]) => names.split(" ").map((name) => `${service}:${name}`));

/** What ECS, EKS and their agents do with the roles that the kinds make. */
const PLATFORM = named({
  autoscaling: "Describe* UpdateAutoScalingGroup",
  ec2:
    "Describe* Get*ForVpc *PrivateIpAddresses *Ipv6Addresses *NetworkInterface ModifyNetworkInterfaceAttribute " +
    "CreateTags CreateSecurityGroup DeleteSecurityGroup *SecurityGroupIngress",
  ec2messages: "*",
  ecr: "GetAuthorizationToken BatchCheckLayerAvailability BatchGet* BatchImportUpstreamImage GetDownloadUrlForLayer Describe* List*",
  "ecr-public": "GetAuthorizationToken BatchCheckLayerAvailability Describe*",
  ecs:
    "RegisterContainerInstance DeregisterContainerInstance DiscoverPollEndpoint Poll StartTelemetrySession Submit* " +
    "UpdateContainerInstancesState TagResource *TaskProtection Describe* List*",
  eks: "DescribeCluster",
  "eks-auth": "AssumeRoleForPodIdentity",
  elasticloadbalancing: "*",
  logs: "CreateLogGroup CreateLogStream PutLogEvents Describe*",
  ssm:
    "GetParameter* UpdateInstanceInformation DescribeAssociation List*Associations Update*AssociationStatus " +
    "DescribeDocument GetDocument GetManifest GetDeployablePatchSnapshotForInstance PutComplianceItems " +
    "PutConfigurePackageResult PutInventory",
  ssmmessages: "*",
  sts: "GetServiceBearerToken",
});

/** What an application commonly does with its data. None of it runs code as another identity or changes a policy. */
const APPLICATION = named({
  cloudwatch: "PutMetricData",
  dynamodb: "*Item Query Scan DescribeTable GetRecords GetShardIterator DescribeStream",
  elasticfilesystem: "Client*",
  events: "PutEvents",
  firehose: "PutRecord*",
  kinesis: "PutRecord* GetRecords GetShardIterator DescribeStream* ListShards",
  kms: "Decrypt Encrypt GenerateDataKey* DescribeKey",
  "rds-db": "connect",
  s3: "GetObject* PutObject PutObjectTagging DeleteObject AbortMultipartUpload ListBucket* ListMultipartUploadParts GetBucketLocation",
  secretsmanager: "GetSecretValue DescribeSecret",
  ses: "SendEmail SendRawEmail",
  sns: "Publish",
  sqs: "SendMessage ReceiveMessage DeleteMessage ChangeMessageVisibility GetQueue*",
  xray: "Put* GetSampling*",
});

/**
 * The most that a role made by a spec can do, whatever the spec grants it. A boundary grants nothing itself.
 * It lists what is allowed, because a list of what is forbidden would miss the next service that can run code.
 */
export function boundaryStatements(partition: string, { workloadActions }: TargetLayout): Statement[] {
  return [
    allow([...PLATFORM, ...APPLICATION, ...workloadActions], ["*"]),
    // EKS does this for a cluster's first load balancer.
    allow(["iam:CreateServiceLinkedRole"], ["*"], {
      StringEquals: { "iam:AWSServiceName": "elasticloadbalancing.amazonaws.com" },
    }),
    ...guard(partition),
  ];
}
