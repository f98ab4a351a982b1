// The corrections to moto's EC2, load balancers and public parameters.
import { EC2 } from "@aws-sdk/client-ec2";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import { SSM } from "@aws-sdk/client-ssm";
import { expect, test } from "vitest";
import { aws } from "../../support/cloud.ts";
import { unique } from "../../support/stack.ts";

const ec2 = aws.client(EC2);
const elb = aws.client(ElasticLoadBalancingV2);
const tagged = (ResourceType, Value) => [{ ResourceType, Tags: [{ Key: "Name", Value }] }];

async function network() {
  const { VpcId } = (await ec2.createVpc({ CidrBlock: "10.0.0.0/16" })).Vpc;
  const { SubnetId } = (await ec2.createSubnet({ VpcId, CidrBlock: "10.0.0.0/24" })).Subnet;
  return { VpcId, SubnetId };
}

test("the public parameter of the ECS image names an image that exists", async () => {
  const Name = "/aws/service/ecs/optimized-ami/amazon-linux-2023/arm64/recommended/image_id";
  const { Value } = (await aws.client(SSM).getParameter({ Name })).Parameter;
  expect((await ec2.describeImages({ ImageIds: [Value] })).Images).toMatchObject([{ Architecture: "arm64" }]);
});

test("a launch template's tags can change, and are not among those that it launches with", async () => {
  const request = {
    LaunchTemplateData: { InstanceType: "t3.micro" },
    TagSpecifications: tagged("launch-template", "old"),
  };
  const { LaunchTemplateId } = (await ec2.createLaunchTemplate({ LaunchTemplateName: unique("template"), ...request }))
    .LaunchTemplate;
  const Tags = [{ Key: "Name", Value: "new" }];
  await ec2.createTags({ Resources: [LaunchTemplateId], Tags });

  expect((await ec2.describeLaunchTemplates({ LaunchTemplateIds: [LaunchTemplateId] })).LaunchTemplates).toMatchObject([
    { Tags },
  ]);
  const [version] = (await ec2.describeLaunchTemplateVersions({ LaunchTemplateId })).LaunchTemplateVersions;
  expect(version.LaunchTemplateData.TagSpecifications).toEqual([]);
});

test("a rule that admits a group keeps its description, and can change it", async () => {
  const { GroupId } = await ec2.createSecurityGroup({ GroupName: unique("group"), Description: "test" });
  const IpPermissions = [{ IpProtocol: "-1", UserIdGroupPairs: [{ GroupId, Description: "old" }] }];
  const [{ SecurityGroupRuleId, Description }] = (await ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions }))
    .SecurityGroupRules;
  const SecurityGroupRule = { IpProtocol: "-1", ReferencedGroupId: GroupId, Description: "new" };
  await ec2.modifySecurityGroupRules({ GroupId, SecurityGroupRules: [{ SecurityGroupRuleId, SecurityGroupRule }] });

  expect(Description).toBe("old");
  const { SecurityGroupRules } = await ec2.describeSecurityGroupRules({ SecurityGroupRuleIds: [SecurityGroupRuleId] });
  expect(SecurityGroupRules).toMatchObject([{ Description: "new", ReferencedGroupInfo: { GroupId } }]);
});

test("a NAT gateway is found by its tag, and lets go of its address", async () => {
  const [{ SubnetId }, name] = [await network(), unique("nat")];
  const { AllocationId } = await ec2.allocateAddress({ Domain: "vpc" });
  const { NatGatewayId } = (
    await ec2.createNatGateway({ SubnetId, AllocationId, TagSpecifications: tagged("natgateway", name) })
  ).NatGateway;
  const named = async (value) =>
    (await ec2.describeNatGateways({ Filter: [{ Name: "tag:Name", Values: [value] }] })).NatGateways;
  expect([await named(name), await named(`${name}-not`)]).toMatchObject([[{ NatGatewayId }], []]);

  await ec2.deleteNatGateway({ NatGatewayId });
  const [address] = (await ec2.describeAddresses({ AllocationIds: [AllocationId] })).Addresses;
  expect(address.AssociationId).toBeFalsy();
});

test("a load balancer is one per name, has one listener per port, and can be protected", async () => {
  const { VpcId, SubnetId } = await network();
  const request = { Name: unique("balancer"), Type: "network", Subnets: [SubnetId] };
  const [{ LoadBalancerArn }] = (await elb.createLoadBalancer(request)).LoadBalancers;
  expect(LoadBalancerArn).toContain(":loadbalancer/net/");
  expect((await elb.createLoadBalancer(request)).LoadBalancers).toMatchObject([{ LoadBalancerArn }]);
  await expect(elb.createLoadBalancer({ ...request, Scheme: "internal" })).rejects.toMatchObject({
    name: "DuplicateLoadBalancerNameException",
  });

  const [{ TargetGroupArn }] = (
    await elb.createTargetGroup({ Name: unique("targets"), VpcId, Port: 80, Protocol: "TCP" })
  ).TargetGroups;
  const balancers = async () =>
    (await elb.describeTargetGroups({ TargetGroupArns: [TargetGroupArn] })).TargetGroups[0].LoadBalancerArns;
  const listener = {
    LoadBalancerArn,
    Port: 80,
    Protocol: "TCP",
    DefaultActions: [{ Type: "forward", TargetGroupArn }],
  };
  const [{ ListenerArn }] = (await elb.createListener(listener)).Listeners;
  await expect(elb.createListener(listener)).rejects.toMatchObject({ name: "DuplicateListenerException" });
  expect(await balancers()).toEqual([LoadBalancerArn]);
  await elb.deleteListener({ ListenerArn });
  expect(await balancers()).toEqual([]);

  await elb.modifyLoadBalancerAttributes({
    LoadBalancerArn,
    Attributes: [{ Key: "deletion_protection.enabled", Value: "true" }],
  });
  await expect(elb.deleteLoadBalancer({ LoadBalancerArn })).rejects.toThrow("deletion protection");
});

test("a load balancer gives back its addresses and its reserved capacity", async () => {
  const { SubnetId } = await network();
  const SubnetMappings = [{ SubnetId, PrivateIPv4Address: "10.0.0.9" }];
  const [{ LoadBalancerArn }] = (
    await elb.createLoadBalancer({ Name: unique("fixed"), Type: "network", SubnetMappings })
  ).LoadBalancers;
  const MinimumLoadBalancerCapacity = { CapacityUnits: 2750 };
  await elb.modifyCapacityReservation({ LoadBalancerArn, MinimumLoadBalancerCapacity });

  const [balancer] = (await elb.describeLoadBalancers({ LoadBalancerArns: [LoadBalancerArn] })).LoadBalancers;
  expect(balancer.AvailabilityZones).toMatchObject([{ LoadBalancerAddresses: [{ PrivateIPv4Address: "10.0.0.9" }] }]);
  expect(await elb.describeCapacityReservation({ LoadBalancerArn })).toMatchObject({ MinimumLoadBalancerCapacity });
});
