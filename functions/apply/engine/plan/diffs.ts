import { attempt, isPlainObject, union } from "es-toolkit";
import { type Diff, HIDDEN, NOT_YET_KNOWN } from "../../../../shared/contract/plan.ts";
import { isEquivalent } from "../../../../shared/kinds/live.ts";
import { SIGNATURE } from "../../../../shared/spec/engine-markers.ts";
import { isUnknown, UNKNOWN } from "../../../../shared/spec/unknown.ts";

/** The differences between two values of a resource's input, in a form that every viewer may read. */

const LONGEST_VALUE = 1000;

/** Paths under which people put credentials, although they should not. */
const SENSITIVE = /\.(environment|userData\w*|logConfiguration\.options|firelensConfiguration\.options|driverOpts)\./;

/** Inputs that hold JSON as text. */
const DOCUMENTS = ["containerDefinitions", "policy", "assumeRolePolicy"];

type Branch = Record<string, unknown>;

const isSecret = (value: unknown): boolean => value === "[secret]" || (isPlainObject(value) && SIGNATURE in value);
const isAbsent = (value: unknown): boolean => isEquivalent(value, undefined);

/** A list of named items is a map, so that one more container or variable does not shift all the others. */
function branchOf(value: unknown): Branch | undefined {
  if (isSecret(value)) return undefined;
  if (isPlainObject(value)) return value;
  if (!Array.isArray(value) || !value.some(isPlainObject)) return undefined;
  const names = value.map((item) => item?.name ?? item?.key);
  if (!names.every((name) => typeof name === "string") || new Set(names).size < names.length) return { ...value };
  const contentOf = ({ name, key, ...rest }: Branch): unknown =>
    Object.keys(rest).length === 1 ? (rest.value ?? rest.valueFrom ?? rest) : rest;
  return Object.fromEntries(value.map((item, index) => [names[index], contentOf(item)]));
}

function shown(value: unknown, path: string): unknown {
  if (isAbsent(value)) return null;
  if (value === UNKNOWN) return NOT_YET_KNOWN;
  // A map comes here only where the other side is no map, and it may hold anything.
  if (isSecret(value) || SENSITIVE.test(`.${path}.`) || branchOf(value)) return HIDDEN;
  if (Array.isArray(value)) return value.map((item) => shown(item, path));
  if (typeof value !== "string") return value;
  const text = value.replaceAll(UNKNOWN, NOT_YET_KNOWN);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE).toWellFormed()}…` : text;
}

/** The order of a command's words matters, and that of subnets does not. */
function isSame(before: unknown, after: unknown, path: string): boolean {
  if (isUnknown(after)) return false;
  return /\.(command|entryPoint)$/.test(path) && !isAbsent(after)
    ? String(before) === String(after)
    : isEquivalent(before, after);
}

function compare(before: unknown, after: unknown, path: string): Diff[] {
  const [from, to] = [before, after].map((value) => (isAbsent(value) ? {} : branchOf(value)));
  if (from && to) {
    const keys = union(Object.keys(from), Object.keys(to)).filter((key) => key !== "__defaults");
    const own = (branch: Branch, key: string): unknown => (Object.hasOwn(branch, key) ? branch[key] : undefined);
    return keys.sort().flatMap((key) => compare(own(from, key), own(to, key), `${path}.${key}`));
  }
  return isSame(before, after, path) ? [] : [{ path, before: shown(before, path), after: shown(after, path) }];
}

export function diffsOf(field: string, before: unknown, after: unknown): Diff[] {
  if (!DOCUMENTS.includes(field)) return compare(before, after, field);
  const [from, to] = [before, after].map(
    (text) => attempt(() => JSON.parse(text as string))[1] ?? (isUnknown(text) ? UNKNOWN : undefined),
  );
  return compare(from, to, field);
}
