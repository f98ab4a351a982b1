import { createHash } from "node:crypto";
import { deployUnder } from "./blows.ts";
import { bookkeepingViolations, resourceViolations } from "./checks.ts";
import { inCloud } from "./inventory.ts";
import { OPERATIONS } from "./operations.ts";
import { SUBJECTS } from "./subjects.ts";

/** The same seed gives the same choices, whatever else runs meanwhile. */
export function randomFrom(seed) {
  let drawn = 0;
  const below = (limit) => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

/** Takes a stack through one operation under a blow or a list of blows, and checks the invariants. */
export async function runCase({ stack, kind, operation, blow, seed }) {
  const random = randomFrom(seed);
  const replaces = randomFrom(`release ${seed}`).pick([true, false]);
  const spec = await OPERATIONS[operation].spec(SUBJECTS[kind], stack.name, replaces);
  const aims = OPERATIONS[operation].aims(SUBJECTS[kind].calls, replaces);
  const before = await inCloud(stack.name);
  const blows = [blow].flat().map((name, index) => ({ blow: name, ...aims[index % aims.length] }));

  const { result, faults } = await deployUnder(blows, { stack, spec, random });

  const violations = [
    ...(await resourceViolations({ stack, kind, operation, result, before })),
    ...(await bookkeepingViolations(stack)),
  ];
  const reached = result.status === OPERATIONS[operation].status;
  return { kind, operation, faults, struck: faults.some(({ struck }) => struck), reached, violations, result, spec };
}
