import { Addon as AddonResource } from "@pulumi/aws/eks/addon.js";
import type { Cluster, ClusterArgs } from "@pulumi/eks";
import type * as pulumi from "@pulumi/pulumi";
import { omit } from "es-toolkit";
import { stringify } from "safe-stable-stringify";
import type { AddonCheck } from "../check.ts";
import type { Addon } from "../fields/addons.ts";
import { fargateRunsSystemPods, hasKubeProxy, hasVpcCni, wantsNodes } from "../layout.ts";
import { ADDON } from "../look-ups.ts";
import { tagChildren } from "./children.ts";
import { type Choice, chooseAddonVersion } from "./choices.ts";
import type { Context } from "./context.ts";
import { refuseToRepeatFailure } from "./versions.ts";

export interface Addons {
  /** For the two that nodes need, which the plugin makes before them. */
  clusterArgs: Pick<
    ClusterArgs,
    "useDefaultVpcCni" | "vpcCniOptions" | "kubeProxyAddonOptions" | "corednsAddonOptions"
  >;
  transforms: pulumi.ResourceTransform[];
  checks: AddonCheck[];
  /** Declares the others. The provider waits until an add-on runs, which without nodes it never does. */
  addAfter(cluster: Cluster, nodeGroups: pulumi.Resource[]): void;
}

const OVERWRITE = { resolveConflictsOnCreate: "OVERWRITE", resolveConflictsOnUpdate: "OVERWRITE" } as const;

function partOf(name: string): string {
  return `addon.${name}`;
}

function coredns({ spec, scope }: Context): Record<string, Addon> {
  const options = spec.corednsAddonOptions;
  // Scaling every group to zero does not remove it.
  const exists = scope.prior(ADDON, { part: partOf("coredns") }) !== undefined;
  const onFargate = fargateRunsSystemPods(spec);
  if (!(options?.enabled ?? (options !== undefined || exists || wantsNodes(spec) || onFargate))) return {};
  const { version, configurationValues, ...conflicts } = omit({ ...OVERWRITE, ...options }, ["enabled"]);
  const values = onFargate ? { computeType: "Fargate", ...configurationValues } : configurationValues;
  return { coredns: { ...conflicts, addonVersion: version, configurationValues: values, preserve: true } };
}

function cniArgs({ spec }: Context, addonVersion: string): ClusterArgs["vpcCniOptions"] {
  // The plugin sets this one back to false unless it comes under its other name.
  const { customNetworkConfig, ...options } = spec.vpcCniOptions ?? { ...OVERWRITE };
  return { cniCustomNetworkCfg: customNetworkConfig, ...options, addonVersion };
}

export async function prepareAddons(context: Context): Promise<Addons> {
  const { spec, scope, plane } = context;
  const checks: AddonCheck[] = [];
  const transforms: pulumi.ResourceTransform[] = [];

  async function choose(name: string, logicalName: string, version: string | undefined): Promise<Choice> {
    const prior = scope.prior(ADDON, { logicalName });
    if (prior && plane.live?.name) await refuseToRepeatFailure(scope, { name: plane.live.name, addonName: name });
    const choice = await chooseAddonVersion(scope, plane, { name, version, prior });
    checks.push({ name, version: choice.value });
    return choice;
  }

  async function forPlugin(name: string, version: string | undefined): Promise<string> {
    const logicalName = `${scope.name}-${name}`;
    const { value, tags } = await choose(name, logicalName, version);
    transforms.push(tagChildren(ADDON, tags, logicalName));
    return value;
  }

  const proxy = spec.kubeProxyAddonOptions;
  const clusterArgs: Addons["clusterArgs"] = {
    useDefaultVpcCni: !hasVpcCni(spec),
    vpcCniOptions: hasVpcCni(spec)
      ? cniArgs(context, await forPlugin("vpc-cni", spec.vpcCniOptions?.addonVersion))
      : undefined,
    kubeProxyAddonOptions: hasKubeProxy(spec)
      ? { ...proxy, enabled: true, version: await forPlugin("kube-proxy", proxy?.version) }
      : { enabled: false },
    corednsAddonOptions: { enabled: false },
  };

  const later: [string, Addon, Choice][] = [];
  for (const [name, addon] of Object.entries({ ...coredns(context), ...spec.addons })) {
    later.push([name, addon, await choose(name, `${scope.name}.${partOf(name)}`, addon.addonVersion)]);
  }

  function addAfter(cluster: Cluster, nodeGroups: pulumi.Resource[]): void {
    for (const [addonName, addon, { value, tags }] of later) {
      const args = {
        ...addon,
        addonName,
        addonVersion: value,
        clusterName: cluster.eksCluster.name,
        configurationValues: stringify(addon.configurationValues),
        tags: { ...spec.tags, ...addon.tags, ...tags },
      };
      scope.add(AddonResource, args, { part: partOf(addonName), dependsOn: [cluster, ...nodeGroups] });
    }
  }

  return { clusterArgs, transforms, checks, addAfter };
}
