/** What a question costs, beside bare Pi. Takes the number of rounds. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { bash } from "../test/support/steps.ts";
import { type Cost, costOf, medianCosts } from "./cost.ts";
import { atMost, type Figure, figure, repeats } from "./figures.ts";
import { BARE_PI, BELAY, onStage } from "./stage.ts";

const FILES = { "package.json": '{ "scripts": { "test": "node sum.js" } }\n', "sum.js": "1 + 2;\n" };

export function measure(args: readonly string[]): Promise<Figure[]> {
  return onStage(FILES, async (stage) => {
    const ask = async (start: string[], ...commands: string[]): Promise<Cost> => {
      const run = await stage.agent(start, [...commands.map(bash), "It adds."], ["What does sum.js do?"]);
      assert.equal(run.script.requests.length, commands.length + 1);
      return run;
    };
    const rounds = repeats(args, 11);
    const plain = { bare: () => ask(BARE_PI), belay: () => ask(BELAY) };
    const { bare, belay } = await medianCosts(rounds, plain);
    await costOf([...BELAY, "map"], stage);
    const mapped = await medianCosts(rounds, plain);
    const { bareLooking, belayLooking } = await medianCosts(rounds, {
      bareLooking: () => ask(BARE_PI, "cat sum.js"),
      belayLooking: () => ask(BELAY, "cat sum.js"),
    });
    // Belay cannot tell that this command only reads, so it takes a baseline first.
    await ask(BELAY, "node sum.js");
    const left = readdirSync(stage.cwd).filter((name) => name !== ".git" && !(name in FILES));
    await costOf([...BELAY, "note", "DECISION", "Sums are exact"], stage);
    const briefed = await medianCosts(rounds, plain);
    const all = await medianCosts(rounds, {
      bare: () => ask(BARE_PI, "cat sum.js"),
      belay: () => ask(BELAY, "cat sum.js"),
    });
    return [
      figure("One request, CPU: bare Pi", bare.cpuMs, "ms"),
      figure("One request, CPU: Belay", belay.cpuMs, "ms"),
      atMost("One request, CPU: Belay to bare Pi", belay.cpuMs / bare.cpuMs, 1.3, "×"),
      atMost("The same, with a map to send", mapped.belay.cpuMs / mapped.bare.cpuMs, 1.3, "×"),
      atMost("The same, with a map and a briefing to send", briefed.belay.cpuMs / briefed.bare.cpuMs, 1.3, "×"),
      figure("One request, peak memory: bare Pi", bare.peakMb, "MB"),
      atMost("One request, peak memory: added by Belay", belay.peakMb - bare.peakMb, 30, "MB"),
      figure("With a shell command, CPU: Belay to bare Pi", belayLooking.cpuMs / bareLooking.cpuMs, "×"),
      atMost("With a map, a briefing and a shell command", all.belay.cpuMs / all.bare.cpuMs, 1.25, "×"),
      figure("With a shell command, peak memory: added by Belay", belayLooking.peakMb - bareLooking.peakMb, "MB"),
      atMost("Files that the questions left in the working tree", left.length, 0),
    ];
  });
}
