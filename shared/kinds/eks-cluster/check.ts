import type { Addon, Cluster, FargateProfile, Nodegroup, Update } from "@aws-sdk/client-eks";
import type { GroupCheck } from "../auto-scaling-group/check.ts";
import type { GroupObservation } from "../auto-scaling-group/observe.ts";
import type { Updatable } from "./updates.ts";

export interface ManagedGroupCheck {
  name: string;
  /** Left out where a launch template decides the image. */
  version?: string;
  releaseVersion?: string;
  templateVersion?: string;
  minSize?: number;
}

export interface AddonCheck {
  name: string;
  version: string;
}

/** What a cluster must show. A stored format. */
export interface ClusterCheck {
  name: string;
  /** Left out where the spec leaves the version to EKS. */
  version?: string;
  /** When the deployment began. Earlier updates are not its own. */
  startedAt: string;
  managedGroups: ManagedGroupCheck[];
  selfManagedGroups: GroupCheck[];
  fargateProfiles: string[];
  addons: AddonCheck[];
  /** The spec asks for nothing that could run add-ons' pods. */
  withoutNodes: boolean;
  /** The updates that this deployment started. Set by `afterApply`. */
  updates?: { subject: Updatable; id: string }[];
}

/** Each list follows the check's list of the same name. Undefined stands for what is not visible. */
export interface ClusterObservation {
  cluster: Cluster | undefined;
  managedGroups: (Nodegroup | undefined)[];
  selfManagedGroups: GroupObservation[];
  fargateProfiles: (FargateProfile | undefined)[];
  addons: (Addon | undefined)[];
  updates: (Update | undefined)[];
}
