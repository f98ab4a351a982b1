import type { Aws } from "../aws/clients.ts";
import type { Resolutions } from "../deployment/release.ts";
import type { ResourceTypes } from "../kinds/resource-type.ts";
import type { Target } from "../settings.ts";
import type { Spec } from "../spec/spec.ts";
import type { Entry } from "../state/checkpoint.ts";
import type { Guard } from "../state/guard.ts";
import type { Owner } from "../state/names.ts";

/** All that one run of the program is given. */
export interface Pass {
  spec: Spec;
  resolutions: Resolutions;
  owner: Owner;
  target: Target;
  aws: Aws;
  types: ResourceTypes;
  /** Pulumi's state as the pass begins, by `keyOf`. */
  stored: ReadonlyMap<string, readonly Entry[]>;
  guard: Pick<Guard, "protects">;
  /** The names of the resources in the last good deployment. */
  established: ReadonlySet<string>;
  startedAt: string;
  force: string | undefined;
  rollingBack: boolean;
  /** Pulumi reports an error from inside an Output only as text, so the program hands it over here first. */
  onError(error: unknown): void;
}
