import type { Problem, Siblings } from "../../../spec/kind-schema.ts";
import { tagProblems } from "../../../spec/tags.ts";
import { exclusive, forbid, under } from "../../common/field-rules.ts";
import { reject, warn } from "../../common/problems.ts";
import type { AccessEntry } from "../fields/access.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";

/** One problem for each entry whose `field` an earlier entry has too. */
function repeated<Field extends string>(entries: Record<string, Record<Field, string>>, field: Field): Problem[] {
  const all = Object.entries(entries);
  return all.flatMap(([key, entry]) => {
    const [first] = all.find(([, other]) => other[field] === entry[field]) ?? [];
    return reject(first !== key, [key, field], `${first} has the same ${field}, and EKS takes each only once.`);
  });
}

function entryProblems(entry: AccessEntry, siblings: Siblings): Problem[] {
  const { type = "STANDARD", accessPolicies = {} } = entry;
  const scopes = Object.entries(accessPolicies).flatMap(([key, { accessScope }]) =>
    reject(
      (accessScope.type === "namespace") !== Boolean(accessScope.namespaces?.length),
      [key, "accessScope"],
      "The type namespace needs namespaces, and the type cluster takes none.",
    ),
  );
  return [
    ...forbid(type !== "STANDARD", entry, ["username", "kubernetesGroups"], "is only for the type STANDARD."),
    ...forbid(
      type !== "STANDARD" && type !== "EC2",
      entry,
      ["accessPolicies"],
      "is only for the types STANDARD and EC2.",
    ),
    ...under(["accessPolicies"], [...scopes, ...repeated(accessPolicies, "policyArn")]),
    ...tagProblems(entry.tags, siblings),
  ];
}

export function accessProblems(spec: EksClusterSpec, siblings: Siblings): Problem[] {
  const { authenticationMode: mode, accessEntries = {} } = spec;
  const mappings = (["roleMappings", "userMappings", "instanceRoles"] as const).filter((field) => spec[field]?.length);
  const unreachable = spec.endpointPublicAccess === false;
  const remedy = "Landfall writes that through the cluster's public endpoint, which is off.";
  return [
    ...exclusive(spec, "instanceRole", ["instanceRoles"]),
    ...reject(
      spec.instanceRole && spec.createInstanceRole,
      ["createInstanceRole"],
      "createInstanceRole cannot be true together with instanceRole.",
    ),
    ...forbid(
      mode === "API",
      spec,
      mappings,
      "needs an authenticationMode with CONFIG_MAP. With API, use accessEntries.",
    ),
    ...forbid(mode === "CONFIG_MAP", spec, ["accessEntries"], "needs an authenticationMode with API."),
    ...reject(
      mode === "CONFIG_MAP" && spec.autoMode?.enabled,
      ["autoMode"],
      "Auto Mode needs an authenticationMode with API.",
    ),
    ...reject(
      unreachable && mode.includes("CONFIG_MAP"),
      ["authenticationMode"],
      `This mode needs the aws-auth ConfigMap. ${remedy}`,
    ),
    ...reject(
      unreachable && spec.vpcCniOptions?.securityContextPrivileged,
      ["vpcCniOptions", "securityContextPrivileged"],
      `This needs a patch of the CNI's DaemonSet. ${remedy}`,
    ),
    ...warn(
      mode.includes("CONFIG_MAP") && spec.publicAccessCidrs && !spec.publicAccessCidrs.includes("0.0.0.0/0"),
      ["authenticationMode"],
      "Landfall writes the aws-auth ConfigMap from Lambda, whose address publicAccessCidrs is unlikely to admit.",
    ),
    ...under(
      ["accessEntries"],
      [
        ...repeated(accessEntries, "principalArn"),
        ...Object.entries(accessEntries).flatMap(([key, entry]) => under([key], entryProblems(entry, siblings))),
      ],
    ),
  ];
}
