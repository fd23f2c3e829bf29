/** What the map and the skills have to say of a plan. It is advice, and nothing is refused for it. */
import { withIndexAsIs } from "../../map/access.ts";
import { corpusOf } from "../../map/corpus.ts";
import { testsOf } from "../../map/coverage.ts";
import type { Database } from "../../map/database.ts";
import { companionsOf, isIndexed } from "../../map/relations.ts";
import type { Plan, Slice } from "../../plan/schema.ts";
import { isLockFile } from "../../proof/file-kinds.ts";
import { equipSlice } from "../../skills/slices.ts";
import { pathMatcher } from "../../system/globs.ts";
import { type Project, toProjectPath, toRepoPath } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { bullets, listOf } from "../../system/text/wording.ts";
import type { Actor } from "../actor.ts";
import { finishedSlices } from "../journal/work.ts";
import type { WorkState } from "../status/work-state.ts";

/** A slice that spans more files than this is too broad for its history to say what is missing. */
const MAX_SLICE_FILES = 40;
const MAX_HINTS = 5;

/** Files that usually change with those of the unfinished slices, and that none of them has. Empty when there are none. */
export function describeCompanions({ project, work }: WorkState, plan: Plan): string {
  const finished = work ? finishedSlices(work) : [];
  const slices = plan.slices.filter(({ id }) => !finished.includes(id));
  const planned = slices.map(({ files }) => pathMatcher(files));
  const hints = new Map<string, string>();
  withIndexAsIs(project, (db) => {
    const corpus = corpusOf(db);
    for (const slice of slices) {
      for (const file of filesOf(project, db, slice)) {
        for (const companion of companionsOf(corpus, toRepoPath(project, file))) {
          const path = toProjectPath(project, companion.path);
          if (hints.has(path) || isLockFile(path) || planned.some((covers) => covers(path))) continue;
          hints.set(
            path,
            `${path}: in ${companion.together} of the last ${companion.of} commits to ${file} (${slice.id})`,
          );
        }
      }
    }
  });
  return hints.size > 0 ? prompt("work/companions", { files: bullets([...hints.values()], MAX_HINTS) }) : "";
}

/** What the model should know as it starts on the open slice: its tests and its skills. */
export async function adviceForSlice(state: WorkState, { dialog, signal, skills }: Actor): Promise<string> {
  const { project, work, slice } = state;
  if (!work || !slice) return "";
  const equipped = await equipSlice(project, { work: work.id, slice }, { dialog, signal, known: skills?.() ?? [] });
  return [describeTests(state), equipped].filter(Boolean).join("\n");
}

/** The tests of the open slice's files, where the slice does not name them itself. */
function describeTests({ project, slice }: WorkState): string {
  if (!slice) return "";
  const tests = withIndexAsIs(project, (db) =>
    filesOf(project, db, slice).flatMap((file) => testsOf(db, toRepoPath(project, file)).slice(0, 3)),
  );
  const paths = [...new Set(tests?.map(({ path }) => toProjectPath(project, path)))];
  const others = paths.filter((path) => !slice.files.includes(path));
  return others.length > 0 ? `Tests that cover these files: ${listOf(others, 8)}` : "";
}

function filesOf(project: Project, db: Database, { files }: Slice): string[] {
  const named = files.filter((file) => isIndexed(db, toRepoPath(project, file)));
  if (named.length === files.length) return named;
  const all = db.column<string>("SELECT path FROM files").map((path) => toProjectPath(project, path));
  const covered = all.filter(pathMatcher(files));
  return covered.length > MAX_SLICE_FILES ? named : covered;
}
