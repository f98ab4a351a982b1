import { mapValues } from "es-toolkit";
import { conform, type DataProblem } from "./conform.ts";
import type { Path } from "./kind-schema.ts";
import { MAX_ENVIRONMENTS, MAX_VARIABLES } from "./limits.ts";
import { referencesIn } from "./references.ts";
import type { Values, Variable } from "./spec.ts";
import { bindingFields } from "./top-level.ts";
import { childOf, dataOf, keysOf, type MapNode, type Node, withEntries } from "./tree.ts";
import { anyOf, clipped, quoted, suggestion } from "./wording.ts";

/** Reads a file's variables, and chooses their values for one stack. */

export const VAR = "var";
const MOST_HINTS = 20;

export interface Declarations {
  /** Left out in a file without `variables`, where `${var.x}` is a reference like any other. */
  variables?: Record<string, { default?: unknown; keep: boolean }> | undefined;
  environments: Record<string, Values>;
  values: Values;
  digests: Record<string, string>;
}

export const isBindingField = (key: string): boolean => Object.hasOwn(bindingFields.shape, key);

function nestedProblems(value: unknown, path: Path): DataProblem[] {
  const usesVariable = referencesIn(JSON.stringify(value ?? null)).some(({ name }) => name === VAR);
  return usesVariable ? [{ path, message: "A variable's value cannot use a variable." }] : [];
}

function valueProblems(values: Values, variables: object, path: Path): DataProblem[] {
  return Object.keys(values).flatMap((name, index): DataProblem[] => {
    if (Object.hasOwn(variables, name)) return nestedProblems(values[name], [...path, name]);
    const hint = (index < MOST_HINTS && suggestion(name, Object.keys(variables))) || ' Declare it under "variables".';
    return [{ path: [...path, name], message: `No variable is named ${quoted(name)}.${hint}`, atKey: true }];
  });
}

function shapeProblems(root: MapNode): DataProblem[] {
  const section = childOf(root, "variables");
  const bare = keysOf(section).filter((name) => childOf(section, name)?.type !== "map");
  const advice = "Write {} for a variable that is given its value elsewhere, or { default: VALUE }.";
  if (bare.length > 0) return bare.map((name) => ({ path: ["variables", name], message: advice }));
  for (const [field, most] of Object.entries({ variables: MAX_VARIABLES, environments: MAX_ENVIRONMENTS })) {
    if (keysOf(childOf(root, field)).length > most)
      return [{ path: [field], message: `A spec may have ${most} ${field}.` }];
  }
  const clashes = ["resources", "imports"].filter((field) => section && childOf(childOf(root, field), VAR));
  const message = `In a spec with variables, "${VAR}" names those. Choose another name.`;
  return [
    ...conform(withEntries(root, isBindingField), bindingFields, []).problems,
    ...clashes.map((field) => ({ path: [field, VAR], message, atKey: true })),
  ];
}

/** There are declarations unless there are problems. */
export function readDeclarations(root: Node): { declared?: Declarations; problems: DataProblem[] } {
  if (root.type !== "map") return { declared: { environments: {}, values: {}, digests: {} }, problems: [] };
  const misshapen = shapeProblems(root);
  if (misshapen.length > 0) return { problems: misshapen };

  const written = dataOf(withEntries(root, isBindingField)) as {
    [Field in keyof Declarations]?: Declarations[Field] | null;
  };
  const declared: Declarations = {
    variables: written.variables
      ? mapValues(written.variables, (variable) => ({ ...variable, keep: /^true$/i.test(String(variable.keep)) }))
      : undefined,
    environments: written.environments ?? {},
    values: written.values ?? {},
    digests: written.digests ?? {},
  };
  const { variables = {}, environments, values } = declared;
  const problems = [
    ...Object.entries(variables).flatMap(([name, own]) => nestedProblems(own.default, ["variables", name, "default"])),
    ...Object.entries(environments).flatMap(([prefix, own]) => valueProblems(own, variables, ["environments", prefix])),
    ...valueProblems(values, variables, ["values"]),
  ];
  return { declared: problems.length > 0 ? undefined : declared, problems };
}

/** `stack` may be just an environment's prefix. */
export function chooseValues(
  { variables = {}, environments, values }: Declarations,
  stack: string,
  kept: Values,
): Record<string, Variable> {
  const prefixes = Object.keys(environments).filter((prefix) => stack.startsWith(prefix));
  const longestFirst = prefixes.sort((a, b) => b.length - a.length);
  return mapValues(variables, (variable, name): Variable => {
    const { keep } = variable;
    const isIn = (some: Values = {}): boolean => Object.hasOwn(some, name);
    if (isIn(values)) return { keep, value: values[name], from: "values" };
    const prefix = longestFirst.find((each) => isIn(environments[each]));
    if (prefix !== undefined) return { keep, value: environments[prefix]?.[name], from: "environment", prefix };
    if (keep && isIn(kept)) return { keep, value: kept[name], from: "kept" };
    return { keep, value: variable.default, from: variable.default === undefined ? "open" : "default" };
  });
}

export function valuesOf(variables: Record<string, Variable>): Values {
  return mapValues(variables, ({ value }) => value);
}

/** Says where a value came from, for a message about the place where it is used. */
export function originOf(name: string, { from, prefix = "" }: Variable): string {
  const origins = {
    values: '--set or "values"',
    environment: `the environment ${clipped(prefix)}`,
    kept: "the last good deployment",
    default: "its default",
    open: undefined,
  };
  return origins[from] ? ` The variable ${quoted(name)} has its value from ${origins[from]}.` : "";
}

/** What stands in the way of deploying one stack. `mayKeep` says that its last good values are not known here. */
export function stackProblems(
  { environments }: Declarations,
  variables: Record<string, Variable>,
  stack: string,
  mayKeep: boolean,
): DataProblem[] {
  const prefixes = Object.keys(environments);
  const isOutside = prefixes.length > 0 && !prefixes.some((prefix) => stack.startsWith(prefix));
  const outside = `The stack ${stack} is in no environment, since its name does not begin with ${anyOf(prefixes.map(clipped))}.`;
  const missing = Object.entries(variables).filter(([, { from, keep }]) => from === "open" && !(keep && mayKeep));
  return [
    ...missing.map(([name]) => ({
      path: ["variables", name],
      message: `The variable ${quoted(name)} has no value for ${stack}. Give it one with --set, "values", "environments" or "default".`,
      atKey: true,
    })),
    ...(isOutside ? [{ path: ["environments"], message: outside, warning: true }] : []),
  ];
}

/** A variable that some environments give and another does not was probably forgotten there. */
export function gapWarnings(
  declared: Declarations,
  prefix: string,
  variables: Record<string, Variable>,
): DataProblem[] {
  const isGivenElsewhere = (name: string): boolean =>
    Object.values(declared.environments).some((own) => Object.hasOwn(own, name));
  return Object.entries(variables)
    .filter(([name, { from, keep }]) => from === "open" && !keep && isGivenElsewhere(name))
    .map(([name]) => ({
      path: ["environments", prefix],
      message: `This environment gives ${quoted(name)} no value, so each deployment in it must.`,
      warning: true,
    }));
}
