import { BlockList } from "node:net";
import type { Problem } from "../../../spec/kind-schema.ts";
import { parseCidr } from "../../common/cidr.ts";
import { exclusive, forbid } from "../../common/field-rules.ts";
import { isLiteral, reject, warn } from "../../common/problems.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import { skipsSecurityGroups } from "../layout.ts";

const PRIVATE_RANGES = new BlockList();
PRIVATE_RANGES.addSubnet("10.0.0.0", 8);
PRIVATE_RANGES.addSubnet("172.16.0.0", 12);
PRIVATE_RANGES.addSubnet("192.168.0.0", 16);

function isServiceRange(text: string): boolean {
  const cidr = parseCidr(text);
  if (cidr?.family !== "ipv4" || cidr.hasHostBits) return false;
  return PRIVATE_RANGES.check(text.replace(/\/.*/, "")) && cidr.prefix >= 12 && cidr.prefix <= 24;
}

function subnetProblems(spec: EksClusterSpec): Problem[] {
  const subnets = spec.subnetIds ?? [...(spec.publicSubnetIds ?? []), ...(spec.privateSubnetIds ?? [])];
  const field = spec.subnetIds ? "subnetIds" : spec.privateSubnetIds ? "privateSubnetIds" : "publicSubnetIds";
  const fargateSubnets = typeof spec.fargate === "object" ? spec.fargate.subnetIds : undefined;
  return [
    ...exclusive(spec, "subnetIds", ["publicSubnetIds", "privateSubnetIds"]),
    ...reject(
      spec.vpcId && subnets.length === 0,
      ["vpcId"],
      "vpcId needs subnetIds, privateSubnetIds or publicSubnetIds.",
    ),
    ...reject(
      new Set(subnets).size === 1 && isLiteral(subnets[0]),
      [field],
      "A cluster needs subnets in two zones or more.",
    ),
    ...reject(
      spec.fargate && !(fargateSubnets ?? spec.privateSubnetIds ?? spec.subnetIds),
      ["fargate"],
      "Fargate runs pods only in private subnets. Give privateSubnetIds.",
    ),
  ];
}

function endpointProblems(spec: EksClusterSpec): Problem[] {
  const { endpointPublicAccess = true, endpointPrivateAccess, publicAccessCidrs = [] } = spec;
  const restricted = publicAccessCidrs.length > 0 && !publicAccessCidrs.includes("0.0.0.0/0");
  return [
    ...reject(
      !endpointPublicAccess && !endpointPrivateAccess,
      ["endpointPublicAccess"],
      "A cluster needs an endpoint. Set endpointPrivateAccess to true.",
    ),
    ...forbid(!endpointPublicAccess, spec, ["publicAccessCidrs"], "cannot be set where endpointPublicAccess is false."),
    ...publicAccessCidrs.flatMap((cidr, index) =>
      reject(
        isLiteral(cidr) && parseCidr(cidr)?.hasHostBits !== false,
        ["publicAccessCidrs", index],
        "Give a block by its first address, such as 203.0.113.0/24.",
      ),
    ),
    ...warn(
      endpointPublicAccess && restricted && !endpointPrivateAccess,
      ["publicAccessCidrs"],
      "Nodes use the public endpoint too. List their outbound addresses, or set endpointPrivateAccess to true.",
    ),
  ];
}

export function networkProblems(spec: EksClusterSpec): Problem[] {
  const range = spec.kubernetesServiceIpAddressRange;
  const skipped = skipsSecurityGroups(spec);
  return [
    ...subnetProblems(spec),
    ...endpointProblems(spec),
    ...forbid(spec.ipFamily === "ipv6", spec, ["kubernetesServiceIpAddressRange"], "is only for ipv4."),
    ...reject(
      isLiteral(range) && !isServiceRange(range),
      ["kubernetesServiceIpAddressRange"],
      "Give a range from /12 to /24 inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16.",
    ),
    ...forbid(skipped, spec, ["nodeSecurityGroupTags"], "has no effect where the default security groups are skipped."),
    ...forbid(
      skipped || spec.clusterSecurityGroup,
      spec,
      ["clusterSecurityGroupTags"],
      "has no effect, as no such security group is made.",
    ),
  ];
}
