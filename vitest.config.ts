import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

/** The projects run one after the other. The cloud starts only if a test that needs it is chosen. */
function onCloud(
  name: string,
  groupOrder: number,
  own: TestProjectInlineConfiguration["test"] = {},
): TestProjectInlineConfiguration {
  return {
    test: {
      name,
      include: [`test/${name}/**/*.test.ts`],
      globalSetup: "test/support/global-setup.ts",
      sequence: { groupOrder },
      isolate: false,
      // These tests mostly wait, so more of them run than there are cores.
      maxWorkers: 4,
      maxConcurrency: 4,
      testTimeout: 420_000,
      hookTimeout: 420_000,
      ...own,
    },
  };
}

/** A test here makes up to twenty deployments in a row, while it shares the cores with seven others. */
const SLOW = { maxConcurrency: 2, testTimeout: 1_800_000, hookTimeout: 1_800_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], isolate: false, testTimeout: 60_000 } },
      { test: { name: "model", include: ["test/model/**/*.test.ts"], isolate: false, testTimeout: 300_000 } },
      onCloud("e2e", 1),
      // The slow matrices and the emulator's own tests, which only "npm run test:full" runs.
      onCloud("full", 2, { ...SLOW, exclude: ["test/full/upgrade/**"] }),
      // Runs beside them, on a cloud of its own that begins with an earlier release.
      onCloud("full-upgrade", 2, {
        ...SLOW,
        include: ["test/full/upgrade/*.test.ts"],
        globalSetup: "test/full/upgrade/global-setup.ts",
        env: { LANDFALL_TEST_CLOUD: join(tmpdir(), `landfall-upgrade-${process.pid}-${Date.now()}`) },
      }),
      // Checks the calls that the tests before it made, so both commands run it.
      onCloud("audit", 3),
    ],
  },
});
