import { expect, test } from "vitest";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { awsError, fakeAws } from "./fakes.ts";

const tags = { "landfall:install": "main", "landfall:stack": "web", "landfall:resource": "net.nat-0" };
const find = (token: string, inputs, replies, known = []) =>
  TYPES[`aws:${token}`].find(inputs, fakeAws(replies), new Set(known));

test("of the resources with a part's tags, the one being replaced and the dead are passed over", async () => {
  const NatGateways = ["available", "failed", "deleted", "pending"].map((State) => ({ NatGatewayId: State, State }));
  expect(
    await find("ec2/natGateway:NatGateway", { tags }, { DescribeNatGateways: { NatGateways } }, ["available"]),
  ).toMatchObject({ id: "pending", busy: true });
});

test("a group that is being deleted says so", async () => {
  const replies = { DescribeAutoScalingGroups: { AutoScalingGroups: [{ Status: "Delete in progress" }] } };
  expect(await find("autoscaling/group:Group", { name: "web" }, replies)).toMatchObject({ id: "web", deleting: true });
});

test("a load balancer is busy while it is provisioned, and comes with its tags", async () => {
  const replies = {
    DescribeLoadBalancers: { LoadBalancers: [{ LoadBalancerArn: "arn:lb", State: { Code: "provisioning" } }] },
    DescribeTags: { TagDescriptions: [{ Tags: [{ Key: "team", Value: "other" }] }] },
  };
  expect(await find("lb/loadBalancer:LoadBalancer", { name: "web" }, replies)).toEqual({
    id: "arn:lb",
    busy: true,
    tags: { team: "other" },
  });
});

test("a failed look-up is never taken for an absent resource", async () => {
  const replies = { GetInstanceProfile: () => Promise.reject(awsError("Throttling")) };
  await expect(find("iam/instanceProfile:InstanceProfile", { name: "web" }, replies)).rejects.toThrow("Throttling");
});

const https = { IpProtocol: "tcp", FromPort: 443, ToPort: 443, CidrIpv4: "10.0.0.0/8" };
const SecurityGroupRules = [
  { SecurityGroupRuleId: "out", IsEgress: true, ...https },
  { SecurityGroupRuleId: "in", IsEgress: false, ...https },
  {
    SecurityGroupRuleId: "self",
    IsEgress: false,
    IpProtocol: "-1",
    FromPort: -1,
    ToPort: -1,
    ReferencedGroupInfo: { GroupId: "sg-1" },
  },
];
const [INGRESS, CLASSIC] = [
  "vpc/securityGroupIngressRule:SecurityGroupIngressRule",
  "ec2/securityGroupRule:SecurityGroupRule",
];
const ports = { fromPort: 443, toPort: 443 };

test.each([
  [INGRESS, { ipProtocol: "tcp", ...ports, cidrIpv4: "10.0.0.0/8" }, "in"],
  [INGRESS, { ipProtocol: "udp", ...ports, cidrIpv4: "10.0.0.0/8" }, undefined],
  [INGRESS, { ipProtocol: "tcp", ...ports, toPort: 444, cidrIpv4: "10.0.0.0/8" }, undefined],
  [INGRESS, { ipProtocol: "tcp", ...ports, cidrIpv4: "10.0.0.0/16" }, undefined],
  [INGRESS, { ipProtocol: "-1", referencedSecurityGroupId: "111111111111/sg-1" }, "self"],
  [
    CLASSIC,
    { type: "egress", protocol: "6", ...ports, cidrBlocks: ["10.0.0.0/8"] },
    "sg-1_egress_tcp_443_443_10.0.0.0/8",
  ],
  [CLASSIC, { type: "ingress", protocol: "-1", fromPort: 0, toPort: 0, self: true }, "sg-1_ingress_all_0_0_self"],
])("a rule is found by its content: %s %j", async (token, inputs, id) => {
  const found = await find(
    token,
    { securityGroupId: "sg-1", ...inputs },
    { DescribeSecurityGroupRules: { SecurityGroupRules } },
  );
  expect(found?.id).toBe(id);
});
