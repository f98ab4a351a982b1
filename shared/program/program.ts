import { Provider } from "@pulumi/aws/provider.js";
import { readAttribute } from "../deployment/attributes.ts";
import { LandfallError } from "../errors.ts";
import type { StoredCheck } from "../kinds/health.ts";
import { RESOURCES } from "../kinds/registry/resources.ts";
import type { KindName } from "../kinds/registry/schemas.ts";
import { type Lookup, resolveOutputs, resolveResource } from "../spec/resolve.ts";
import type { SpecResource } from "../spec/spec.ts";
import { isUnknown, UNKNOWN } from "../spec/unknown.ts";
import type { Pass } from "./pass.ts";
import { type Realised, ResourceScope, type Workshop } from "./resource-scope.ts";
import type { KindResources } from "./scope.ts";
import { originsOf, settle } from "./values.ts";

export interface Declaration {
  checks: (StoredCheck & { unchecked?: boolean })[];
  outputs: Record<string, unknown>;
  declared: ReadonlySet<string>;
  notes: string[];
}

type Done = Realised & { check: Declaration["checks"][number] };

export function loadKind(kind: string): Promise<KindResources> {
  return RESOURCES[kind as KindName]() as Promise<KindResources>;
}

function lookupIn(realised: ReadonlyMap<string, Realised>): Lookup {
  return ({ name, attribute }) => {
    const attributes = realised.get(name)?.attributes;
    const value = readAttribute(attributes, attribute);
    return value === undefined && isUnknown(attributes?.[attribute.split(".")[0] ?? ""]) ? UNKNOWN : value;
  };
}

async function realise(
  name: string,
  { kind }: SpecResource,
  needs: Map<string, Realised>,
  pass: Pass,
  workshop: Workshop,
): Promise<Done> {
  const { value: spec, problems } = resolveResource(pass.spec, name, lookupIn(needs));
  const fault = problems.find(({ warning }) => !warning);
  if (fault)
    throw new LandfallError("InvalidSpec", `${["resources", name, ...fault.path].join(".")}: ${fault.message}`);

  const scope = new ResourceScope(name, needs, pass, workshop);
  const built = await (await loadKind(kind))(spec, scope);
  const [attributes, check, origins] = await Promise.all([
    settle(built.attributes),
    settle(built.check),
    originsOf(built.attributes),
  ]);
  // A resource's URN arrives once the engine has finished its step.
  await settle(scope.parts.map(({ urn }) => urn));
  return { spec, attributes, origins, parts: scope.parts, check: { name, kind, check, unchecked: built.unchecked } };
}

/** Declares the spec's resources, each as soon as those that it refers to exist, and returns when all do. */
export async function declareResources(pass: Pass): Promise<Declaration> {
  const provider = new Provider("aws", {
    region: pass.target.region,
    assumeRoles: [{ roleArn: pass.target.roleArn, sessionName: "landfall" }],
    skipMetadataApiCheck: true,
    skipRegionValidation: true,
  });
  const workshop: Workshop = { provider, declared: new Set(), generatedNames: new Set(), notes: new Set() };

  const pending = new Map<string, Promise<Done>>();
  const awaitAll = async (names: Iterable<string>): Promise<Map<string, Done>> =>
    new Map(await Promise.all([...names].map(async (name) => [name, await pending.get(name)] as [string, Done])));
  for (const [name, resource] of Object.entries(pass.spec.resources)) {
    const needed = new Set(
      resource.references.map((reference) => reference.name).filter((other) => pending.has(other)),
    );
    pending.set(
      name,
      awaitAll(needed).then((needs) => realise(name, resource, needs, pass, workshop)),
    );
  }
  const [realised] = await Promise.all([awaitAll(pending.keys()), settle(provider.urn)]);

  return {
    checks: [...realised.values()].map(({ check }) => check),
    outputs: resolveOutputs(pass.spec, lookupIn(realised)),
    declared: workshop.declared,
    notes: [...workshop.notes],
  };
}
