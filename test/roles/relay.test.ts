import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { Relay } from "../../src/roles/relay.ts";
import { mergeRoles } from "../../src/system/settings/roles.ts";

test("silence ends a model's turn only when another is there to try", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const models = { main: { model: "a/one", thinking: "off" }, find: (model) => ({ model }) };
  const silent = {
    hear() {},
    async run(_choice, meter) {
      meter.heard();
      await once(meter.signal, "abort");
      return { ended: "faltered", reason: "was stopped" } as const;
    },
  };
  const ended = new Relay({ ...mergeRoles().verifier, fallback: ["a/two"] }, models as never, silent).run({});
  await vi.advanceTimersByTimeAsync(400_000);
  expect(await ended).toEqual({
    ended: "failed",
    reason: "a/one was silent for 90 s. a/two did not finish in 300 s (timeoutSeconds).",
  });
});
