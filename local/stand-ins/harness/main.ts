// `pulumi-resource-harness` for machines that cannot download the real one. It calls no API: the stack's state is all
// that there is of an orchestrator. It checks what the real plugin and Harness check, which is little.
import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { get } from "es-toolkit/compat";
import { ORCHESTRATOR, ORCHESTRATOR_CONFIG } from "../../../shared/kinds/harness-orchestrator/look-ups.ts";
import { HARNESS_PLUGIN } from "../../../shared/kinds/harness-orchestrator/plugin.ts";
import { type Properties, UNKNOWN } from "../../provider/pulumi/provider.ts";
import { serveProvider } from "../../provider/pulumi/serve.ts";

const INPUTS: Record<string, { required: string[]; optional: string[] }> = {
  [ORCHESTRATOR]: { required: ["clusterEndpoint", "k8sConnectorId"], optional: ["name", "region"] },
  [ORCHESTRATOR_CONFIG]: {
    required: ["orchestratorId", "distribution.ondemandReplicaPercentage"],
    optional: [
      "disabled",
      "distribution",
      "binpacking",
      "nodePreferences",
      "commitmentIntegration",
      "replacementSchedule",
    ],
  },
};

let config: Properties = {};

/** A Harness key is `pat.<account>.<id>.<secret>`, or `sat.…` for a service account. */
function authenticate(): void {
  const [kind = "", account, ...rest] = String(config.platformApiKey).split(".");
  if (["pat", "sat"].includes(kind) && account === config.accountId && rest.length === 2) return;
  throw new Error(`401 Unauthorized: the API key is not one of the account ${config.accountId}`);
}

await serveProvider({
  version: HARNESS_PLUGIN.version,
  async configure(given) {
    config = given;
  },
  async check({ token, name, inputs, oldInputs, seed }) {
    const { required, optional } = INPUTS[token] ?? {};
    if (!required || !optional) throw new Error(`The Harness stand-in has no ${token}.`);
    const missing = required.filter((path) => get(inputs, path) === undefined);
    const unknown = Object.keys(inputs).filter((key) => ![...required, ...optional].includes(key));
    const generated = oldInputs.name ?? `${name}-${Buffer.from(seed).toString("hex").slice(0, 7)}`;
    return {
      inputs: token === ORCHESTRATOR ? { name: generated, ...inputs } : inputs,
      failures: [
        ...missing.map((property) => ({ property, reason: "Missing required argument" })),
        ...unknown.map((property) => ({ property, reason: "Invalid or unknown key" })),
      ],
    };
  },
  async diff({ token, inputs, outputs }) {
    const changed = Object.keys({ ...outputs, ...inputs }).filter(
      (key) => !isDeepStrictEqual(inputs[key], outputs[key]),
    );
    return { changes: changed.map((path) => ({ path, kind: "update", replace: token === ORCHESTRATOR })) };
  },
  async create({ token, inputs, preview }) {
    if (preview) return { id: UNKNOWN, outputs: inputs };
    authenticate();
    const id = token === ORCHESTRATOR ? `orch-${randomBytes(8).toString("hex")}` : String(inputs.orchestratorId);
    return { id, outputs: inputs };
  },
  async read({ id, inputs, outputs }) {
    authenticate();
    return { id, inputs, outputs };
  },
  async update({ inputs, preview }) {
    if (!preview) authenticate();
    return inputs;
  },
  async delete({ token }) {
    if (token === ORCHESTRATOR) authenticate();
  },
});
