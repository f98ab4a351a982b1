import { expect, test } from "vitest";
import { planAsMarkdown, planAsText } from "../../../cli/plan-report.ts";

const step = { name: "web", kind: "EcsService", logicalName: "web", type: "aws:ecs/service:Service", refused: false };
const plan = {
  stack: "prod/web",
  status: "PLANNED",
  reason: "",
  errors: [],
  changes: { create: 0, update: 1, replace: 0, delete: 1, same: 4 },
  steps: [
    { ...step, action: "update", fields: ["desiredCount"] },
    { ...step, name: "old", logicalName: "old", action: "delete", fields: [], refused: true },
  ],
};

test("the text lists each step and what the guard needs", () => {
  expect(planAsText(plan, "web.yaml")).toEqual([
    "Plan for prod/web: 1 update, 1 delete, 4 unchanged.",
    "  ~  update            web  ecs Service  desiredCount",
    "  -  delete (refused)  old  ecs Service",
    "A deployment would refuse this. To allow it, add allowDestroy: [old]",
  ]);
});

test("notes are shown even where nothing changes", () => {
  const noted = { ...plan, steps: [], notes: ["web keeps its namespace."] };
  expect(planAsText(noted, "web.yaml")).toEqual(["Plan for prod/web: No changes.", "web keeps its namespace."]);
  expect(planAsMarkdown(noted, "web.yaml").at(-1)).toBe("- `web keeps its namespace.`");
});

test("users' text cannot leave its Markdown cell", () => {
  const fields = ["tags.a|b", "tags.`@all`", "tags.<img>\n# x"];
  expect(planAsMarkdown({ ...plan, steps: [{ ...step, action: "update", fields }] }, "web.yaml").at(-1)).toBe(
    "| update | `web` | `ecs Service` | `tags.a\\|b`, `` tags.`@all` ``, `tags.<img> # x` |",
  );
});

test("a rejected plan never reads as one without changes", () => {
  const errors = [{ line: 3, column: 1, path: "x", message: "Unknown field." }];
  const rejected = { ...plan, status: "REJECTED", reason: "It has errors.", steps: [], errors };
  expect(planAsMarkdown(rejected, "web.yaml").join("\n")).toBe(
    "### Plan for `prod/web`\n\n**REJECTED**: `It has errors.`\n\n- `web.yaml:3:1: Unknown field. (x)`",
  );
});

test("a reviewer reads which image replaces which, what restarts and what lasts", () => {
  const known = { fields: [], restarts: false, reversible: true };
  const diffs = [
    { path: "containerDefinitions.app.image", before: "app:1", after: "app:2" },
    { path: "containerDefinitions.app.environment.KEY", before: "(hidden)", after: "(hidden)" },
  ];
  const steps = [
    { ...step, ...known, logicalName: "web.task", action: "replace", diffs },
    { ...step, ...known, action: "update", restarts: true },
    { ...step, ...known, logicalName: "old", action: "delete", reversible: false, lastingEffect: "it is gone" },
  ];
  const drift = [{ ...step, missing: false, diffs: [{ path: "desiredCount", before: 2, after: 5 }] }];

  const markdown = planAsMarkdown({ ...plan, steps, drift }, "web.yaml").join("\n");
  expect(markdown).toContain("| `web` | `app` | `app:1` | `app:2` |");
  expect(markdown).toContain("#### Restarts\n\n- `web`\n\n#### What a rollback could not undo\n\n- `old: it is gone`");
  expect(markdown).toContain("#### Changed outside Landfall\n\n- `web desiredCount: 2 → 5`");
  expect(markdown).toContain("`containerDefinitions.app.environment.KEY: changes (hidden)`");
  expect(planAsText({ ...plan, steps }, "web.yaml").slice(-3)).toEqual([
    "Restarts: web.",
    "A rollback could not undo:",
    "  old: it is gone",
  ]);
});

test("the plan of an earlier deployer does not claim that nothing restarts", () => {
  expect(planAsMarkdown(plan, "web.yaml").join("\n")).not.toMatch(/Restarts|Nothing/);
});
