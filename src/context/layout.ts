/** Gives modules their place in a manifest. */
import type { Manifest } from "./manifest.ts";
import { docPath } from "./notes.ts";
import type { Proposal } from "./propose.ts";

/** A module of the same name in `earlier` hands down the keys that Belay does not know. */
export function withProposal(folder: string, manifest: Manifest, proposal: Proposal, earlier?: Manifest): Manifest {
  const added = proposal.modules.map(({ name, priority, match }) => {
    const { summary: _rewritten, ...unknown } = earlier?.modules.find((one) => one.name === name) ?? { summary: "" };
    return { ...unknown, name, doc: docPath(folder, name), priority, match };
  });
  const allowedGlobs = [...new Set([...(manifest.unmapped?.allowedGlobs ?? []), ...proposal.allowed])];
  return { ...manifest, modules: [...manifest.modules, ...added], unmapped: { ...manifest.unmapped, allowedGlobs } };
}

/** A manifest with no modules, which keeps the policy and the unknown keys of the one before it. */
export function emptied(folder: string, earlier: Manifest | undefined, ignore: readonly string[] = []): Manifest {
  // Without `edcVersion`, the new globs are read as they are meant.
  const { edcVersion: _edc, sourceCommit: _commit, ...kept } = earlier ?? { modules: [] };
  return {
    schemaVersion: 2,
    repoContextFile: `${folder}/index.md`,
    ...kept,
    policy: { defaultMode: "advisory", unmatchedPathPolicy: "warn-allow", ...earlier?.policy },
    modules: [],
    belay: { v: 1, ignore: ignore.length > 0 ? [...ignore] : undefined, modules: [] },
  };
}
