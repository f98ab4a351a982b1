import type { Cluster } from "@pulumi/aws/eks/cluster.js";
import * as pulumi from "@pulumi/pulumi";

/** Declares a component's children, and returns its outputs. */
export type Build<Args> = (name: string, args: Args, parent: pulumi.Resource) => pulumi.Inputs;

export class Component<Outputs extends pulumi.Inputs> extends pulumi.ComponentResource {
  readonly outputs: Outputs;

  constructor(
    type: string,
    name: string,
    options: pulumi.ComponentResourceOptions,
    build: (parent: pulumi.Resource) => Outputs,
  ) {
    super(type, name, {}, options);
    this.outputs = build(this);
    this.registerOutputs(this.outputs);
  }
}

/** The control plane of the cluster that a node group's `cluster` argument refers to. */
export function controlPlaneOf(cluster: unknown): pulumi.Output<Cluster> {
  return pulumi.output(cluster as { core: pulumi.Output<{ cluster: Cluster }> }).apply(({ core }) => core.cluster);
}
