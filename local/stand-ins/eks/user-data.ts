import type { Cluster } from "@pulumi/aws/eks/cluster.js";
import * as pulumi from "@pulumi/pulumi";
import { pick } from "es-toolkit";
import { stringify } from "safe-stable-stringify";

const BOOT_FIELDS = [
  "operatingSystem",
  "labels",
  "taints",
  "kubeletExtraArgs",
  "bootstrapExtraArgs",
  "bottlerocketSettings",
  "nodeadmExtraOptions",
  "nodeUserData",
  "nodeUserDataOverride",
  "userData",
];

/** No node boots here. This changes whenever the real user data would, so that nodes are replaced for the same reasons. */
export function userDataFor(args: pulumi.Inputs, cluster: pulumi.Output<Cluster>): pulumi.Output<string> {
  return pulumi
    .output({ ...pick(args, BOOT_FIELDS), cluster: cluster.name, endpoint: cluster.endpoint })
    .apply((settings) => Buffer.from(stringify(settings)).toString("base64"));
}
