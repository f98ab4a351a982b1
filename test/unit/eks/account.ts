import { CreateClusterCommand, CreateNodegroupCommand, EKSClient } from "@aws-sdk/client-eks";
import { AwsError, byAction, jsonReply, xmlReply } from "../../../local/gateway/exchange.ts";
import { eksImageParameters } from "../../../local/services/eks/images.ts";
import { eks } from "../../../local/services/eks/index.ts";
import { play } from "../players/harness.ts";

export const role = (name) => `arn:aws:iam::123456789012:role/${name}`;

const SUBNETS = [
  { subnetId: "subnet-a1", vpcId: "vpc-1", availabilityZone: "us-east-1a" },
  { subnetId: "subnet-b1", vpcId: "vpc-1", availabilityZone: "us-east-1b" },
  { subnetId: "subnet-a2", vpcId: "vpc-1", availabilityZone: "us-east-1a" },
  { subnetId: "subnet-b2", vpcId: "vpc-1", availabilityZone: "us-east-1b" },
  { subnetId: "subnet-da", vpcId: "vpc-default", availabilityZone: "us-east-1a", availabilityZoneId: "use1-az1" },
  { subnetId: "subnet-db", vpcId: "vpc-default", availabilityZone: "us-east-1b", availabilityZoneId: "use1-az2" },
  { subnetId: "subnet-de", vpcId: "vpc-default", availabilityZone: "us-east-1e", availabilityZoneId: "use1-az3" },
];

/** In vpc-1 the main table leads to the internet, and subnet-a2 and subnet-b2 have a table of their own. */
const ROUTE_TABLES = [
  { associationSet: { item: [{ main: true }] }, routeSet: { item: [{ gatewayId: "local" }, { gatewayId: "igw-1" }] } },
  {
    associationSet: { item: [{ subnetId: "subnet-a2" }, { subnetId: "subnet-b2" }] },
    routeSet: { item: [{ gatewayId: "local" }, { natGatewayId: "nat-1" }] },
  },
];

const service = (name, handlers) => ({ name, start: () => byAction(handlers) });
const missing = (code) => () => Promise.reject(new AwsError(code, "Not found", 404));

/** The played EKS, and as much of the other services as the two kinds read. */
export function account(secrets = {}) {
  const cloud = play(
    eks,
    eksImageParameters,
    service("ec2", {
      DescribeVpcs: (call) => xmlReply(call, { vpcSet: { item: [{ vpcId: "vpc-default" }] } }),
      DescribeRouteTables: (call) => xmlReply(call, { routeTableSet: { item: ROUTE_TABLES } }),
      // The account owns ami-1, and can see a vendor's image only when it does not ask by owner.
      DescribeImages({ params, ...call }) {
        const visible = params.Owner ? ["ami-1"] : ["ami-1", "ami-7e4d02"];
        const item = visible.filter((id) => params.Filter[0].Value.includes(id)).map((imageId) => ({ imageId }));
        return xmlReply(call, { imagesSet: { item } });
      },
      CreateSecurityGroup: (call) => xmlReply(call, { groupId: "sg-e" }),
      DescribeSubnets(call) {
        const wanted = call.params.Filter[0].Value;
        const item = SUBNETS.filter(({ subnetId, vpcId }) => wanted.includes(subnetId) || wanted.includes(vpcId));
        return xmlReply(call, { subnetSet: { item } });
      },
    }),
    service("iam", {
      GetInstanceProfile: (call) =>
        call.params.InstanceProfileName === "own-profile"
          ? xmlReply(call, { InstanceProfile: { Roles: { member: [{ Arn: role("own-nodes") }] } } })
          : missing("NoSuchEntity")(),
    }),
    service("secretsmanager", {
      GetSecretValue: ({ params }) =>
        params.SecretId in secrets
          ? jsonReply({ SecretString: secrets[params.SecretId] })
          : missing("ResourceNotFoundException")(),
    }),
  );

  /** Sends a command, and lets a second pass unless told otherwise. */
  async function send(command, milliseconds = 1000) {
    const reply = await cloud.aws.client(EKSClient).send(command);
    cloud.pass(milliseconds);
    return reply;
  }

  return {
    ...cloud,
    send,
    addCluster: (fields = {}) =>
      send(
        new CreateClusterCommand({
          name: "live",
          version: "1.33",
          roleArn: role("control-plane"),
          accessConfig: { authenticationMode: "API" },
          resourcesVpcConfig: { subnetIds: ["subnet-a2", "subnet-b2"] },
          ...fields,
        }),
      ),
    addGroup: (fields = {}) =>
      send(
        new CreateNodegroupCommand({
          clusterName: "live",
          nodegroupName: "live-web",
          nodeRole: role("nodes"),
          subnets: ["subnet-a2"],
          ...fields,
        }),
      ),
  };
}
