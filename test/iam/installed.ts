import { DescribeEventBusCommand, EventBridgeClient } from "@aws-sdk/client-eventbridge";
import {
  GetPolicyCommand,
  GetPolicyVersionCommand,
  GetRoleCommand,
  GetRolePolicyCommand,
  IAMClient,
  ListAttachedRolePoliciesCommand,
  ListRolePoliciesCommand,
} from "@aws-sdk/client-iam";
import { GetBucketPolicyCommand, S3Client } from "@aws-sdk/client-s3";
import { memoize } from "es-toolkit";
import type { Aws } from "../../shared/aws/clients.ts";
import { decide, decideWith, type Principal, type Request } from "./simulate.ts";

const parse = (document = "") => JSON.parse(document.startsWith("%") ? decodeURIComponent(document) : document);
const accountOf = (arn: string) => arn.split(":")[4];
const nameOf = (arn: string) => arn.split("/").at(-1);

/** The policy that a new key has. It leaves every decision to IAM. */
const defaultKeyPolicy = (account: string) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { AWS: `arn:aws:iam::${account}:root` }, Action: "kms:*", Resource: "*" }],
});

/** Decides requests with the policies that a cloud holds. */
export function installedPolicies(clientsFor: (account: string) => Aws) {
  const iam = (arn: string) => clientsFor(accountOf(arn)).client(IAMClient);

  const managed = memoize(async (PolicyArn: string) => {
    const { Policy } = await iam(PolicyArn).send(new GetPolicyCommand({ PolicyArn }));
    const version = new GetPolicyVersionCommand({ PolicyArn, VersionId: Policy.DefaultVersionId });
    return parse((await iam(PolicyArn).send(version)).PolicyVersion.Document);
  });

  const role = memoize(async (arn: string): Promise<Principal & { trust: object }> => {
    const RoleName = nameOf(arn);
    const { Role } = await iam(arn).send(new GetRoleCommand({ RoleName }));
    const { PolicyNames } = await iam(arn).send(new ListRolePoliciesCommand({ RoleName }));
    const { AttachedPolicies } = await iam(arn).send(new ListAttachedRolePoliciesCommand({ RoleName }));
    const inline = PolicyNames.map(async (PolicyName) =>
      parse((await iam(arn).send(new GetRolePolicyCommand({ RoleName, PolicyName }))).PolicyDocument),
    );
    const boundaryArn = Role.PermissionsBoundary?.PermissionsBoundaryArn;
    return {
      arn,
      policies: await Promise.all([...inline, ...AttachedPolicies.map(({ PolicyArn }) => managed(PolicyArn))]),
      boundary: boundaryArn && (await managed(boundaryArn)),
      trust: parse(Role.AssumeRolePolicyDocument),
    };
  });

  const bucketPolicy = memoize(async (Bucket: string) => {
    const s3 = clientsFor(/\d{12}/.exec(Bucket)[0]).client(S3Client);
    return parse((await s3.send(new GetBucketPolicyCommand({ Bucket }))).Policy);
  });

  const busPolicy = memoize(async (arn: string) => {
    const events = clientsFor(accountOf(arn)).client(EventBridgeClient);
    const { Policy } = await events.send(new DescribeEventBusCommand({ Name: nameOf(arn) }));
    return Policy && parse(Policy);
  });

  const resourcePolicy = async ({ action, resource }: Request) => {
    if (action === "sts:AssumeRole") return (await role(resource)).trust;
    if (action === "events:PutEvents") return busPolicy(resource);
    if (action.startsWith("kms:")) return defaultKeyPolicy(accountOf(resource));
    const [, bucket] = /^arn:aws:s3:::(landfall-(?:specs|state|code)[^/]*)/.exec(resource) ?? [];
    return bucket && bucketPolicy(bucket);
  };

  return {
    role,
    async decide(principal: Principal, request: Request) {
      const policy = await resourcePolicy(request);
      return policy ? decideWith(policy, principal, request) : decide(principal, request);
    },
  };
}
