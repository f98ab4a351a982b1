import type * as pulumi from "@pulumi/pulumi";
import type { Scope } from "../../scope.ts";

interface Readable<Resource> {
  get(name: string, id: string, state: undefined, options: pulumi.CustomResourceOptions): Resource;
}

/** The plugin takes roles and security groups as resources, where a spec gives ids. This reads one, and never changes it. */
export function existing<Resource extends pulumi.CustomResource>(
  scope: Scope,
  Class: Readable<Resource>,
  name: string,
  id: string,
): Resource {
  return scope.component(({ providers = [] }) =>
    Class.get(name, id, undefined, { provider: Object.values(providers)[0] }),
  );
}
