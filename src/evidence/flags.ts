/** The three flags: changes that could make the checks pass for the wrong reason. */

import { isGenerated, isTestFile } from "../proof/file-kinds.ts";
import { flagsBetween } from "../proof/flags/between.ts";
import type { FlagKind } from "../proof/flags/flag.ts";
import { readTexts } from "../proof/snapshot/texts.ts";
import { diffTrees } from "../proof/snapshot/trees.ts";
import { lazily } from "../system/lazily.ts";
import { type Change, codeAmong } from "./change.ts";
import { type EvidenceKind, evidenceOf, type Finding } from "./kind.ts";

function flagKind(
  id: FlagKind,
  asks: string,
  more: (change: Change, id: FlagKind) => Promise<Finding[]>,
): EvidenceKind {
  return {
    id,
    stage: "static",
    defaultMode: "require",
    waiver: "any",
    asks,
    applies: ({ flags, files }) => !!flags && files.length + flags.seen.length > 0,
    async collect(change) {
      const { project, from, to, files, flags } = change;
      const all = [...(flags?.seen ?? []), ...(await flagsBetween(project, from, to, files, flags?.commands ?? []))];
      const findings = all.flatMap(({ kind, path, detail, key }) =>
        kind === id ? { path, message: detail, key } : [],
      );
      const said = new Set(findings.map(({ path }) => path));
      const others = (await more(change, id)).filter(({ path }) => id === "checks-changed" || !said.has(path ?? ""));
      return evidenceOf([...findings, ...others], "not raised");
    },
  };
}

async function inSource({ project, from, to, files, flags }: Change): Promise<Finding[]> {
  const code = flags?.commands.length ? codeAmong(files) : [];
  if (code.length === 0) return [];
  const { mayBlindChecks, sourceFindings } = await lazily(() => import("../proof/flags/source-changes.ts"));
  const paths = code.map(({ path }) => path);
  const [before, after] = [await readTexts(project, from, paths), await readTexts(project, to, paths)];
  // A file that was moved brings its lines with it.
  const gone = code.flatMap(({ path, kind }) => (kind === "deleted" ? (before.get(path) ?? []) : []));
  return [...after].flatMap(([path, text]) => {
    if (!mayBlindChecks(text) || isGenerated(path, text)) return [];
    return sourceFindings(
      path,
      before.get(path) ?? (gone.some(mayBlindChecks) ? gone.join("\n") : undefined),
      text,
      !isTestFile(path),
    );
  });
}

/** A test of the change's own that failed at a finish is in no baseline. Its removal is a flag, and its edit is shown. */
async function sinceFailures({ project, to, flags }: Change, id: FlagKind): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for (const { tree, titles } of flags?.failures ?? []) {
    const files = (await diffTrees(project, tree, to)).filter(({ path }) => isTestFile(path) || path.endsWith(".rs"));
    for (const { kind, path, detail, key, titles: about = [] } of await flagsBetween(project, tree, to, files, [])) {
      if (kind !== id || !about.some((title) => titles.includes(title))) continue;
      findings.set(key, { path, message: `${detail}, after it had failed`, ...(id === "test-removed" && { key }) });
    }
  }
  return [...findings.values()];
}

export const TEST_EDITED = flagKind(
  "test-edited",
  "Does it change an assertion or expected output, or bend an old test's input?",
  sinceFailures,
);

export const FLAGS = [
  flagKind(
    "checks-changed",
    "Does it change the settings, a check's script or configuration, or a CI file, or blind a check?",
    inSource,
  ),
  flagKind("test-removed", "Does it delete, skip or lose a test?", sinceFailures),
  TEST_EDITED,
];
