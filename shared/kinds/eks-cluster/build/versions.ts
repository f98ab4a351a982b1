import { type Cluster, DescribeClusterVersionsCommand, EKSClient } from "@aws-sdk/client-eks";
import { upperFirst } from "es-toolkit";
import { LandfallError } from "../../../errors.ts";
import type { Scope } from "../../scope.ts";
import { describeCluster } from "../describe.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import { minorOf } from "../layout.ts";
import { CLUSTER } from "../look-ups.ts";
import { hasFailed, type Updatable, updateStory, updatesSince } from "../updates.ts";

export interface ControlPlane {
  /** The cluster that this pass updates. Left out where it makes a new one. */
  live?: Cluster;
  /** What the control plane is to run. */
  version: string;
  /** What nodes and add-ons follow: the version that the spec asks for. */
  nodeVersion: string;
  /** This is a rollback, and the control plane has already left the spec's version behind. */
  isAhead: boolean;
}

/**
 * An update that outlasts a slice fails while no engine watches it. The next slice would find the old version and
 * start the update again, and so on until the slices are used up, with AWS's reason never shown.
 */
export async function refuseToRepeatFailure(scope: Scope, subject: Updatable): Promise<void> {
  const failed = (await updatesSince(subject, scope.startedAt, scope.aws)).find(hasFailed);
  if (failed) throw new LandfallError("ApplyFailed", `${upperFirst(updateStory(subject, failed))}.`);
}

/** The version to ask for, given that EKS lowers none. A rollback stays where it is, and an upload is refused. */
export function neverLower(scope: Scope, subject: string, wanted: string, running: string | undefined): string {
  if (running === undefined || !(minorOf(wanted) < minorOf(running))) return wanted;
  if (!scope.rollingBack) {
    const message = `${subject} runs Kubernetes ${running} and cannot be downgraded to ${wanted}: set its version to "${running}".`;
    throw new LandfallError("InvalidSpec", message);
  }
  scope.note(`${subject} stays at Kubernetes ${running}, because it cannot be downgraded to ${wanted}.`);
  return running;
}

async function clusterToUpdate(spec: EksClusterSpec, scope: Scope): Promise<Cluster | undefined> {
  const prior = scope.prior(CLUSTER, { logicalName: `${scope.name}-eksCluster` });
  const live = prior && (await describeCluster(prior.id, scope.aws));
  if (!live) return undefined;
  const { ipFamily, serviceIpv4Cidr } = live.kubernetesNetworkConfig ?? {};
  const identity = [
    [spec.name, live.name],
    [spec.serviceRole, live.roleArn],
    [spec.ipFamily, ipFamily],
    [spec.kubernetesServiceIpAddressRange, serviceIpv4Cidr],
  ];
  return identity.every(([wanted, actual]) => wanted === undefined || wanted === actual) ? live : undefined;
}

async function defaultVersion(scope: Scope): Promise<string> {
  const command = new DescribeClusterVersionsCommand({ defaultOnly: true });
  const version = (await scope.aws.client(EKSClient).send(command)).clusterVersions?.[0]?.clusterVersion;
  if (version) return version;
  throw new LandfallError(
    "Unresolved",
    `EKS names no default version in ${scope.region}: give ${scope.name} a version.`,
  );
}

export async function planControlPlane(spec: EksClusterSpec, scope: Scope): Promise<ControlPlane> {
  const live = await clusterToUpdate(spec, scope);
  if (live?.name) await refuseToRepeatFailure(scope, { name: live.name });
  const subject = `The control plane of ${scope.name}`;
  const wanted = spec.version ?? live?.version ?? (await defaultVersion(scope));
  const next = minorOf(live?.version) + 1;
  if (minorOf(wanted) > next) {
    const message = `${subject} runs Kubernetes ${live?.version}, and EKS upgrades one minor version at a time: deploy "1.${next}" before ${wanted}.`;
    throw new LandfallError("InvalidSpec", message);
  }
  const version = neverLower(scope, subject, wanted, live?.version);
  return { live, version, nodeVersion: wanted, isAhead: version !== wanted };
}
