import { describe, expect, test } from "vitest";
import { groupResources } from "../../../shared/kinds/auto-scaling-group/resources.ts";
import { networkOf } from "../../../shared/kinds/ecs-service/surroundings.ts";
import { declare } from "./fakes.ts";

const subnet = (number: number) => ({ SubnetId: `subnet-${number}`, AvailabilityZoneId: `use1-az${number}` });
const scopeWith = (zones: number[], inputs?: object) => ({
  replies: { DescribeSubnets: { Subnets: zones.map(subnet) } },
  priors: inputs && { "": { id: "it-generated", inputs } },
});

async function ofGroup(zones: number[], held?: string[]) {
  const launchTemplate = { imageId: "ami-1", instanceType: "t3.micro" };
  const group = { kind: "AutoScalingGroup", minSize: 1, maxSize: 1, launchTemplate };
  const { args } = await declare(groupResources, group, scopeWith(zones, held && { vpcZoneIdentifiers: held }));
  return (await args()).vpcZoneIdentifiers;
}

async function ofService(zones: number[], subnets?: string[]) {
  const service = { kind: "EcsService", securityGroups: ["sg-1"], taskDefinition: "web:1" };
  const network = (spec, scope) => networkOf(spec, { type: "FARGATE" }, scope);
  const { built } = await declare(network, service, scopeWith(zones, subnets && { networkConfiguration: { subnets } }));
  return built.subnets;
}

describe.each([
  ["a group", ofGroup],
  ["a service", ofService],
])("in the default VPC, %s", (_, subnetsOf) => {
  test("stays out of use1-az3", async () => {
    expect(await subnetsOf([1, 3, 4])).toEqual(["subnet-1", "subnet-4"]);
    expect(await subnetsOf([1, 3, 4], ["subnet-1", "subnet-4"])).toEqual(["subnet-1", "subnet-4"]);
  });

  test("that is there already keeps it, as does one with no other zone", async () => {
    expect(await subnetsOf([1, 3], ["subnet-1", "subnet-3"])).toEqual(["subnet-1", "subnet-3"]);
    expect(await subnetsOf([3])).toEqual(["subnet-3"]);
  });
});
