import type { Problem, Siblings } from "../../../spec/kind-schema.ts";
import { tagCountProblems, tagProblems } from "../../../spec/tags.ts";
import { exclusive, forbid, under } from "../../common/field-rules.ts";
import { reject } from "../../common/problems.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import { defaultGroupOf, hasVpcCni, runsSystemPods, SHORT_FIELDS, skipsSecurityGroups } from "../layout.ts";
import { accessProblems } from "./access.ts";
import { networkProblems } from "./network.ts";
import { managedProblems, selfManagedProblems } from "./node-groups.ts";

const OWN_FIELD = { "vpc-cni": "vpcCniOptions", "kube-proxy": "kubeProxyAddonOptions", coredns: "corednsAddonOptions" };
/** The most tags that the plugin and Landfall add to one part of a cluster, beside the ownership tags. */
const ADDED_TAGS = ["Name", "kubernetes.io/cluster"];

function defaultGroupProblems(spec: EksClusterSpec, siblings: Siblings): Problem[] {
  const group = defaultGroupOf(spec);
  if (!group) {
    const reason = "describes the default node group, which skipDefaultNodeGroup, fargate and autoMode switch off.";
    return forbid(true, spec, ["nodeGroupOptions", ...SHORT_FIELDS], reason);
  }
  const problems = [
    ...selfManagedProblems(group, spec, siblings),
    ...forbid(
      !skipsSecurityGroups(spec),
      group,
      ["nodeSecurityGroupId"],
      "of the default node group needs skipDefaultSecurityGroups.",
    ),
  ];
  return [
    ...exclusive(spec, "nodeGroupOptions", SHORT_FIELDS),
    ...under(spec.nodeGroupOptions ? ["nodeGroupOptions"] : [], problems),
  ];
}

function groupProblems(spec: EksClusterSpec, siblings: Siblings): Problem[] {
  const { nodeGroups = {}, managedNodeGroups = {} } = spec;
  const managed = Object.entries(managedNodeGroups);
  return [
    ...defaultGroupProblems(spec, siblings),
    ...Object.entries(nodeGroups).flatMap(([key, group]) =>
      under(["nodeGroups", key], selfManagedProblems(group, spec, siblings)),
    ),
    ...managed.flatMap(([key, group]) => {
      const [namesake] = managed.find(([, other]) => other.nodeGroupName === group.nodeGroupName) ?? [];
      return under(
        ["managedNodeGroups", key],
        [
          ...managedProblems(group, spec, siblings),
          ...reject(Object.hasOwn(nodeGroups, key), [], `nodeGroups has a group named ${key} too. Rename one of them.`),
          ...forbid(namesake !== key, group, ["nodeGroupName"], `is also the name of ${namesake}.`),
        ],
      );
    }),
  ];
}

function computeProblems({ autoMode, fargate, bootstrapSelfManagedAddons, serviceRole }: EksClusterSpec): Problem[] {
  const selectors = (typeof fargate === "object" && fargate.selectors) || [];
  const { nodePools, nodeRoleArn } = autoMode?.computeConfig ?? {};
  return [
    ...selectors.flatMap(({ labels = {} }, index) =>
      reject(
        Object.keys(labels).length > 5,
        ["fargate", "selectors", index, "labels"],
        "A selector takes at most 5 labels.",
      ),
    ),
    ...under(
      ["autoMode"],
      forbid(
        !autoMode?.enabled,
        autoMode ?? { computeConfig: undefined },
        ["computeConfig"],
        "has no effect while Auto Mode is off.",
      ),
    ),
    ...reject(
      autoMode?.enabled && autoMode.createNodeRole === false && !nodeRoleArn && nodePools?.length !== 0,
      ["autoMode", "createNodeRole"],
      "The built-in node pools need a role. Give computeConfig.nodeRoleArn, or an empty list of nodePools.",
    ),
    // The cluster would be ACTIVE, and so healthy, but never get a node.
    ...reject(
      autoMode?.enabled && !serviceRole,
      ["autoMode"],
      "Auto Mode needs serviceRole: its cluster role launches instances and passes roles, " +
        "which the permissions boundary forbids to a role that Landfall makes.",
    ),
    ...reject(
      autoMode?.enabled && bootstrapSelfManagedAddons,
      ["bootstrapSelfManagedAddons"],
      "Auto Mode installs no self-managed add-ons.",
    ),
  ];
}

function addonProblems(spec: EksClusterSpec, siblings: Siblings): Problem[] {
  const { vpcCniOptions: cni, corednsAddonOptions: coredns, addons = {} } = spec;
  const switchedOff = (["corednsAddonOptions", "kubeProxyAddonOptions"] as const).flatMap((field) => {
    const options = spec[field];
    if (options?.enabled !== false) return [];
    return under(
      [field],
      forbid(true, options, ["version", "configurationValues"], "has no effect where enabled is false."),
    );
  });
  return [
    ...forbid(
      !hasVpcCni(spec),
      spec,
      ["vpcCniOptions"],
      "has no effect without the add-on. Set useDefaultVpcCni to false.",
    ),
    ...under(["vpcCniOptions"], cni ? exclusive(cni, "externalSnat", ["cniExternalSnat"]) : []),
    ...under(["vpcCniOptions"], cni ? exclusive(cni, "cniCustomNetworkCfg", ["customNetworkConfig"]) : []),
    ...switchedOff,
    ...reject(
      coredns && coredns.enabled !== false && !runsSystemPods(spec),
      ["corednsAddonOptions"],
      "CoreDNS would have nowhere to run. Add nodes, or a Fargate selector for kube-system.",
    ),
    ...Object.entries(OWN_FIELD).flatMap(([name, field]) =>
      reject(addons[name], ["addons", name], `Configure ${name} with ${field}.`),
    ),
    ...Object.entries(addons).flatMap(([name, addon]) => tagProblems(addon.tags, siblings, ["addons", name, "tags"])),
  ];
}

export function clusterProblems(spec: EksClusterSpec, siblings: Siblings): Problem[] {
  // The cluster's tags go on each of its parts, so they count toward each part's limit.
  const inherited = [...Object.keys(spec.tags ?? {}), ...ADDED_TAGS];
  const tooMany = tagCountProblems(inherited, siblings, spec.tags ? ["tags"] : []);
  const forParts = {
    ...siblings,
    tags: { ...siblings.tags, ...Object.fromEntries(inherited.map((key) => [key, ""])) },
  };
  return [
    ...networkProblems(spec),
    ...accessProblems(spec, forParts),
    ...groupProblems(spec, forParts),
    ...computeProblems(spec),
    ...addonProblems(spec, forParts),
    ...tagProblems(spec.tags, siblings).filter(({ path }) => path.length > 1),
    ...tooMany,
    ...(["clusterTags", "clusterSecurityGroupTags", "nodeSecurityGroupTags"] as const).flatMap((field) =>
      tagProblems(spec[field], forParts, [field]),
    ),
  ];
}
