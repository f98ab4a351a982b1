import { randomBytes } from "node:crypto";
import {
  CreateSecurityGroupCommand,
  DeleteSecurityGroupCommand,
  DescribeSubnetsCommand,
  EC2Client,
} from "@aws-sdk/client-ec2";
import type {
  AssociateEncryptionConfigRequest,
  Cluster,
  CreateClusterRequest,
  Logging,
  LogType,
  UpdateClusterConfigRequest,
  UpdateClusterVersionRequest,
} from "@aws-sdk/client-eks";
import { difference, mergeWith, omit, union, uniq } from "es-toolkit";
import { AwsError, type Call, jsonReply, type Place, type Reply } from "../../gateway/exchange.ts";
import { admit } from "./access.ts";
import { DEFAULT_VERSION, minorOf, VERSIONS } from "./catalog.ts";

import { type Actions, arnOf, inUse, invalid, type PlayedCluster, type World } from "./world.ts";

const LOG_TYPES: LogType[] = ["api", "audit", "authenticator", "controllerManager", "scheduler"];
const MODES = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"];

function loggingAfter(...changes: (Logging | undefined)[]): Logging {
  let on: LogType[] = [];
  for (const { enabled, types = [] } of changes.flatMap((logging) => logging?.clusterLogging ?? [])) {
    on = enabled ? union(on, types) : difference(on, types);
  }
  const setups = [
    { types: on, enabled: true },
    { types: difference(LOG_TYPES, on), enabled: false },
  ];
  return { clusterLogging: setups.filter(({ types }) => types.length > 0) };
}

async function vpcOf(ec2: EC2Client, subnetIds: string[] = []): Promise<string> {
  const { Subnets = [] } = await ec2.send(
    new DescribeSubnetsCommand({ Filters: [{ Name: "subnet-id", Values: subnetIds }] }),
  );
  const missing = subnetIds.find((id) => !Subnets.some(({ SubnetId }) => SubnetId === id));
  if (missing) throw invalid(`The subnet ID '${missing}' does not exist`);
  if (subnetIds.length === 0 || uniq(Subnets.map(({ AvailabilityZone }) => AvailabilityZone)).length < 2) {
    throw invalid("Subnets specified must be in at least two different AZs");
  }
  const [vpcId = "", other] = uniq(Subnets.map(({ VpcId }) => VpcId));
  if (other) throw invalid("Subnets specified must belong to the same VPC");
  return vpcId;
}

function described(call: Call<CreateClusterRequest>, createdAt: Date): Cluster {
  const { params, region } = call;
  const id = randomBytes(16).toString("hex").toUpperCase();
  const {
    ipFamily = "ipv4",
    serviceIpv4Cidr = "172.20.0.0/16",
    elasticLoadBalancing = { enabled: false },
  } = params.kubernetesNetworkConfig ?? {};
  const range = ipFamily === "ipv4" ? { serviceIpv4Cidr } : { serviceIpv6Cidr: "fd00:ec2::/108" };
  return {
    upgradePolicy: { supportType: "EXTENDED" },
    deletionProtection: false,
    tags: {},
    ...omit(params, ["clientRequestToken", "bootstrapSelfManagedAddons", "outpostConfig"]),
    arn: arnOf(call, `cluster/${params.name}`),
    createdAt,
    version: params.version ?? DEFAULT_VERSION,
    platformVersion: "eks.1",
    // Nothing answers here, and the name is reserved so that nothing can.
    endpoint: `https://${id}.${region}.eks.invalid`,
    identity: { oidc: { issuer: `https://oidc.eks.${region}.amazonaws.com/id/${id}` } },
    certificateAuthority: { data: randomBytes(48).toString("base64") },
    accessConfig: { authenticationMode: params.accessConfig?.authenticationMode ?? "CONFIG_MAP" },
    kubernetesNetworkConfig: { ipFamily, ...range, elasticLoadBalancing },
    logging: loggingAfter(params.logging),
    health: { issues: [] },
  };
}

export function clusterActions(world: World): Actions {
  const ec2 = (place: Place): EC2Client => world.context.cloud(place).client(EC2Client);
  return {
    async CreateCluster(call: Call<CreateClusterRequest>): Promise<Reply> {
      const { name = "", version = DEFAULT_VERSION, resourcesVpcConfig, accessConfig } = call.params;
      if (!VERSIONS.includes(version)) throw invalid(`unsupported Kubernetes version ${version}`);
      const VpcId = await vpcOf(ec2(call), resourcesVpcConfig?.subnetIds);
      if (world.clusters(call).has(name)) throw inUse(`Cluster already exists with name: ${name}`);
      const played = world.create(described(call, world.now()));
      const cluster: PlayedCluster = {
        ...played,
        nodegroups: new Map(),
        addons: new Map(),
        profiles: new Map(),
        entries: new Map(),
      };
      world.clusters(call).set(name, cluster);
      if (call.role && accessConfig?.bootstrapClusterCreatorAdminPermissions !== false)
        admit(world, call, cluster, { principalArn: call.role });

      const GroupName = `eks-cluster-sg-${name}-${randomBytes(4).readUInt32BE()}`;
      const group = await ec2(call).send(
        new CreateSecurityGroupCommand({ VpcId, GroupName, Description: "Made by EKS" }),
      );
      cluster.live.resourcesVpcConfig = {
        endpointPublicAccess: true,
        endpointPrivateAccess: false,
        publicAccessCidrs: ["0.0.0.0/0"],
        securityGroupIds: [],
        ...resourcesVpcConfig,
        vpcId: VpcId,
        clusterSecurityGroupId: group.GroupId,
      };
      return jsonReply({ cluster: cluster.live });
    },

    DescribeCluster: (call: Call<{ name: string }>) =>
      jsonReply({ cluster: world.cluster(call, call.params.name).live }),
    ListClusters: (call: Call<unknown>) => jsonReply({ clusters: [...world.clusters(call).keys()] }),

    UpdateClusterVersion(call: Call<UpdateClusterVersionRequest>): Reply {
      const { name, version = "" } = call.params;
      const cluster = world.cluster(call, name);
      const { version: current = "", resourcesVpcConfig } = cluster.live;
      if (version === current)
        throw invalid(`Cluster is already at the desired configuration with version: ${version}`);
      if (!VERSIONS.includes(version) || minorOf(version) !== minorOf(current) + 1) {
        throw invalid(`Unsupported Kubernetes minor version update from ${current} to ${version}`);
      }
      return world.update(cluster, {
        type: "VersionUpdate",
        params: [{ type: "Version", value: version }],
        failure: {
          errorCode: "InsufficientFreeAddresses",
          errorMessage: "One or more of the subnets of your cluster has too few free IP addresses for the update.",
          resourceIds: resourcesVpcConfig?.subnetIds?.slice(0, 1),
        },
        apply: () => Object.assign(cluster.live, { version }),
      });
    },

    UpdateClusterConfig(call: Call<UpdateClusterConfigRequest>): Reply {
      const { name, logging, ...change } = omit(call.params, ["clientRequestToken"]);
      const cluster = world.cluster(call, name);
      const [from = "", to] = [cluster.live.accessConfig?.authenticationMode, change.accessConfig?.authenticationMode];
      if (to && MODES.indexOf(to) !== MODES.indexOf(from) + 1)
        throw invalid(`Unsupported authentication mode update from ${from} to ${to}`);
      return world.update(cluster, {
        type: logging
          ? "LoggingUpdate"
          : to
            ? "AccessConfigUpdate"
            : change.resourcesVpcConfig
              ? "VpcConfigUpdate"
              : "ConfigUpdate",
        apply() {
          mergeWith(cluster.live, change, (_, value) => (Array.isArray(value) ? value : undefined));
          cluster.live.logging = loggingAfter(cluster.live.logging, logging);
        },
      });
    },

    AssociateEncryptionConfig(call: Call<AssociateEncryptionConfigRequest>): Reply {
      const { clusterName, encryptionConfig } = call.params;
      const cluster = world.cluster(call, clusterName);
      return world.update(cluster, {
        type: "AssociateEncryptionConfig",
        apply: () => Object.assign(cluster.live, { encryptionConfig }),
      });
    },

    async DeleteCluster(call: Call<{ name: string }>): Promise<Reply> {
      const { name } = call.params;
      const cluster = world.cluster(call, name);
      const { live, nodegroups, profiles, updates } = cluster;
      if (live.deletionProtection)
        throw new AwsError("InvalidRequestException", `Cluster ${name} has deletion protection enabled`);
      if (nodegroups.size > 0) throw inUse("Cluster has nodegroups attached");
      if (profiles.size > 0) throw inUse("Cluster has Fargate profiles attached");
      if (live.status === "CREATING" || updates.some(({ status }) => status === "InProgress")) {
        throw inUse(`Cannot delete because cluster ${name} currently has an update in progress`);
      }
      const GroupId = live.status === "DELETING" ? undefined : live.resourcesVpcConfig?.clusterSecurityGroupId;
      if (GroupId) await ec2(call).send(new DeleteSecurityGroupCommand({ GroupId }));
      world.remove(cluster, () => world.clusters(call).delete(name));
      return jsonReply({ cluster: live });
    },
  };
}
