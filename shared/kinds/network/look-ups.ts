import {
  DescribeAddressesCommand,
  DescribeInternetGatewaysCommand,
  DescribeNatGatewaysCommand,
  DescribeRouteTablesCommand,
  DescribeSubnetsCommand,
  DescribeVpcsCommand,
  EC2Client,
  type Filter,
  type RouteTable,
  type Tag,
} from "@aws-sdk/client-ec2";
import type { Aws } from "../../aws/clients.ts";
import { OWNERSHIP_TAGS } from "../../spec/tags.ts";
import { tagMap } from "../common/tags.ts";
import type { Found, Inputs, ResourceType, ResourceTypes } from "../resource-type.ts";

export const SUBNET = "aws:ec2/subnet:Subnet";

interface Candidate {
  id?: string;
  Tags?: Tag[];
  State?: string;
}

/** A type without a name. EC2 tags a resource in the call that creates it, so its tags always find it. */
function foundByTags(list: (ec2: EC2Client, filters: Filter[]) => Promise<Candidate[] | undefined>): ResourceType {
  return {
    tags: "map",
    async find(inputs: Inputs, aws: Aws, known: ReadonlySet<string>): Promise<Found | undefined> {
      const wanted = inputs.tags as Record<string, string>;
      const filters = OWNERSHIP_TAGS.map((key) => ({ Name: `tag:${key}`, Values: [wanted[key] ?? ""] }));
      return ((await list(aws.client(EC2Client), filters)) ?? [])
        .filter(({ State }) => State !== "deleted" && State !== "failed")
        .map(({ id = "", Tags, State }) => ({
          id,
          tags: tagMap(Tags),
          busy: State === "pending",
          deleting: State === "deleting",
        }))
        .find(({ id }) => !known.has(id));
    },
  };
}

async function describeTable({ routeTableId }: Inputs, aws: Aws): Promise<RouteTable | undefined> {
  const Filters = [{ Name: "route-table-id", Values: [String(routeTableId)] }];
  return (await aws.client(EC2Client).send(new DescribeRouteTablesCommand({ Filters }))).RouteTables?.[0];
}

async function findRoute(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const { routeTableId, destinationCidrBlock } = inputs;
  const routes = (await describeTable(inputs, aws))?.Routes ?? [];
  return routes.some((route) => route.DestinationCidrBlock === destinationCidrBlock)
    ? { id: `${routeTableId}_${destinationCidrBlock}` }
    : undefined;
}

async function findAssociation(inputs: Inputs, aws: Aws): Promise<Found | undefined> {
  const { routeTableId, subnetId } = inputs;
  const link = (await describeTable(inputs, aws))?.Associations?.find((each) => each.SubnetId === subnetId);
  return link && { id: `${subnetId}/${routeTableId}`, busy: link.AssociationState?.State === "associating" };
}

export const NETWORK_TYPES: ResourceTypes = {
  "aws:ec2/vpc:Vpc": foundByTags(async (ec2, Filters) =>
    (await ec2.send(new DescribeVpcsCommand({ Filters }))).Vpcs?.map((vpc) => ({ ...vpc, id: vpc.VpcId })),
  ),
  [SUBNET]: foundByTags(async (ec2, Filters) =>
    (await ec2.send(new DescribeSubnetsCommand({ Filters }))).Subnets?.map((subnet) => ({
      ...subnet,
      id: subnet.SubnetId,
    })),
  ),
  "aws:ec2/internetGateway:InternetGateway": foundByTags(async (ec2, Filters) =>
    (await ec2.send(new DescribeInternetGatewaysCommand({ Filters }))).InternetGateways?.map((gateway) => ({
      ...gateway,
      id: gateway.InternetGatewayId,
    })),
  ),
  "aws:ec2/eip:Eip": foundByTags(async (ec2, Filters) =>
    (await ec2.send(new DescribeAddressesCommand({ Filters }))).Addresses?.map((address) => ({
      ...address,
      id: address.AllocationId,
    })),
  ),
  "aws:ec2/natGateway:NatGateway": foundByTags(async (ec2, Filter) =>
    (await ec2.send(new DescribeNatGatewaysCommand({ Filter }))).NatGateways?.map((nat) => ({
      ...nat,
      id: nat.NatGatewayId,
    })),
  ),
  "aws:ec2/routeTable:RouteTable": foundByTags(async (ec2, Filters) =>
    (await ec2.send(new DescribeRouteTablesCommand({ Filters }))).RouteTables?.map((table) => ({
      ...table,
      id: table.RouteTableId,
    })),
  ),
  "aws:ec2/route:Route": { routine: true, find: findRoute },
  "aws:ec2/routeTableAssociation:RouteTableAssociation": { find: findAssociation },
};
