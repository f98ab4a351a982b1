/** Orders names so that each follows those that it needs, and otherwise as given. A cycle ends where it began. */
export function dependencyOrder(needs: ReadonlyMap<string, ReadonlySet<string>>): {
  order: string[];
  cycles: string[][];
} {
  const done = new Set<string>();
  const trail: string[] = [];
  const positions = new Map<string, number>();
  const cycles = new Map<string, string[]>();

  function visit(name: string): void {
    if (done.has(name)) return;
    const position = positions.get(name);
    if (position !== undefined) {
      // One cycle for each name keeps the report in proportion to the spec.
      if (!cycles.has(name)) cycles.set(name, [...trail.slice(position), name]);
      return;
    }
    positions.set(name, trail.push(name) - 1);
    for (const needed of needs.get(name) ?? []) visit(needed);
    trail.pop();
    done.add(name);
  }

  for (const name of needs.keys()) visit(name);
  return { order: [...done], cycles: [...cycles.values()] };
}
