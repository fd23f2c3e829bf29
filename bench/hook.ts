/** How long `belay hook claude` takes to answer, by the clock, in a slice. Takes the number of conversations. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { plan } from "../test/support/steps.ts";
import { atMost, type Figure, median, repeats } from "./figures.ts";
import { BELAY, onStage, planFor, withCheck } from "./stage.ts";

const LIMIT_MS = 300;
const FILES = Object.fromEntries(Array.from({ length: 1_000 }, (_, n) => [`src/${n % 50}/${n}.js`, `// ${n}\n`]));
const MEMORY = { ".belay/PROJECT.md": "# Tea\n\nIt times the tea.\n" };

export function measure(args: readonly string[]): Promise<Figure[]> {
  return onStage({ ...FILES, ...MEMORY, ...withCheck("true") }, async ({ cwd, env, agent }) => {
    // It exits with 1, since the slice is left open. The briefing below shows that it was planned.
    await agent([...BELAY, "--auto"], [plan(planFor("src/0/")), "Planned."]).catch(() => {});
    const times = new Map<string, number[]>();
    for (let round = 0; round <= repeats(args, 7); round++) {
      const hook = (label: string, hook_event_name: string, fields: object = {}): string => {
        const input = JSON.stringify({ hook_event_name, session_id: `${round}`, cwd, ...fields });
        const began = performance.now();
        const answer = execFileSync(process.execPath, [...BELAY, "hook", "claude"], { cwd, env, input });
        // The first round fills the caches.
        if (round > 0 && label) times.set(label, [...(times.get(label) ?? []), performance.now() - began]);
        return answer.toString();
      };
      const call = (tool_name: string, tool_input: object): object => ({ tool_name, tool_input });
      const file_path = join(cwd, "src/0/0.js");
      const edit = call("Edit", { file_path });

      assert.match(hook("The briefing, which starts the daemon", "SessionStart"), /times the tea.*S1/);
      // A person types now.
      await delay(1_000);
      hook("A prompt", "UserPromptSubmit", { prompt: "Go on." });
      hook("Before a read", "PreToolUse", call("Read", { file_path }));
      assert.match(hook("Refusing a commit", "PreToolUse", call("Bash", { command: "git commit -am Done" })), /deny/);
      hook("Before a request's first edit", "PreToolUse", edit);
      writeFileSync(file_path, `// Round ${round}\n`);
      hook("After an edit", "PostToolUse", edit);
      assert.match(hook("Asking about another file", "PreToolUse", call("Edit", { file_path: "src/1/1.js" })), /"ask"/);
      hook("", "SessionEnd");
    }
    return [...times].map(([label, taken]) => atMost(label, median(taken), LIMIT_MS, "ms"));
  });
}
