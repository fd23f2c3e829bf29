import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { filesOf, LOG, PLAN, playing, RUN, taskIn } from "../runner/plans.ts";
import { FULL } from "../support/length.ts";
import { killGroup } from "../support/processes.ts";
import { sandbox } from "../support/sandbox.ts";
import { bash, finish } from "../support/steps.ts";

const SLICES = [{}, {}, {}, { dependsOn: ["S1"] }, { dependsOn: ["S2", "S3"] }];
const IDS = SLICES.map((_, at) => `S${at + 1}`);
const KILLS = FULL ? 50 : 2;

// Nearly every step of a run, and of its agents, begins or ends with git. So a kill comes after a drawn number of git
// commands and a drawn delay, which reaches each step however fast the machine is.
const SPY = (git: string): string => `#!/bin/sh\nprintf . >> "$GIT_CALLS"\nexec "${git}" "$@"\n`;

test.concurrent.each([
  { workers: 1, seed: 1 },
  { workers: 3, seed: 2 },
])(`${KILLS} kills with $workers workers lose nothing and repeat nothing`, async ({ workers, seed }) => {
  const draws = fc.sample(
    fc.noBias(fc.record({ calls: fc.integer({ min: 1, max: (130 * workers ** 0.5) | 0 }), ms: fc.nat(20) })),
    { seed, numRuns: 10 * KILLS },
  );
  let kills = 0;
  while (kills < KILLS) {
    const box = await sandbox({ files: { ...filesOf(SLICES), "diary.md": "Monday\n" } });
    box.write("diary.md", "Tuesday\n");
    box.write("../spy/git", SPY(box.sh("command -v git")));
    box.sh("chmod +x ../spy/git; git add diary.md");
    const [calls, edits] = [join(box.root, "calls"), join(box.root, "edits")];
    const env = { PATH: `${join(box.root, "spy")}:${box.env.PATH}`, GIT_CALLS: calls };

    // An edit that a kill had lost would be made a second time, and counted.
    const finishedAgain: string[] = [];
    box.script(
      playing((id, request) => {
        if (box.git("log", "--format=%s").includes(`Add ${id}`)) finishedAgain.push(id);
        const edit = bash(`test -f ${id}.txt || { echo ${id} > ${id}.txt; echo ${id} >> "${edits}"; }`);
        return taskIn(request).includes(`Changed and not finished: ${id}.txt`)
          ? [finish(`Add ${id}`)]
          : [edit, finish(`Add ${id}`)];
      }),
    );

    for (;;) {
      const draw = kills < KILLS ? draws.pop() : undefined;
      box.write(calls, "");
      const { child, done } = box.startBelay([...RUN, "--workers", String(workers)], { env });
      while (draw && child.exitCode === null && box.read(calls).length < draw.calls) await sleep(3);
      if (draw) await sleep(draw.ms).then(() => killGroup(child));
      const { code, signal, stdout, stderr } = await done;
      if (signal === null) {
        expect(code, stderr + stdout).toBe(0);
        break;
      }
      kills++;
    }

    const commits = box.git("log", "--format=%(trailers:key=Belay-Slice,valueonly,separator=)").split("\n");
    expect(commits.toSorted()).toEqual(IDS);
    for (const id of IDS) expect(box.git("show", `HEAD:${id}.txt`)).toBe(id);
    const made = existsSync(edits) ? readFileSync(edits, "utf8").trim().split("\n") : [];
    expect(made).toEqual([...new Set(made)]);
    expect(finishedAgain).toEqual([]);
    expect(box.read(PLAN).match(/\[x\]/g)).toHaveLength(IDS.length);
    expect(
      box
        .read(LOG)
        .match(/(?<=Finished )S\d/g)
        ?.toSorted(),
    ).toEqual(IDS);
    expect(box.git("status", "--short")).toBe("M  diary.md");
    expect(box.git("worktree", "list").split("\n")).toHaveLength(1);
    expect((await box.belay(["status", "--json"])).json.state).toBe("idle");
  }
});
