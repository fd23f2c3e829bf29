import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Vitest begins with the largest files when it has no timings. These take long, and start git faster in a young process. */
const LONG = [
  /\/slow\/(install|packs|run-kills|kills|eval|run|guests\/real-agents)\.test\.ts$/,
  /\/(whose-edit|rewind|reachability|users-work|discard-guard|checkout|snapshot)\.test\.ts$/,
];

class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONG.some((names) => names.test(moduleId)) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => a.project.name.localeCompare(b.project.name) || rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => {
  // For test/support/length.ts.
  if (mode === "full") process.env.BELAY_TEST_LENGTH = "full";
  const setupFiles = "test/support/each-file.ts";
  // Files that share a process share its imports and its warm processes.
  const shared = { setupFiles, isolate: false };
  return {
    test: {
      // Tests spend part of their time waiting.
      maxWorkers: availableParallelism() + 1,
      sequence: { sequencer: LongFirst },
      projects: [
        {
          test: {
            ...shared,
            name: "quick",
            include: ["test/**/*.test.ts"],
            exclude: ["test/slow/**", "test/editor/**"],
            testTimeout: 120_000,
          },
        },
        {
          test: {
            ...shared,
            name: "slow",
            include: ["test/slow/**/*.test.ts"],
            testTimeout: 900_000,
            hookTimeout: 900_000,
          },
        },
        {
          test: {
            setupFiles,
            name: "editor",
            include: ["test/editor/**/*.test.ts"],
            globalSetup: "test/editor/install.ts",
            // An editor and its browser keep two cores busy.
            fileParallelism: false,
            testTimeout: 300_000,
            hookTimeout: 300_000,
            expect: { poll: { timeout: 60_000, interval: 200 } },
          },
        },
      ],
    },
  };
});
