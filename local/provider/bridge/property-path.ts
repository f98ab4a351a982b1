import { isProperties, type Properties, type Value } from "../pulumi/provider.ts";

export type PropertyPath = (string | number)[];

export function formatPath(path: PropertyPath): string {
  return path
    .map((step, position) => {
      if (typeof step === "number" || !/^[A-Za-z_]\w*$/.test(step)) return `[${JSON.stringify(step)}]`;
      return position === 0 ? step : `.${step}`;
    })
    .join("");
}

function parsePath(text: string): string[] {
  return [...text.matchAll(/\[("(?:[^"\\]|\\.)*")\]|[^.[\]]+/g)].map(([step, quoted]) =>
    quoted ? (JSON.parse(quoted) as string) : step,
  );
}

function restore(next: Value | undefined, old: Value | undefined, [step, ...rest]: string[]): Value | undefined {
  if (step === undefined) return old;
  if (Array.isArray(next)) {
    if (!Array.isArray(old)) return next;
    return next.map((item, index) =>
      (step === "*" || step === String(index)) && index < old.length ? (restore(item, old[index], rest) ?? null) : item,
    );
  }
  const before = isProperties(old) ? old : {};
  const after = next ?? (isProperties(old) && rest.length === 0 && step in old ? {} : undefined);
  if (!isProperties(after)) return next;
  const result = { ...after };
  for (const key of step === "*" ? Object.keys({ ...before, ...after }) : [step]) {
    const value = restore(after[key], before[key], rest);
    if (value === undefined) delete result[key];
    else result[key] = value;
  }
  return result;
}

/** Puts the stored outputs in place of the new values at each path, so that those show no change. `*` matches any step. */
export function ignoringChanges(values: Properties, outputs: Properties, paths: string[]): Properties {
  return paths.reduce((result, path) => restore(result, outputs, parsePath(path)) as Properties, values);
}
