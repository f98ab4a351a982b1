import { omit, uniqBy } from "es-toolkit";
import type { DataProblem } from "./conform.ts";
import { checkDocument } from "./document.ts";
import { fillVariables, placeImports } from "./fill.ts";
import type { KindSchemas, Path } from "./kind-schema.ts";
import { MAX_ERRORS } from "./limits.ts";
import type { Binding, ReadOptions, Spec, Variable } from "./spec.ts";
import { type Node, offsetOf, withEntries } from "./tree.ts";
import {
  chooseValues,
  type Declarations,
  gapWarnings,
  isBindingField,
  originOf,
  readDeclarations,
  stackProblems,
} from "./variables.ts";
import { clipped } from "./wording.ts";

/** Checks a parsed file as one stack reads it, or as the stacks of every environment do. */

type Placed = DataProblem & { offset: number };

interface Bound {
  /** It is of use only if none of the problems is an error. */
  result?: { spec: Spec; binding: Binding; tree: Node };
  problems: Placed[];
}

const place = (tree: Node, problems: DataProblem[]): Placed[] =>
  problems.map((problem) => ({ ...problem, offset: offsetOf(tree, problem.path, problem.atKey) }));

/** The uses of variables that gave the value at this path, or something that holds it. */
export function usesAt({ uses }: Binding, path: Path): Binding["uses"] {
  return uses.filter((use) => use.path.every((step, at) => step === path[at]));
}

export function withOrigins(message: string, path: Path, binding: Binding): string {
  const names = new Set(usesAt(binding, path).map(({ name }) => name));
  const origins = [...names].map((name) => originOf(name, binding.variables[name] as Variable)).join("");
  return origins ? `${message.replace(/(?<![.?])$/, ".")}${origins}` : message;
}

function checkWith(
  root: Node,
  schemas: KindSchemas,
  declared: Declarations,
  variables: Record<string, Variable>,
  stack: string | undefined,
): Bound {
  const written = root.type === "map" ? withEntries(root, (key) => !isBindingField(key)) : root;
  const filled = declared.variables ? fillVariables(written, variables) : { tree: written, uses: [], problems: [] };
  const binding = { variables, uses: filled.uses, digests: declared.digests };
  const explained = (tree: Node, problems: DataProblem[]): Placed[] =>
    place(tree, problems).map((problem, index) =>
      index > MAX_ERRORS ? problem : { ...problem, message: withOrigins(problem.message, problem.path, binding) },
    );
  if (filled.problems.length > 0) return { problems: explained(root, filled.problems) };
  const { tree, problems: misplaced } = placeImports(filled.tree, stack);
  const { spec, problems } = checkDocument(tree, schemas);
  return { result: spec && { spec, binding, tree }, problems: explained(tree, [...misplaced, ...problems]) };
}

/** A problem that only some environments have names them, unless it already says where its value is from. */
function checkEveryEnvironment(root: Node, schemas: KindSchemas, declared: Declarations): Bound {
  const base = checkWith(root, schemas, declared, chooseValues(declared, "", {}), undefined);
  const keyOf = ({ offset, message }: Placed): string => `${offset} ${message}`;
  const common = new Set(base.problems.map(keyOf));
  const own = Object.keys(declared.environments).flatMap((prefix) => {
    const variables = chooseValues(declared, prefix, {});
    const { problems } = checkWith(root, schemas, declared, variables, undefined);
    const found = problems.filter((problem) => !common.has(keyOf(problem)));
    return [...uniqBy(found, keyOf), ...place(root, gapWarnings(declared, prefix, variables))].map((problem) => ({
      ...problem,
      prefix,
    }));
  });
  const named = [...Map.groupBy(own, keyOf).values()].map((same): Placed => {
    const problem = omit(same[0] as (typeof own)[number], ["prefix"]);
    if (problem.path[0] === "environments" || problem.message.includes("from the environment")) return problem;
    return {
      ...problem,
      message: `${problem.message} It happens with the values of ${same.map(({ prefix }) => clipped(prefix)).join(" and ")}.`,
    };
  });
  return { result: base.result, problems: [...base.problems, ...named] };
}

export function bind(root: Node, schemas: KindSchemas, { stack, kept }: ReadOptions): Bound {
  const { declared, problems } = readDeclarations(root);
  if (!declared) return { problems: place(root, problems) };
  if (stack === undefined) return checkEveryEnvironment(root, schemas, declared);
  const variables = chooseValues(declared, stack, kept ?? {});
  const checked = checkWith(root, schemas, declared, variables, stack);
  const ofStack = place(root, stackProblems(declared, variables, stack, kept === undefined));
  return { ...checked, problems: [...ofStack, ...checked.problems] };
}
