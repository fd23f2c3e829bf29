/** Runs before each test file. Files share a process, so each must leave it as it found it. */
import { afterAll, vi } from "vitest";
import { endFile } from "./file-end.ts";

afterAll(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  await endFile();
});
