/** Times the warm index in one process: a map for each task given, and then edits of one file each. */
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { withIndexAsIs } from "../../src/map/access.ts";
import { Database, indexPath } from "../../src/map/database.ts";
import { languageOf } from "../../src/map/languages/names.ts";
import { refresh } from "../../src/map/refresh.ts";
import { definitionsIn } from "../../src/map/relations.ts";
import { renderSurvey } from "../../src/map/render.ts";
import { survey } from "../../src/map/survey.ts";
import { readStatus } from "../../src/system/git/status.ts";
import { findProject } from "../../src/system/project.ts";

const project = await findProject(process.cwd());
const times = { rank: [] as number[], change: [] as number[] };
const edited = new Set<string>();

for (const task of process.argv.slice(2)) {
  const began = performance.now();
  const found = withIndexAsIs(project, (db) => survey(project, db, { task, limit: 10 }));
  assert(found && renderSurvey(found, 1000).paths.length > 0);
  times.rank.push(performance.now() - began);
  const best = found.files.find(({ path }) => languageOf(path));
  if (best) edited.add(best.path);
}

// `git status` finds the change, and is left out: it costs the same with no map.
for (const path of edited) {
  const before = withIndexAsIs(project, (db) => definitionsIn(db, path).length);
  appendFileSync(path, "\n");
  await new Promise((resolve) => setTimeout(resolve, 60));
  const listing = { listedAt: Date.now(), status: await readStatus(project) };
  const began = performance.now();
  const db = new Database(indexPath(project), { create: true });
  await refresh(project, db, {}, listing);
  db.close();
  times.change.push(performance.now() - began);
  assert.equal(
    withIndexAsIs(project, (db) => definitionsIn(db, path).length),
    before,
  );
}
console.log(JSON.stringify(times));
