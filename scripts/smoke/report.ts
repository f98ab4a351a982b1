import { homedir } from "node:os";
import { stripVTControlCharacters } from "node:util";
import type { Step } from "./run.ts";

/** No check reads a secret. These are what AWS's and the tools' messages tell of the account and of who runs this. */
const PRIVATE: [RegExp, string][] = [
  [/(?<!\d)\d{12}(?!\d)/g, "ACCOUNT"],
  [/\b(AKIA|ASIA)[A-Z\d]{16}\b/g, "ACCESS-KEY"],
  [/:(assumed-role|user|federated-user)\/(?!landfall)[\w+=,.@/-]+/g, ":$1/CALLER"],
  [/(?<=:\/\/)[^\s/]+@/g, ""],
  [/[\w.+-]+@[\w-]+(\.[\w-]+)+/g, "EMAIL"],
];

function shareable(text: string): string {
  const plain = stripVTControlCharacters(text).replaceAll(`${homedir()}/`, "~/").replace(/\s+/g, " ").trim();
  return PRIVATE.reduce((result, [pattern, standIn]) => result.replace(pattern, standIn), plain);
}

export function hasPassed(steps: Step[]): boolean {
  return steps.every(({ outcome }) => outcome === "passed");
}

/** One text that a user can send back. `facts` say what it ran with. */
export function reportOf(steps: Step[], facts: Record<string, string>): string {
  const lines = steps.flatMap(({ title, outcome, seconds, detail }) => [
    `${outcome.padEnd(11)} ${`${seconds} s`.padStart(6)}  ${title}`,
    ...(detail ? [`${" ".repeat(20)}${shareable(detail)}`] : []),
  ]);
  return [
    `Landfall's smoke test ${hasPassed(steps) ? "passed" : "did not pass"}.`,
    ...Object.entries(facts).map(([name, value]) => `${name}: ${value}`),
    "",
    ...lines,
  ].join("\n");
}
