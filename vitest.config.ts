import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

/** The projects run one after the other. The cloud starts only if a test that needs it is chosen. */
function onCloud(name: string, groupOrder: number): TestProjectInlineConfiguration {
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
    },
  };
}

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], isolate: false, testTimeout: 60_000 } },
      { test: { name: "model", include: ["test/model/**/*.test.ts"], isolate: false, testTimeout: 300_000 } },
      onCloud("e2e", 1),
      // The slow matrices and the emulator's own tests, which only "npm run test:full" runs.
      onCloud("full", 2),
      // Checks the calls that the tests before it made, so both commands run it.
      onCloud("audit", 3),
    ],
  },
});
