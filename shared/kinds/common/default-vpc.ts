import { DescribeSubnetsCommand, DescribeVpcsCommand, EC2Client } from "@aws-sdk/client-ec2";
import { sortBy } from "es-toolkit";
import type { Aws } from "../../aws/clients.ts";
import { LandfallError } from "../../errors.ts";
import { isUnknown, UNKNOWN } from "../../spec/unknown.ts";

export interface DefaultVpc {
  vpcId: string;
  /** One for each zone, in the order of the zones' names. */
  subnetIds: string[];
  subnets: { id: string; zone: string; zoneId: string }[];
}

export const DEFAULT_VPC_ACTIONS = ["ec2:DescribeVpcs", "ec2:DescribeSubnets"] as const;

/** Most current instance types, Fargate on ARM and EKS are not offered in this zone. */
export const LEGACY_ZONE_ID = "use1-az3";

const REMEDY = "name the subnets and the VPC in the spec, or add a Network to it";
const lookUps = new WeakMap<Aws, Promise<DefaultVpc>>();

async function lookUp(ec2: EC2Client): Promise<DefaultVpc> {
  const { Vpcs } = await ec2.send(new DescribeVpcsCommand({ Filters: [{ Name: "is-default", Values: ["true"] }] }));
  const vpcId = Vpcs?.[0]?.VpcId;
  if (!vpcId) throw new LandfallError("Unresolved", `The target region has no default VPC: ${REMEDY}.`);
  const Filters = [
    { Name: "vpc-id", Values: [vpcId] },
    { Name: "default-for-az", Values: ["true"] },
  ];
  const { Subnets = [] } = await ec2.send(new DescribeSubnetsCommand({ Filters }));
  if (Subnets.length === 0) {
    throw new LandfallError("Unresolved", `The default VPC ${vpcId} has no default subnets: ${REMEDY}.`);
  }
  const subnets = sortBy(
    Subnets.map((subnet) => ({
      id: subnet.SubnetId ?? "",
      zone: subnet.AvailabilityZone ?? "",
      zoneId: subnet.AvailabilityZoneId ?? "",
    })),
    ["zone", "id"],
  );
  return { vpcId, subnetIds: subnets.map((subnet) => subnet.id), subnets };
}

/** Where a resource goes when the spec names no subnets. It is looked up once for each `aws`. */
export function defaultVpc(aws: Aws): Promise<DefaultVpc> {
  const found = lookUps.get(aws) ?? lookUp(aws.client(EC2Client));
  lookUps.set(aws, found);
  return found;
}

/**
 * Where tasks and instances go when the spec names no subnets. A resource whose stored subnets, `held`, include the
 * legacy zone's keeps that one, since dropping it would restart what runs.
 */
export async function defaultSubnets(aws: Aws, held: unknown): Promise<string[]> {
  const { subnets, subnetIds } = await defaultVpc(aws);
  const fit = subnets.filter(({ id, zoneId }) => zoneId !== LEGACY_ZONE_ID || [held].flat().includes(id));
  return fit.length > 0 ? fit.map(({ id }) => id) : subnetIds;
}

/** The VPC that holds a subnet. */
export async function vpcOfSubnet(aws: Aws, subnetId: string): Promise<string> {
  const Filters = [{ Name: "subnet-id", Values: [subnetId] }];
  const { Subnets } = await aws.client(EC2Client).send(new DescribeSubnetsCommand({ Filters }));
  const vpcId = Subnets?.[0]?.VpcId;
  if (!vpcId) throw new LandfallError("Unresolved", `The subnet ${subnetId} does not exist in the target region.`);
  return vpcId;
}

/** The given subnets and their VPC, or else the default VPC's. In a preview, new subnets have an unknown VPC. */
export async function placeIn(aws: Aws, subnetIds: string[] = []): Promise<{ vpcId: string; subnetIds: string[] }> {
  if (subnetIds.length === 0) return defaultVpc(aws);
  const known = subnetIds.find((id) => !isUnknown(id));
  return { vpcId: known ? await vpcOfSubnet(aws, known) : UNKNOWN, subnetIds };
}
