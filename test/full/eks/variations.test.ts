// The tools' Pulumi CLI cannot hand a plugin a resource that was only read, such as an existing role. So these run only
// on a cloud that has the shipped CLI among its plugins, as that of `npm run test:engine` has.
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  CreateSecurityGroupCommand,
  DescribeLaunchTemplateVersionsCommand,
  DescribeSecurityGroupsCommand,
  EC2Client,
} from "@aws-sdk/client-ec2";
import { CreateRoleCommand, GetRoleCommand, IAMClient } from "@aws-sdk/client-iam";
import { beforeAll, describe, test } from "vitest";
import { unlessMissing } from "../../../shared/aws/errors.ts";
import { defaultVpc } from "../../../shared/kinds/common/default-vpc.ts";
import { describeCluster, describeNodegroup, describeProfile } from "../../../shared/kinds/eks-cluster/describe.ts";
import { aws, calls, cloud } from "../../support/cloud.ts";
import { inject } from "../../support/faults.ts";
import { newStack } from "../../support/stack.ts";
import { clustersOf, instancesOf, planOf } from "./steps.ts";

const [ec2, iam] = [aws.client(EC2Client), aws.client(IAMClient)];
/** The one role that the local install lets a spec name. */
const serviceRole = "arn:aws:iam::123456789012:role/existing";

async function newSecurityGroup(GroupName) {
  const request = { GroupName, Description: "Not Landfall's", VpcId: (await defaultVpc(aws)).vpcId };
  return (await ec2.send(new CreateSecurityGroupCommand(request))).GroupId;
}

async function securityGroupsOf(group) {
  const [{ LaunchTemplate }] = await instancesOf(group);
  const request = { LaunchTemplateId: LaunchTemplate.LaunchTemplateId, Versions: [LaunchTemplate.Version] };
  const { LaunchTemplateVersions } = await ec2.send(new DescribeLaunchTemplateVersionsCommand(request));
  return LaunchTemplateVersions[0].LaunchTemplateData.NetworkInterfaces[0].Groups;
}

describe.runIf(cloud.plugins && existsSync(join(cloud.plugins, "pulumi"))).concurrent("on the shipped CLI", () => {
  beforeAll(async () => {
    const Statement = [{ Effect: "Allow", Principal: { Service: "eks.amazonaws.com" }, Action: "sts:AssumeRole" }];
    const AssumeRolePolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement });
    const created = iam.send(new CreateRoleCommand({ RoleName: "existing", AssumeRolePolicyDocument }));
    await unlessMissing(created, "EntityAlreadyExistsException");
  });

  test("every kind of node group, with an existing role and security groups, survives a kill and upgrades as planned", async ({
    expect,
  }) => {
    const stack = await newStack("eks-groups");
    const GroupIds = await Promise.all(["plane", "nodes", "extra"].map((part) => newSecurityGroup(stack.name + part)));
    const [plane, nodes, extra] = GroupIds;
    const one = { minSize: 1, desiredCapacity: 1, maxSize: 2 };
    const cluster = {
      kind: "EksCluster",
      version: "1.33",
      serviceRole,
      clusterSecurityGroup: plane,
      authenticationMode: "API_AND_CONFIG_MAP",
      nodeGroupOptions: { ...one, extraNodeSecurityGroups: [extra] },
      nodeGroups: {
        own: { ...one, operatingSystem: "Bottlerocket", nodeSecurityGroupId: nodes, clusterIngressRuleId: "sgr-1" },
      },
      managedNodeGroups: { spot: { capacityType: "SPOT" }, tuned: { kubeletExtraArgs: "--max-pods=50" } },
    };
    const outputs = {
      name: "${cluster.name}",
      first: "${cluster.defaultNodeGroupAsgName}",
      own: "${cluster.nodeGroups.own.name}",
      spot: "${cluster.managedNodeGroups.spot.name}",
    };
    const spec = { version: 1, resources: { cluster }, outputs };

    await using killed = await inject({
      on: "call",
      stack: stack.name,
      action: "CreateCluster",
      effect: { kill: "sandbox" },
    });
    const created = await stack.deploy(spec);
    expect(created.status, created.reason).toBe("SUCCEEDED");
    await killed.struck();
    expect(calls({ stack: stack.name, action: "CreateCluster" })).toHaveLength(1);
    const { name, first, own, spot } = created.outputs;
    expect(await describeCluster(name, aws)).toMatchObject({
      roleArn: serviceRole,
      resourcesVpcConfig: { securityGroupIds: [plane] },
    });
    expect(await securityGroupsOf(first)).toContain(extra);
    expect(await securityGroupsOf(own)).toEqual([nodes]);

    cluster.version = "1.34";
    const { changes, steps } = await planOf(stack, spec);
    expect(changes, JSON.stringify(steps)).toMatchObject({ create: 0, replace: 0, delete: 0 });
    const upgraded = await stack.deploy(spec);
    expect(upgraded, upgraded.reason).toMatchObject({
      status: "SUCCEEDED",
      changes: { create: 0, replace: 0, delete: 0 },
    });
    expect(await describeNodegroup(name, spot, aws)).toMatchObject({ version: "1.34", capacityType: "SPOT" });
    expect((await instancesOf(own)).map(({ LaunchTemplate }) => LaunchTemplate.Version)).toEqual(["2"]);

    expect(await stack.deploy({ version: 1, state: "absent" })).toMatchObject({ status: "DESTROYED" });
    expect(await clustersOf(stack)).toEqual([]);
    expect((await ec2.send(new DescribeSecurityGroupsCommand({ GroupIds }))).SecurityGroups).toHaveLength(3);
    expect((await iam.send(new GetRoleCommand({ RoleName: "existing" }))).Role.Arn).toBe(serviceRole);
  });

  test("a cluster with Auto Mode and Fargate deploys, plans no change and is destroyed", async ({ expect }) => {
    const stack = await newStack("eks-auto");
    const resources = {
      network: { kind: "Network", natGateways: "None" },
      cluster: {
        kind: "EksCluster",
        privateSubnetIds: "${network.privateSubnetIds}",
        serviceRole,
        autoMode: { enabled: true },
        fargate: true,
      },
    };
    const spec = { version: 1, resources, outputs: { profile: "${cluster.fargateProfileId}" } };
    const { status, reason, outputs } = await stack.deploy(spec);
    expect(status, reason).toBe("SUCCEEDED");
    const [name, profile] = outputs.profile.split(":");
    expect((await describeCluster(name, aws)).computeConfig).toMatchObject({
      enabled: true,
      nodeRoleArn: expect.stringContaining(stack.name),
    });
    expect((await describeProfile(name, profile, aws)).status).toBe("ACTIVE");

    expect(await planOf(stack, spec)).toMatchObject({ status: "PLANNED", steps: [] });
    expect(await stack.deploy({ version: 1, state: "absent" })).toMatchObject({ status: "DESTROYED" });
    expect(await clustersOf(stack)).toEqual([]);
  });
});
