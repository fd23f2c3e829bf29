import { afterEach, expect, test, vi } from "vitest";
import { findBash, gitBashCandidates } from "../../src/system/process/bash.ts";

afterEach(() => vi.unstubAllEnvs());

test.skipIf(process.platform === "win32")("says how to get bash when PATH has none", () => {
  vi.stubEnv("PATH", import.meta.dirname);
  expect(findBash).toThrow(/Install bash/);
});

test("on Windows, looks beside git and in Git's usual folder, never where WSL's bash is", () => {
  const found = gitBashCandidates(["D:\\Git\\cmd\\git.exe"], {
    ProgramFiles: "C:\\Apps",
    PATH: "C:\\Windows\\System32",
  });
  expect(found[0]).toBe("D:\\Git\\bin\\bash.exe");
  expect(found).toContain("C:\\Apps\\Git\\bin\\bash.exe");
  expect(found.join()).not.toContain("System32");
});
