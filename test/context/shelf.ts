import type { Readers } from "../../src/roles/readers.ts";
import { findProject } from "../../src/system/project.ts";
import { type SandboxOptions, sandbox } from "../support/sandbox.ts";

export const CODE = {
  "README.md": "# Shelf\n",
  "src/cli/main.ts": 'import { lend } from "../loans/ledger.ts";\nlend(1);\n',
  "src/loans/ledger.ts": "export function lend(count) {\n  return 9 - count;\n}\n",
  "src/loans/format.ts": "export const format = String;\n",
  "src/photos/crop.ts": "export const crop = 1;\n",
  "tests/ledger.test.ts": 'import { lend } from "../src/loans/ledger.ts";\nlend(2);\n',
};

export const MANIFEST = {
  schemaVersion: 2,
  edcVersion: "2.0.0",
  repoContextFile: "edc-context/index.md",
  reports: { issues: "edc-context/reports/issues.md" },
  policy: { defaultMode: "inject", unmatchedPathPolicy: "warn-allow" },
  modules: [
    {
      name: "cli",
      doc: "edc-context/modules/cli.md",
      summary: "Prints.",
      priority: 110,
      owner: "desk",
      match: { exactFiles: ["src/loans/format.ts"], prefixes: ["src/"] },
    },
    {
      name: "loans",
      doc: "edc-context/modules/loans.md",
      priority: 100,
      match: { prefixes: ["src/loans/"], globs: ["tests/ledger*.ts"] },
    },
  ],
  unmapped: { allowedGlobs: ["*.md"] },
  sourceCommit: "1".repeat(40),
};

export const edc = (changes: object = {}) => ({
  ...CODE,
  "edc-context/manifest.json": JSON.stringify({ ...MANIFEST, ...changes }, null, 2),
  "edc-context/index.md": "# NOTE-INDEX\n\n## Module table\n| [cli](modules/cli.md) |\n| [loans](modules/loans.md) |\n",
  "edc-context/modules/cli.md": "# Module: cli\n\n## Purpose\nNOTE-CLI\n",
  "edc-context/modules/loans.md": "# Module: loans\n\n## Invariants\n- NOTE-LOANS\n",
});

/** Stands in for the model: each draft names its module and the run that wrote it. */
export async function shelf(options: SandboxOptions = {}) {
  const box = await sandbox({ files: CODE, ...options });
  const project = await findProject(box.dir, box.agentDir);
  let runs = 0;
  const run = async (use, order: object = {}, failing: string[] = []) => {
    const asked: string[] = [];
    const round = ++runs;
    const read = async ({ name, submission }) => {
      const module = name.replace("note ", "");
      asked.push(module);
      if (failing.includes(module)) return { ended: "failed", reason: "It timed out." };
      const draft = { purpose: `Is ${module} ${round}.`, invariants: [`Rule ${round}.`, "Lasting."] };
      return { ended: "completed", ...(await submission.take(submission.prepare(draft), true)) };
    };
    const readers = { window: 100_000, read, spent: () => ({ tokens: 0, dollars: 0 }) } as unknown as Readers;
    return { ...(await use(project, order, async () => readers, {})), asked: asked.sort() };
  };
  return { box, project, run };
}
