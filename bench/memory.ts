/** The time of a briefing, and of a note, in a project with a long log. Takes the number of entries. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { renderEntry } from "../src/memory/render-entry.ts";
import { costOf } from "./cost.ts";
import { type Figure, figure, median, repeats, under } from "./figures.ts";
import { onStage } from "./stage.ts";

const PROBE = join(import.meta.dirname, "probes", "briefing.ts");
const TYPES = ["DECISION", "EXEC", "EXEC", "DISCOVERY", "BUG"];
const TOPICS = "kettle invoice ledger teapot timer lid shelf till menu rota".split(" ");

export async function measure(args: readonly string[]): Promise<Figure[]> {
  const count = repeats(args, 10_000);
  const entries = Array.from({ length: count }, (_, n) =>
    renderEntry({
      id: `LOG-${n + 1}`,
      type: TYPES[n % TYPES.length] ?? "",
      title: `Keep the ${TOPICS[n % 7]} apart from the ${TOPICS[n % 10]}, case ${n}`,
      at: `2026-0${1 + Math.floor((9 * n) / count)}-01 10:00 UTC`,
      dependsOn: n > 0 ? [`LOG-${n}`] : [],
      supersedes: [],
      body: `They were tried together in round ${n}, and each spoiled the other. `.repeat(4),
      evidence: n % 3 === 0 ? [{ path: "src/tea.ts", lines: "1-3", text: "boil();\nsteep();\npour();" }] : [],
      key: n.toString(16),
    }),
  );
  const files = {
    ".belay/PROJECT.md": "## Purpose\n\nServe tea.\n",
    ".belay/LOG.md": entries.join("\n\n"),
    ".belay/DECISIONS.md": entries.filter((_, n) => n % TYPES.length === 0).join("\n\n"),
  };
  return onStage(files, async (stage) => {
    const runs: { first: number; again: number; note: number }[] = [];
    for (let run = 0; run < 7; run++) runs.push(JSON.parse((await costOf([PROBE], stage)).stdout));
    assert.equal(stage.git("grep", "-c", "^### ", ".belay/LOG.md").split(":")[1], String(count + 7));
    const label = `${count.toLocaleString("en")} entries`;
    return [
      under(`${label}: the first briefing of a process`, median(runs.map(({ first }) => first)), 100, "ms"),
      figure(`${label}: a later briefing`, median(runs.map(({ again }) => again)), "ms"),
      figure(`${label}: adding a note`, median(runs.map(({ note }) => note)), "ms"),
    ];
  });
}
