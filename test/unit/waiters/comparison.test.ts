import { readFileSync } from "node:fs";
import { AutoScalingClient, waitUntilGroupInService } from "@aws-sdk/client-auto-scaling";
import { ECSClient, waitUntilServicesStable } from "@aws-sdk/client-ecs";
import { describe, expect, test } from "vitest";
import { packagePath } from "../../../shared/paths.ts";
import { groupScenarios } from "./group-scenarios.ts";
import { runLandfall, runWaiter } from "./replay.ts";
import { serviceScenarios } from "./service-scenarios.ts";

const COMPARISONS = [
  {
    kind: "EcsService",
    name: "ServicesStable",
    waiter: { Client: ECSClient, waitUntil: waitUntilServicesStable, input: { cluster: "main", services: ["web"] } },
    scenarios: serviceScenarios,
  },
  {
    kind: "AutoScalingGroup",
    name: "GroupInService",
    waiter: {
      Client: AutoScalingClient,
      waitUntil: waitUntilGroupInService,
      input: { AutoScalingGroupNames: ["web"] },
    },
    scenarios: groupScenarios,
  },
];

/** A scenario that ends well is ready at its last reading, and no earlier. */
function outcome({ right, readings }, { answer, poll }) {
  if (answer !== right) return answer === "keeps waiting" ? answer : `false ${answer}`;
  return answer === "success" && poll < readings.length - 1 ? "success too early" : answer;
}

describe.each(COMPARISONS)("$kind", ({ kind, scenarios }) => {
  test.each(scenarios)("$title: $right", async (scenario) => {
    const result = await runLandfall(kind, scenario);
    expect(outcome(scenario, result), result.message).toBe(scenario.right);
    if (scenario.says) expect(result.message).toMatch(scenario.says);
    if (scenario.right === "success") expect(result.poll).toBe(scenario.readings.length - 1);
  });
});

async function table({ kind, name, waiter, scenarios }) {
  const rows = [];
  for (const scenario of scenarios) {
    const results = [await runWaiter(waiter, scenario), await runLandfall(kind, scenario)];
    rows.push({ ...scenario, outcomes: results.map((result) => outcome(scenario, result)) });
  }
  const row = (...cells) => `| ${cells.join(" | ")} |`;
  const score = (column) => rows.filter(({ right, outcomes }) => outcomes[column] === right).length;
  return [
    row("Scenario", "Right answer", `\`${name}\``, "Landfall"),
    "|---|---|---|---|",
    ...rows.map(({ title, right, outcomes }) =>
      row(title, right, ...outcomes.map((one) => (one === right ? one : `**${one}**`))),
    ),
    row("Right", "", `${score(0)} of ${rows.length}`, `${score(1)} of ${rows.length}`),
  ].join("\n");
}

test("the tables in the docs are current", async () => {
  const path = packagePath("docs/verdicts.md");
  const [prose] = readFileSync(path, "utf8").split("<!-- tables -->");
  const tables = await Promise.all(COMPARISONS.map(table));
  await expect(`${prose}<!-- tables -->\n\n${tables.join("\n\n")}\n`).toMatchFileSnapshot(path);
});
