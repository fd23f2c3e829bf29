/** For `belay doctor`: which evidence this project's languages get, and how to get the rest. */

import { posix } from "node:path";
import { languageOf } from "../map/languages/names.ts";
import { gitList } from "../system/git/git.ts";
import { whyNoSandbox } from "../system/process/sandbox.ts";
import type { Project } from "../system/project.ts";
import type { Check, Settings } from "../system/settings/schema.ts";
import { listOf } from "../system/text/wording.ts";
import { codeAmong } from "./change.ts";
import { modeOf } from "./engine.ts";
import { KINDS } from "./kinds.ts";

export interface Prospect {
  detail: string;
  fix?: string;
}

const WATCHED = /^(?:javascript|typescript|tsx|python|go)$/;
const REPORT = 'Have a check write LCOV, Cobertura or JaCoCo, and name the file in its "coverage" key';

export async function prospectsOf(
  project: Project,
  checks: readonly Check[],
  settings: Settings["evidence"],
): Promise<Prospect[]> {
  const paths = await gitList({ ...project.repo, top: project.root }, ["ls-files", "-z"]).catch(() => []);
  const code = codeAmong(paths.map((path) => ({ path })));
  // A stray script is not one of the project's languages.
  const extensions = [...Map.groupBy(code, ({ path }) => posix.extname(path))].filter(
    ([, { length }]) => length >= code.length / 20,
  );
  const reports = checks.some(({ coverage }) => coverage);
  const offer = ([extension]: [string, unknown]): string => {
    const language = languageOf(`a${extension}`);
    const lacks = { coverage: !reports && !WATCHED.test(language ?? ""), mutants: !language };
    const kinds = KINDS.filter(
      ({ id, testsChange }) => testsChange && modeOf(id, settings) !== "off" && !lacks[id as "mutants"],
    );
    return kinds.map(({ id }) => id).join(", ") || "none";
  };
  const prospects = [...Map.groupBy(extensions, offer)].map(([kinds, those]): Prospect => {
    const detail = `${listOf(those.map(([extension]) => extension))}: ${kinds}`;
    return kinds.includes("coverage") || modeOf("coverage", settings) === "off"
      ? { detail }
      : { detail, fix: `${REPORT}.` };
  });
  const unconfined = prospects.length > 0 && modeOf("mutants", settings) !== "off" && (await whyNoSandbox());
  const fix =
    process.platform === "linux" ? "Install the package bubblewrap, and allow it user namespaces." : "Use WSL.";
  return unconfined ? [...prospects, { detail: `mutants only empty functions, since ${unconfined}`, fix }] : prospects;
}
