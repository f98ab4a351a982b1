import { groupBy } from "es-toolkit";
import pMap from "p-map";
import { newStack } from "../support/stack.ts";
import { BLOWS } from "./blows.ts";
import { randomFrom, runCase } from "./case.ts";
import { OPERATIONS, SUBJECTS } from "./subjects.ts";

/** Kills are where resources get lost, so they come up more often than the other faults. */
const DECK = [...Object.keys(BLOWS), ...Array(3).fill("kill between accept and reply"), "kill at a random moment"];

function print({ kind, operation, blow, detail, struck, reached, violations, result }) {
  const verdict = violations.length > 0 ? "BROKEN" : !reached ? "missed" : struck ? "ok" : "unhit";
  console.log(
    `${verdict.padEnd(6)} ${kind} ${operation}: ${blow} (${detail}) -> ${result.status} ${result.deploymentId}`,
  );
  for (const line of [...(reached ? [] : [result.reason]), ...violations]) console.log(`         ${line}`);
}

/** One stack is created, updated, replaced and deleted, each time under another fault. */
async function runLife({ kind, round }, seed) {
  const stack = await newStack(`fault-${kind.toLowerCase().slice(0, 12)}`);
  const cases = [];
  for (const operation of OPERATIONS) {
    const caseSeed = `${seed} ${kind} ${round} ${operation}`;
    const outcome = await runCase({
      stack,
      kind,
      operation,
      blow: randomFrom(`deck ${caseSeed}`).pick(DECK),
      seed: caseSeed,
    });
    print(outcome);
    cases.push(outcome);
    // As a person would, so that the next operation starts where it should.
    if (!outcome.reached) await stack.deploy(outcome.spec);
  }
  return cases;
}

/** Returns whether the campaign passed. A case whose fault did not strike is checked, but not counted. */
export async function campaign({ seed, rounds, kinds = Object.keys(SUBJECTS), concurrency }) {
  // The kinds whose provider sleeps longest are listed last, and start first.
  const lives = kinds.toReversed().flatMap((kind) => Array.from({ length: rounds }, (_, round) => ({ kind, round })));
  const cases = (await pMap(lives, (life) => runLife(life, seed), { concurrency })).flat();
  const struck = cases.filter((one) => one.struck);
  const row = (some) => ({
    cases: some.length,
    "intended status": some.filter(({ reached }) => reached).length,
    "broke an invariant": some.filter(({ violations }) => violations.length > 0).length,
  });
  for (const by of ["blow", "kind"]) {
    console.table(
      Object.fromEntries(Object.entries(groupBy(struck, (one) => one[by])).map(([key, some]) => [key, row(some)])),
    );
  }
  const total = row(struck);
  const broken = row(cases)["broke an invariant"];
  const covered = new Set(struck.map(({ kind, operation }) => `${kind} ${operation}`)).size;
  console.log(
    `Seed ${seed}: ${total.cases} of ${cases.length} faults struck, in ${covered} of ${kinds.length * OPERATIONS.length} pairs of kind and operation. ` +
      `${total["intended status"]} reached their intended status; ${broken} broke an invariant.`,
  );
  return broken === 0 && total["intended status"] >= 0.95 * total.cases;
}
