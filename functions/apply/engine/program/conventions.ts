import * as pulumi from "@pulumi/pulumi";
import { uniqBy } from "es-toolkit";
import { messageOf } from "../../../../shared/errors.ts";
import { inputsAt } from "../../../../shared/kinds/inputs-at.ts";
import { ownershipTags, physicalName } from "../../../../shared/kinds/names.ts";
import type { Inputs, Naming } from "../../../../shared/kinds/resource-type.ts";
import type { NameOptions } from "../../../../shared/kinds/scope.ts";
import { isUnknown, UNKNOWN } from "../../../../shared/spec/unknown.ts";
import { isLive, keyOf } from "../../../../shared/store/checkpoint.ts";
import type { ProgramContext } from "./context.ts";
import { ensureNameIsFree } from "./free-name.ts";
import { leavesOf } from "./values.ts";

/** What every AWS resource gets, whether a kind declares it or a component does: name, tags, boundary and guard. */

export interface Declared extends NameOptions {
  token: string;
  /** The resource of the spec that it belongs to. */
  resource: string;
  logicalName: string;
  /** What the physical name is made from. It does not change when a part becomes routine. */
  label: string;
  inputs: Inputs;
}

interface ListedTag {
  key: string;
  value: string;
  propagateAtLaunch: boolean;
}

const ROLE = "aws:iam/role:Role";

export function generatedName(
  label: string,
  naming: Naming,
  inputs: Inputs,
  options: NameOptions,
  context: ProgramContext,
): string {
  const hashed = [inputsAt(inputs, naming.replacedBy), options.replacedWith];
  return leavesOf(hashed).some(isUnknown) ? UNKNOWN : physicalName(context.owner, label, naming, inputs, options);
}

function nameFor(
  declared: Declared,
  naming: Naming,
  generated: boolean,
  context: ProgramContext,
): pulumi.Output<unknown> {
  const { token, logicalName, label, namePrefix } = declared;
  const fields = [naming.field, ...naming.replacedBy];
  const relevant = pulumi.output({ given: inputsAt(declared.inputs, fields), replacedWith: declared.replacedWith });
  return relevant.apply(async ({ given, replacedWith }) => {
    const name = given[naming.field] ?? generatedName(label, naming, given, { namePrefix, replacedWith }, context);
    const inputs = { ...given, [naming.field]: name };
    if (leavesOf(inputs).some(isUnknown)) return name;
    await ensureNameIsFree({ token, logicalName, naming, inputs, generated }, context).catch((error: unknown) => {
      context.onError(error);
      // The SDK writes its own words into the message of whatever passes through an Output.
      throw new pulumi.RunError(messageOf(error));
    });
    return name;
  });
}

function tagsFor(
  { inputs, logicalName }: Declared,
  shape: "map" | "list",
  context: ProgramContext,
): pulumi.Output<unknown> {
  const ownership = ownershipTags(context.owner, logicalName);
  const listed = (tags: Record<string, string>): ListedTag[] =>
    Object.entries(tags).map(([key, value]) => ({ key, value, propagateAtLaunch: true }));
  return pulumi.output({ own: inputs.tags }).apply(({ own }) => {
    if (isUnknown(own)) return own;
    if (shape === "map") return { ...context.spec.tags, ...(own as Inputs | undefined), ...ownership };
    const tags = [...listed(ownership), ...((own as ListedTag[] | undefined) ?? []), ...listed(context.spec.tags)];
    return uniqBy(tags, ({ key }) => key).sort((a, b) => (a.key < b.key ? -1 : 1));
  });
}

/** Whether a replacement would need the very name that the old one holds. A place that is not known yet may be the same. */
function keepsName({ token, logicalName, inputs }: Declared, { field }: Naming, context: ProgramContext): boolean {
  const old = context.stored.get(keyOf(token, logicalName))?.find(isLive)?.inputs;
  const within = context.types[token]?.uniqueWithin;
  const moves = within !== undefined && typeof inputs[within] === "string" && inputs[within] !== old?.[within];
  return old?.[field] === inputs[field] && !moves;
}

/** `generatedNames` are those that a kind asked for ahead of declaring the resource. */
export function followConventions(
  declared: Declared,
  generatedNames: ReadonlySet<unknown>,
  context: ProgramContext,
): { inputs: Inputs; options: pulumi.CustomResourceOptions } {
  const { token, resource, logicalName } = declared;
  const { naming, tags, deleteFirst = false } = context.types[token] ?? {};
  const inputs = { ...declared.inputs };
  if (token === ROLE)
    Object.assign(inputs, { path: context.target.rolePath, permissionsBoundary: context.target.boundaryArn });
  if (tags) inputs.tags = tagsFor(declared, tags, context);

  const given = naming && inputs[naming.field];
  const userNamed = typeof given === "string" && !generatedNames.has(given);
  const clashes = naming && userNamed && !context.types[token]?.retained && keepsName(declared, naming, context);
  if (naming) inputs[naming.field] = nameFor({ ...declared, inputs }, naming, !userNamed, context);

  // Left unsaid, the provider would delete first whenever the program gives a name, and Landfall always gives one.
  const deleteBeforeReplace = deleteFirst || clashes === true;
  return { inputs, options: { protect: context.guard.protects(token, logicalName, resource), deleteBeforeReplace } };
}
