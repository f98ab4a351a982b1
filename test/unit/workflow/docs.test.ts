import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CODES } from "../../../shared/contract/codes.ts";
import { packagePath } from "../../../shared/paths.ts";

test("the operations page says what to do about every code", () => {
  const page = readFileSync(packagePath("docs/operations.md"), "utf8");
  expect(CODES.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
