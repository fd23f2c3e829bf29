import { expect, test } from "vitest";
import { describeQuota, quotasIn } from "../../src/hosts/commands/quota.ts";
import { judgeRelease } from "../../src/setup/updates.ts";

const OURS = { version: "0.9.0", repository: { url: "git+https://github.com/tea/belay.git" } };

test.each([
  ["0.10.0", "github:tea/belay", "newer"],
  ["0.10.0", { url: "git@github.com:Tea/belay.git" }, "newer"],
  ["0.9.0", "tea/belay", "current"],
  ["0.8.9", "tea/belay", "current"],
  ["1.0.0-beta.1", "tea/belay", "current"],
  ["1.0.0 --registry=x", "tea/belay", "current"],
  ["9.0.0", "https://github.com/tea/belay-fork", "foreign"],
  ["9.0.0", "https://example.com/github.com/tea/belay", "foreign"],
  ["9.0.0", undefined, "foreign"],
])("version %s from %j is %s", (version, repository, kind) => {
  expect(judgeRelease(OURS, { version, repository }).kind).toBe(kind);
});

test("quotas are read from each provider's headers, and nonsense is left out", () => {
  const headers = {
    "anthropic-ratelimit-tokens-limit": "80000",
    "anthropic-ratelimit-tokens-remaining": "1200",
    "anthropic-ratelimit-tokens-reset": "2026-01-05T09:30:00Z",
    "anthropic-ratelimit-unified-5h-utilization": "0.42",
    "X-RateLimit-Remaining-Requests": "0",
    "x-ratelimit-reset-requests": "6m0s",
    "x-codex-primary-used-percent": "7.4",
    "x-codex-primary-reset-at": "1767605400",
    "x-ratelimit-remaining-images": "many",
    "content-type": "text/event-stream",
  };
  expect(quotasIn(headers).map(describeQuota)).toEqual([
    "tokens: 1,200 of 80,000 left, resets at 2026-01-05T09:30:00Z",
    "5h: 42% used",
    "requests: 0 left, resets in 6m0s",
    "primary: 7% used, resets at 2026-01-05T09:30:00Z",
  ]);
});
