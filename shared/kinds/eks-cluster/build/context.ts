import type { Scope } from "../../scope.ts";
import type { EksClusterSpec } from "../fields/cluster.ts";
import type { Placement } from "./placement.ts";
import type { ControlPlane } from "./versions.ts";

/** What is decided before the cluster is declared, and what each of its parts builds on. */
export interface Context {
  spec: EksClusterSpec;
  scope: Scope;
  plane: ControlPlane;
  placement: Placement;
}
