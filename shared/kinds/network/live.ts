import {
  type Address,
  DescribeAddressesCommand,
  DescribeInternetGatewaysCommand,
  DescribeNatGatewaysCommand,
  DescribeRouteTablesCommand,
  DescribeSubnetsCommand,
  DescribeVpcsCommand,
  EC2Client,
  type Filter,
  type InternetGateway,
  type NatGateway,
  type RouteTable,
  type Subnet,
  type Tag,
  type Vpc,
} from "@aws-sdk/client-ec2";
import type { Aws } from "../../aws/clients.ts";
import { inBatches, sighting } from "../common/looks.ts";
import { tagMap } from "../common/tags.ts";
import type { Look } from "../resource-type.ts";

/** With a filter, a missing resource is left out and is no error. */
const VALUES_PER_FILTER = 200;

/** How EC2 lists one type. */
export interface Listed<Live extends { Tags?: Tag[]; State?: string }> {
  list(ec2: EC2Client, filters: Filter[]): Promise<Live[] | undefined>;
  id: keyof Live;
  idFilter: string;
  settings: (keyof Live)[];
}

export const VPCS: Listed<Vpc> = {
  list: async (ec2, Filters) => (await ec2.send(new DescribeVpcsCommand({ Filters }))).Vpcs,
  id: "VpcId",
  idFilter: "vpc-id",
  settings: ["InstanceTenancy", "Ipv6CidrBlockAssociationSet"],
};

export const SUBNETS: Listed<Subnet> = {
  list: async (ec2, Filters) => (await ec2.send(new DescribeSubnetsCommand({ Filters }))).Subnets,
  id: "SubnetId",
  idFilter: "subnet-id",
  settings: ["MapPublicIpOnLaunch", "AssignIpv6AddressOnCreation", "EnableDns64", "PrivateDnsNameOptionsOnLaunch"],
};

export const GATEWAYS: Listed<InternetGateway> = {
  list: async (ec2, Filters) => (await ec2.send(new DescribeInternetGatewaysCommand({ Filters }))).InternetGateways,
  id: "InternetGatewayId",
  idFilter: "internet-gateway-id",
  settings: ["Attachments"],
};

export const ADDRESSES: Listed<Address> = {
  list: async (ec2, Filters) => (await ec2.send(new DescribeAddressesCommand({ Filters }))).Addresses,
  id: "AllocationId",
  idFilter: "allocation-id",
  settings: [],
};

export const NAT_GATEWAYS: Listed<NatGateway> = {
  list: async (ec2, Filter) => (await ec2.send(new DescribeNatGatewaysCommand({ Filter }))).NatGateways,
  id: "NatGatewayId",
  idFilter: "nat-gateway-id",
  settings: [],
};

export const TABLES: Listed<RouteTable> = {
  list: async (ec2, Filters) => (await ec2.send(new DescribeRouteTablesCommand({ Filters }))).RouteTables,
  id: "RouteTableId",
  idFilter: "route-table-id",
  settings: [],
};

export function lookAtListed<Live extends { Tags?: Tag[]; State?: string }>(type: Listed<Live>): Look {
  return inBatches(VALUES_PER_FILTER, async (Values, aws) =>
    ((await type.list(aws.client(EC2Client), [{ Name: type.idFilter, Values }])) ?? [])
      .filter(({ State = "" }) => !["deleting", "deleted", "failed"].includes(State))
      .map((live) => [String(live[type.id]), sighting(live, type.settings, tagMap(live.Tags))]),
  );
}

async function tablesWith(Name: string, Values: string[], aws: Aws): Promise<RouteTable[]> {
  return (await TABLES.list(aws.client(EC2Client), [{ Name, Values }])) ?? [];
}

/** The provider's id for a route is `r-`, the table and a hash of the destination, which is always 0.0.0.0/0 here. */
const DEFAULT_ROUTE_HASH = "1080289494";

export const lookAtRoutes = inBatches(VALUES_PER_FILTER, async (ids, aws) => {
  const tableIds = ids.map((id) => id.slice("r-".length, -DEFAULT_ROUTE_HASH.length));
  return (await tablesWith("route-table-id", tableIds, aws)).map(({ RouteTableId, Routes = [] }) => {
    const route = Routes.find(({ DestinationCidrBlock }) => DestinationCidrBlock === "0.0.0.0/0");
    return [`r-${RouteTableId}${DEFAULT_ROUTE_HASH}`, route && sighting(route, ["GatewayId", "NatGatewayId"])];
  });
});

export const lookAtAssociations = inBatches(VALUES_PER_FILTER, async (ids, aws) =>
  (await tablesWith("association.route-table-association-id", ids, aws))
    .flatMap(({ Associations = [] }) => Associations)
    .filter(({ AssociationState }) => !AssociationState?.State?.startsWith("disassociat"))
    .map((link) => [link.RouteTableAssociationId, sighting(link, ["RouteTableId"])]),
);
