import { randomUUID } from "node:crypto";
import { DescribeLaunchTemplateVersionsCommand, EC2Client } from "@aws-sdk/client-ec2";
import type {
  CreateNodegroupRequest,
  LaunchTemplateSpecification,
  Nodegroup,
  NodegroupScalingConfig,
  UpdateNodegroupConfigRequest,
  UpdateNodegroupVersionRequest,
} from "@aws-sdk/client-eks";
import { differenceBy, omit } from "es-toolkit";
import { type Call, jsonReply, type Place, type Reply } from "../../gateway/exchange.ts";
import { admit } from "./access.ts";
import { minorOf } from "./catalog.ts";

import { type Actions, arnOf, existing, inUse, invalid, type Played, simulates, type World } from "./world.ts";

type GroupCall<Params = unknown> = Call<Params & { clusterName?: string; nodegroupName?: string }>;

const NO_CAPACITY =
  "Could not launch On-Demand Instances. VcpuLimitExceeded - You have requested more vCPU capacity than your current vCPU limit allows. Launching EC2 instance failed.";

function releaseOf(version: string): string {
  return `${version}.0-20260101`;
}

function checkedSize(size: NodegroupScalingConfig): NodegroupScalingConfig {
  const { minSize = 1, maxSize = 2, desiredSize = 2 } = size;
  if (minSize > desiredSize)
    throw invalid(`Minimum capacity ${minSize} can't be greater than desired size ${desiredSize}`);
  if (desiredSize > maxSize) throw invalid(`desired capacity ${desiredSize} can't be greater than max size ${maxSize}`);
  return { minSize, maxSize, desiredSize };
}

function launchFailure({ resources }: Nodegroup): Nodegroup["health"] {
  const resourceIds = resources?.autoScalingGroups?.map(({ name = "" }) => name);
  return { issues: [{ code: "AsgInstanceLaunchFailures", message: NO_CAPACITY, resourceIds }] };
}

export function nodeGroupActions(world: World): Actions {
  const seenActive = new WeakSet<Nodegroup>();
  const groupOf = (call: GroupCall): Played<Nodegroup> => {
    const { clusterName, nodegroupName = "" } = call.params;
    return existing(
      world.cluster(call, clusterName).nodegroups.get(nodegroupName),
      `No node group found for name: ${nodegroupName}.`,
    );
  };

  /** The template by both id and name, as EKS reports it, and the image that it holds. */
  async function readTemplate(
    place: Place,
    { id, name, version = "$Default" }: LaunchTemplateSpecification,
  ): Promise<{ launchTemplate: LaunchTemplateSpecification; image?: string }> {
    const command = new DescribeLaunchTemplateVersionsCommand({
      ...(id ? { LaunchTemplateId: id } : { LaunchTemplateName: name }),
      Versions: [version],
    });
    const reply = await world.context
      .cloud(place)
      .client(EC2Client)
      .send(command)
      .catch((error: Error) => Promise.reject(invalid(error.message)));
    const [found] = reply.LaunchTemplateVersions ?? [];
    if (!found) throw invalid(`Launch template version ${version} does not exist`);
    const launchTemplate = {
      id: found.LaunchTemplateId,
      name: found.LaunchTemplateName,
      version: String(found.VersionNumber),
    };
    return { launchTemplate, image: found.LaunchTemplateData?.ImageId };
  }

  return {
    async CreateNodegroup(call: GroupCall<CreateNodegroupRequest>): Promise<Reply> {
      const { params } = call;
      const { clusterName, nodegroupName = "" } = params;
      const cluster = world.readyCluster(call, clusterName);
      const { launchTemplate, image } = params.launchTemplate ? await readTemplate(call, params.launchTemplate) : {};
      const { version = cluster.live.version ?? "" } = params;
      if (cluster.nodegroups.has(nodegroupName))
        throw inUse(`NodeGroup already exists with name ${nodegroupName} and cluster name ${clusterName}`);
      if (minorOf(version) > minorOf(cluster.live.version ?? ""))
        throw invalid(`Nodegroup version ${version} cannot be newer than the cluster's`);
      if (launchTemplate && (params.diskSize || params.remoteAccess))
        throw invalid("Disk size and remote access must be specified within the launch template.");
      if (image && (params.amiType || params.version || params.releaseVersion)) {
        throw invalid(
          "You cannot specify an AMI type, a version or a release version with an image id in your launch template.",
        );
      }
      const id = randomUUID();
      const live: Nodegroup = {
        amiType: image ? "CUSTOM" : "AL2023_x86_64_STANDARD",
        capacityType: "ON_DEMAND",
        releaseVersion: image ?? releaseOf(version),
        ...(!launchTemplate && { diskSize: 20, instanceTypes: ["t3.medium"] }),
        updateConfig: { maxUnavailable: 1 },
        labels: {},
        tags: {},
        ...omit(params, ["clientRequestToken"]),
        version,
        launchTemplate,
        scalingConfig: checkedSize(params.scalingConfig ?? {}),
        nodegroupArn: arnOf(call, `nodegroup/${clusterName}/${nodegroupName}/${id}`),
        resources: { autoScalingGroups: [{ name: `eks-${nodegroupName}-${id}` }] },
        health: { issues: [] },
        createdAt: world.now(),
        modifiedAt: world.now(),
      };
      const finish = (): void => {
        if (simulates(live, "no-capacity"))
          Object.assign(live, { status: "CREATE_FAILED", health: launchFailure(live) });
      };
      cluster.nodegroups.set(nodegroupName, world.create(live, finish));
      admit(world, call, cluster, { principalArn: params.nodeRole, type: "EC2_LINUX" });
      return jsonReply({ nodegroup: live });
    },

    DescribeNodegroup(call: GroupCall): Reply {
      const { live } = groupOf(call);
      // A group degrades only after it has been seen to work, so whoever created it has already moved on.
      const degraded = live.status === "ACTIVE" && simulates(live, "degraded") && seenActive.has(live);
      if (live.status === "ACTIVE") seenActive.add(live);
      return jsonReply({ nodegroup: degraded ? { ...live, status: "DEGRADED", health: launchFailure(live) } : live });
    },
    ListNodegroups: (call: GroupCall) =>
      jsonReply({ nodegroups: [...world.cluster(call, call.params.clusterName).nodegroups.keys()] }),

    UpdateNodegroupConfig(call: GroupCall<UpdateNodegroupConfigRequest>): Reply {
      const group = groupOf(call);
      const { live } = group;
      const { labels, taints, updateConfig = live.updateConfig } = call.params;
      const added = taints?.addOrUpdateTaints ?? [];
      const kept = differenceBy(
        live.taints ?? [],
        [...added, ...(taints?.removeTaints ?? [])],
        ({ key, effect }) => `${key}:${effect}`,
      );
      const config = {
        scalingConfig: checkedSize({ ...live.scalingConfig, ...call.params.scalingConfig }),
        labels: omit({ ...live.labels, ...labels?.addOrUpdateLabels }, labels?.removeLabels ?? []),
        taints: [...kept, ...added],
        updateConfig,
      };
      return world.update(group, { type: "ConfigUpdate", apply: () => Object.assign(live, config) });
    },

    async UpdateNodegroupVersion(call: GroupCall<UpdateNodegroupVersionRequest>): Promise<Reply> {
      const { params } = call;
      const group = groupOf(call);
      const { live } = group;
      const ceiling = world.cluster(call, params.clusterName).live.version ?? "";
      const { launchTemplate = live.launchTemplate, image } = params.launchTemplate
        ? await readTemplate(call, params.launchTemplate)
        : {};
      const {
        version = (launchTemplate && !image ? live.version : ceiling) ?? "",
        releaseVersion = image ?? releaseOf(version),
      } = params;
      if (minorOf(version) > minorOf(ceiling))
        throw invalid(`Requested Nodegroup Kubernetes version ${version} is newer than the cluster's ${ceiling}`);
      if (minorOf(version) < minorOf(live.version ?? ""))
        throw invalid(`Nodegroup cannot be rolled back from ${live.version} to ${version}`);
      return world.update(group, {
        type: "VersionUpdate",
        params: [
          { type: "Version", value: version },
          { type: "ReleaseVersion", value: releaseVersion },
        ],
        failure: params.force
          ? undefined
          : {
              errorCode: "PodEvictionFailure",
              errorMessage: `Reached max retries while trying to evict pods from nodes in node group ${live.nodegroupName}`,
              resourceIds: ["ip-10-0-0-10.ec2.internal"],
            },
        apply: () => Object.assign(live, { version, releaseVersion, launchTemplate }),
      });
    },

    DeleteNodegroup(call: GroupCall): Reply {
      const group = groupOf(call);
      const { nodegroups } = world.cluster(call, call.params.clusterName);
      world.remove(group, () => nodegroups.delete(call.params.nodegroupName ?? ""));
      return jsonReply({ nodegroup: group.live });
    },
  };
}
