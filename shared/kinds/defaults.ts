import { isNil, isPlainObject } from "es-toolkit";
import { get } from "es-toolkit/compat";
import type { Aws } from "../aws/clients.ts";
import type { Inputs } from "./resource-type.ts";
import type { Prior, Scope } from "./scope.ts";

/**
 * What a new resource gets for an input that is left out. The provider keeps the old value of many such inputs, so
 * where an existing resource has another, Landfall asks for the default by name. A new resource is never sent one.
 */
export interface Default {
  /** Dotted. It applies where the inputs have nothing at this path. */
  path: string;
  /** Left out where the default is to have none. */
  value?: unknown;
  /**
   * It applies only as the spec drops the field, and not to a value from elsewhere. This is for a change that restarts
   * tasks or lifts a protection.
   */
  onlyWhenDropped?: boolean;
  /** It applies also where the resource has nothing there, since the provider would send that as empty text. */
  evenIfUnset?: boolean;
  /** It applies for as long as the resource has any value there, since the provider would see its absence as a change. */
  onceSet?: boolean;
  /**
   * A call that restores the default, where the provider has no way to ask for it, even when the spec does. It comes just
   * before the provider's update, and gets that update's inputs.
   */
  undo?(inputs: Inputs, aws: Aws): Promise<unknown>;
  /** Nothing restores it in place. This says why, or what to do, and ends the sentence that tells the user. */
  lasts?: string;
}

/** By Pulumi type token. Inputs that come from other resources are Outputs, and must not be read. */
export type DefaultsByType = Readonly<
  Record<string, (inputs: never, account: Pick<Scope, "partition" | "accountId">) => Default[]>
>;

/** One `Default` for each path and value. */
export function defaultsOf(values: Inputs, options: Omit<Default, "path" | "value"> = {}): Default[] {
  return Object.entries(values).map(([path, value]) => ({ path, value, ...options }));
}

/** The provider gives an empty value for what a resource does not have, and text for some numbers. */
function differsFrom(stored: unknown, usual: unknown): boolean {
  if (stored === undefined || stored === null || stored === "") return false;
  if (typeof stored !== "object") return String(stored) !== String(usual);
  const keys = Object.keys(isPlainObject(usual) ? usual : stored).filter((key) => !key.startsWith("__"));
  return keys.some((key) => differsFrom(get(stored, [key]), get(usual, [key])));
}

function lacks(inputs: unknown, [step, ...rest]: string[]): boolean {
  if (inputs === undefined || inputs === null) return true;
  return step !== undefined && (isPlainObject(inputs) || Array.isArray(inputs)) && lacks(get(inputs, [step]), rest);
}

/** The defaults that the inputs rely on, and that the stored resource must be given by name. */
export function residueOf(defaults: Default[], inputs: Inputs, prior: Omit<Prior, "id">): Default[] {
  return defaults.filter(({ path, value, onlyWhenDropped, evenIfUnset, onceSet, undo }) => {
    const stored: unknown = get(onlyWhenDropped ? prior.inputs : prior.outputs, path);
    const relies = lacks(inputs, path.split(".")) || (undo && value !== undefined && get(inputs, path) === value);
    return relies && (differsFrom(stored, value) || (evenIfUnset && !stored) || (onceSet && !isNil(stored)));
  });
}
