import { omit } from "es-toolkit";
import { LandfallError } from "../../../errors.ts";
import type { Scope } from "../../scope.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import type { ControlPlane } from "./versions.ts";

/** EKS moves a cluster only forward through these. */
const MODES: readonly unknown[] = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"];

/** The spec with a mode that EKS can give it. A rollback stays where the cluster is, and an upload is refused. */
export function withReachableMode(spec: EksClusterSpec, { live }: ControlPlane, scope: Scope): EksClusterSpec {
  const [wanted, mode] = [spec.authenticationMode, live?.accessConfig?.authenticationMode];
  if (!mode || !MODES.includes(wanted) || MODES.indexOf(wanted) >= MODES.indexOf(mode)) return spec;
  const fact = `${scope.name} keeps the authenticationMode ${mode}, because EKS cannot go back to ${wanted}`;
  if (!scope.rollingBack) throw new LandfallError("InvalidSpec", `${fact}: set it to ${mode}.`);
  scope.note(`${fact}.`);
  return { ...(mode === "API" ? omit(spec, ["roleMappings", "userMappings"]) : spec), authenticationMode: mode };
}
