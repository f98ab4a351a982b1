import { EC2Client, paginateDescribeRouteTables } from "@aws-sdk/client-ec2";
import { partition } from "es-toolkit";
import { LandfallError } from "../../../errors.ts";
import { isUnknown, UNKNOWN } from "../../../spec/unknown.ts";
import { defaultVpc, vpcOfSubnet } from "../../common/default-vpc.ts";
import type { Scope } from "../../scope.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import type { ControlPlane } from "./versions.ts";

export interface Placement {
  vpcId: string;
  publicSubnetIds: string[];
  privateSubnetIds: string[];
}

/** EKS refuses a cluster that has a subnet in one of these zones, and a default VPC has one in every zone. */
const ZONES_WITHOUT_EKS = ["use1-az3", "usw1-az2", "cac1-az3"];

/** A subnet is public if its route table, or else the VPC's main one, leads to an internet gateway. */
async function sortByRoutes(scope: Scope, vpcId: string, subnetIds: string[]): Promise<Placement> {
  if ([vpcId, ...subnetIds].some(isUnknown)) return { vpcId, publicSubnetIds: [], privateSubnetIds: subnetIds };
  const Filters = [{ Name: "vpc-id", Values: [vpcId] }];
  const paginator = paginateDescribeRouteTables({ client: scope.aws.client(EC2Client) }, { Filters });
  const tables = (await Array.fromAsync(paginator)).flatMap((page) => page.RouteTables ?? []);
  const main = tables.find((table) => table.Associations?.some(({ Main }) => Main));
  const [publicSubnetIds, privateSubnetIds] = partition(subnetIds, (id) => {
    const table = tables.find(({ Associations }) => Associations?.some(({ SubnetId }) => SubnetId === id)) ?? main;
    return Boolean(table?.Routes?.some(({ GatewayId }) => GatewayId?.startsWith("igw-")));
  });
  return { vpcId, publicSubnetIds, privateSubnetIds };
}

async function subnetsOf(spec: EksClusterSpec, scope: Scope): Promise<Placement> {
  const { subnetIds, publicSubnetIds = [], privateSubnetIds = [] } = spec;
  const [first] = subnetIds ?? [...privateSubnetIds, ...publicSubnetIds];
  if (first === undefined) {
    const { vpcId, subnets } = await defaultVpc(scope.aws);
    const usable = subnets.filter(({ zoneId }) => !ZONES_WITHOUT_EKS.includes(zoneId));
    return { vpcId, publicSubnetIds: usable.map(({ id }) => id), privateSubnetIds: [] };
  }
  const vpcId = spec.vpcId ?? (isUnknown(first) ? UNKNOWN : await vpcOfSubnet(scope.aws, first));
  return subnetIds ? sortByRoutes(scope, vpcId, subnetIds) : { vpcId, publicSubnetIds, privateSubnetIds };
}

export async function placementOf(spec: EksClusterSpec, scope: Scope, plane: ControlPlane): Promise<Placement> {
  const placement = await subnetsOf(spec, scope);
  const { vpcId, privateSubnetIds } = placement;
  const from = plane.live?.resourcesVpcConfig?.vpcId;
  // The provider would try this in place, and fail only after it had replaced the security groups.
  if (from && from !== vpcId && !isUnknown(vpcId)) {
    const message = `EKS cannot move ${scope.name} from ${from} to ${vpcId}: add a new cluster to the spec, and then remove this one.`;
    throw new LandfallError("InvalidSpec", message);
  }
  if (spec.fargate && privateSubnetIds.length === 0 && (spec.fargate === true || !spec.fargate.subnetIds)) {
    throw new LandfallError(
      "InvalidSpec",
      `Fargate needs private subnets, and every subnet of ${scope.name} is public.`,
    );
  }
  return placement;
}

/** Where nodes run that name no subnets. The plugin would put managed ones in the public subnets too. */
export function nodeSubnets({ privateSubnetIds, publicSubnetIds }: Placement): string[] {
  return privateSubnetIds.length > 0 ? privateSubnetIds : publicSubnetIds;
}
