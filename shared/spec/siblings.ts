import type { Siblings } from "./kind-schema.ts";
import { wholeReference } from "./references.ts";
import type { Spec } from "./spec.ts";

export function siblingsOf({ resources, tags }: Pick<Spec, "resources" | "tags">, self: string): Siblings {
  return {
    self,
    resources,
    tags,
    referenced(value) {
      const reference = wholeReference(value);
      const resource = reference && Object.hasOwn(resources, reference.name) ? resources[reference.name] : undefined;
      return reference && resource && { kind: resource.kind, spec: resource.spec, ...reference };
    },
  };
}
