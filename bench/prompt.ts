/** What Belay adds to every request, and whether a provider can cache it. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { finish, plan, verify, write } from "../test/support/steps.ts";
import { type ChatRequest, textOf } from "../test/support/transcript.ts";
import { atMost, type Figure, figure } from "./figures.ts";
import { BARE_PI, BELAY, onStage, planFor, SHALLOW, withCheck } from "./stage.ts";

/** Two user messages, with a failed check and a false claim that Belay sends back. */
const PLANNED_RUN = [
  "What should it time?",
  plan(planFor("start.js", "ring.js")),
  write("start.js", "broken\n"),
  verify(),
  "All done.",
  write("start.js", "exports.start = 1;\n"),
  finish("Start"),
  write("ring.js", "exports.ring = 1;\n"),
  finish("Ring"),
  "Done.",
];

export function measure(): Promise<Figure[]> {
  return onStage(withCheck("grep -q exports start.*", SHALLOW), async (stage) => {
    const bare = standingSize((await stage.agent(BARE_PI, [])).script.requests[0]);
    const { requests } = (await stage.agent([...BELAY, "--auto"], PLANNED_RUN, ["Make a timer.", "Tea."])).script;
    assert.equal(stage.git("log", "--format=%s"), "Ring\nStart\nStart", "The planned run did not commit its slices.");
    const breaks = requests.filter((request, index) => !extendsRequest(request, requests[index - 1] ?? request));
    const added = Math.max(...requests.map(standingSize)) - bare;
    const withRoles = async (roles: object): Promise<number> => {
      writeFileSync(join(stage.cwd, ".belay", "settings.json"), JSON.stringify({ roles }));
      return standingSize((await stage.agent(BELAY, [])).script.requests[0]) - bare - added;
    };
    return [
      figure("Bare Pi's system prompt and tools", bare, "characters"),
      atMost("Added by Belay", added, 5_000, "characters"),
      atMost(`Requests that change the prefix, of ${requests.length} in a planned run`, breaks.length, 0),
      atMost(
        "Added by roles while they are off",
        await withRoles({ enabled: false, worker: { enabled: true } }),
        0,
        "characters",
      ),
      atMost(
        "Added by all five roles",
        await withRoles({ enabled: true, worker: { enabled: true } }),
        1_500,
        "characters",
      ),
    ];
  });
}

function standingSize(request: ChatRequest | undefined): number {
  assert(request, "No request reached the model.");
  const system = request.messages.filter(({ role }) => role === "system" || role === "developer");
  return system.map(textOf).join("").length + JSON.stringify(request.tools).length;
}

function extendsRequest({ tools, messages }: ChatRequest, before: ChatRequest): boolean {
  const prefix = [tools, messages.slice(0, before.messages.length)];
  return JSON.stringify(prefix) === JSON.stringify([before.tools, before.messages]);
}
