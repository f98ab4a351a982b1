// `pulumi-resource-eks` for machines that cannot download the real one. Its components make the real ones' AWS children,
// under the same types and logical names. Of its Kubernetes objects it has only aws-auth, and it has only the paths that
// Landfall's arguments take.
import { connect } from "node:net";
import { pipeline } from "node:stream";
import "@pulumi/aws/ec2/index.js";
import "@pulumi/aws/eks/index.js";
import "@pulumi/aws/iam/index.js";
import * as pulumi from "@pulumi/pulumi";
import { EKS_PLUGINS } from "../../../shared/kinds/eks-cluster/plugins.ts";
import { listenForEngine } from "../../provider/pulumi/listen.ts";
import { buildCluster } from "./cluster.ts";
import { type Build, Component } from "./component.ts";
import { buildManagedGroup } from "./managed-group.ts";
import { buildNodeGroup } from "./node-group.ts";

const BUILDS: Record<string, Build<never>> = {
  "eks:index:Cluster": buildCluster,
  "eks:index:NodeGroupV2": buildNodeGroup,
  "eks:index:ManagedNodeGroup": buildManagedGroup,
};

// A node group gets its cluster as a reference, and reads the cluster's `core` output from the engine.
pulumi.runtime.registerResourceModule("eks", "index", {
  construct: (name, type, urn) => new pulumi.ComponentResource(type, name, { core: undefined }, { urn }),
});

const provider: pulumi.provider.Provider = {
  version: EKS_PLUGINS[0].version,
  async construct(name, type, inputs, options) {
    const build = BUILDS[type];
    if (!build) throw new Error(`The EKS stand-in has no ${type}.`);
    const { urn, outputs } = new Component(type, name, options, (parent) => build(name, inputs as never, parent));
    return { urn, state: outputs };
  },
};

// The SDK tells its port only by printing it. The engine must get that of the listener in front instead.
const { promise: port, resolve } = Promise.withResolvers<number>();
const { log } = console;
console.log = (line: string): void => resolve(Number(line));
await pulumi.provider.main(provider, process.argv.slice(2));
console.log = log;
const inner = { host: "127.0.0.1", port: await port, noDelay: true };
await listenForEngine((socket) => pipeline(socket, connect(inner), socket, () => socket.destroy()));
