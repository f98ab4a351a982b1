import type { Aws } from "../../aws/clients.ts";
import type { Spec } from "../../spec/spec.ts";
import type { Entry } from "../../store/checkpoint.ts";
import { resourceNameOf } from "../names.ts";
import { describeCluster } from "./describe.ts";
import { CLUSTER } from "./look-ups.ts";

/**
 * The Kubernetes plugin fails to read or delete an object in a cluster that it cannot reach, which would block every
 * refresh and the destroy. This variable makes it forget the object instead. It is set only where such a cluster is gone
 * or is about to go, so that a passing outage of a cluster that stays is still reported.
 */
export async function kubernetesVariables(
  entries: readonly Entry[],
  spec: Spec,
  aws: Aws,
): Promise<Record<string, string>> {
  const parents = new Map(entries.map(({ urn, parent }) => [urn, parent]));
  const ownerOf = (entry: Entry): string => resourceNameOf(entry, parents);
  const owners = new Set(entries.filter(({ type }) => type.startsWith("kubernetes:")).map(ownerOf));
  for (const owner of owners) {
    const clusters = entries.filter((entry) => entry.type === CLUSTER && ownerOf(entry) === owner);
    const [cluster] = clusters;
    const isLeaving = !Object.hasOwn(spec.resources, owner) || clusters.some((entry) => entry.delete);
    if (isLeaving || !cluster?.id || !(await describeCluster(cluster.id, aws))) {
      return { PULUMI_K8S_DELETE_UNREACHABLE: "true" };
    }
  }
  return {};
}
