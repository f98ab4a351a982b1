// `pulumi-resource-kubernetes` for machines that cannot download the real one. It knows only ConfigMaps, and the stack's
// state is all that there is of one. A cluster counts as reachable while EKS has it with a public endpoint.
import { isDeepStrictEqual } from "node:util";
import { connect } from "../../../shared/aws/clients.ts";
import { assume } from "../../../shared/aws/target.ts";
import { describeCluster } from "../../../shared/kinds/eks-cluster/describe.ts";
import { EKS_PLUGINS } from "../../../shared/kinds/eks-cluster/plugins.ts";
import { type Properties, UNKNOWN } from "../../provider/pulumi/provider.ts";
import { serveProvider } from "../../provider/pulumi/serve.ts";

const FORGETS_UNREACHABLE = process.env.PULUMI_K8S_DELETE_UNREACHABLE === "true";

let config: Properties = {};

async function isReachable(): Promise<boolean> {
  const args: string[] = JSON.parse(String(config.kubeconfig)).users[0].user.exec.args;
  const option = (name: string): string => args[args.indexOf(name) + 1] ?? "";
  const aws = assume(connect(), option("--role"), option("--region"));
  const cluster = await describeCluster(option("--cluster-name"), aws);
  return cluster?.resourcesVpcConfig?.endpointPublicAccess === true;
}

async function reach(): Promise<void> {
  if (!(await isReachable())) throw new Error("configured Kubernetes cluster is unreachable");
}

await serveProvider({
  version: EKS_PLUGINS[1].version,
  async configure(given) {
    config = given;
  },
  check: async ({ inputs }) => ({ inputs, failures: [] }),
  async diff({ inputs, outputs }) {
    if (isDeepStrictEqual(inputs.data, outputs.data)) return { changes: [] };
    return { changes: [{ path: "data", kind: "update", replace: String(config.enableConfigMapMutable) !== "true" }] };
  },
  async create({ inputs, preview }) {
    if (!preview) await reach();
    return { id: preview ? UNKNOWN : "kube-system/aws-auth", outputs: inputs };
  },
  async read({ id, inputs, outputs }) {
    if (FORGETS_UNREACHABLE && !(await isReachable())) return undefined;
    await reach();
    return { id, inputs, outputs };
  },
  async update({ inputs, preview }) {
    if (!preview) await reach();
    return inputs;
  },
  async delete() {
    if (!FORGETS_UNREACHABLE) await reach();
  },
});
