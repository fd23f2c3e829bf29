import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        test: { name: "quick", include: ["test/**/*.test.ts"], exclude: ["test/slow/**"], testTimeout: 120_000 },
      },
      {
        test: { name: "slow", include: ["test/slow/**/*.test.ts"], testTimeout: 900_000, hookTimeout: 900_000 },
      },
    ],
  },
});
