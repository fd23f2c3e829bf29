/** One small project, as each of the four tools would have left it. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { importAll } from "../../src/importers/import.ts";
import { readCatalogue } from "../../src/memory/catalogue.ts";
import { parsePlan } from "../../src/plan/parse.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

export const GEDPI = {
  ".ged/VERSION": "2\n",
  ".ged/PROJECT.md": `# Project

## Goal

Weigh each crate of apples.

## Users

- [Who picks?]

## Constraints

- The scale has no network.

## Repo Signals

- Detected languages: typescript
`,
  ".ged/PATTERNS.md": "# Patterns\n\n-\n",
  ".ged/DECISIONS.md": `# Decisions

## Entries

- Date: YYYY-MM-DD
  - Decision:
  - Why:
  - Impact:
- Date: 2026-03-04
  - Decision: Store grams
    as whole numbers.
  - Why: Fractions drifted.
`,
  ".ged/IDEAS.md": "# Ideas\n\n## Active ideas\n\n- Sort by variety.\n\n## Future ideas\n\n-\n",
  ".ged/IMPORT-STATE.json": '{"accepted":["CLAUDE.md"],"rejected":["GEMINI.md"],"pending":[".clinerules"]}',
  ".ged/SKILLS-STATE.json": '{"managed":[{"name":"ged-planning","source":"bundled"}]}',
  ".ged/project-skills/ged-planning/SKILL.md": "---\nname: ged-planning\ndescription: Plans\n---\n",
  ".ged/project-skills/scales/SKILL.md": "---\nname: scales\ndescription: Talks to the scale\n---\nZero it first.\n",
  ".ged/project-skills/scales/zero.sh": "echo '```'\n",
  ".ged/work/feat-tare/SPEC.md": "# SPEC: Tare\n\n## Problem\n\nCrates weigh something too.\n",
  ".ged/work/feat-tare/TASKS.md": `# Tasks

| ID | Title | Depends On | Status | Done Criteria | Skills |
| --- | --- | --- | --- | --- | --- |
| T01 | Weigh an empty crate | - | done | it is stored | - |
| T02 | Subtract it in \`src/tare.ts\` | T01 | in_progress | net is right; \`a | b\` prints | scales |
| T03 | Show gross \\| net | T02 | blocked | - | - |
`,
  ".ged/work/feat-tare/TESTS.md": "# Tests\n\n- touch ran.txt\n- Check: `touch ran.txt`\n",
  ".ged/work/zebra/TASKS.md": "# TASKS: Labels\n\n| ID | Task | Status |\n|---|---|---|\n| T01 | Print one | todo |\n",
  ".ged/work/first/TASKS.md": "# TASKS: First crate\n\n| ID | Task | Status |\n|---|---|---|\n| T01 | Weigh | done |\n",
  ".ged/work/root/SPEC.md": "# Spec\n\n## Problem\n\n## Risks\n",
  ".ged/runtime/feat-tare/STATE.md":
    "# State\n\nCurrent Phase: Build\nActive Task: T02\nBlockers: The scale is away; No cable fits\nNext Step: Subtract the tare.\n",
  ".ged/runtime/zebra/STATE.md": "# State\n\nActive Task: T01\nBlockers: None\nNext Step: Buy labels.\n",
  ".ged/runtime/feat-tare/checkpoints.json": '{\n  "schemaVersion": 3,\n  "lifecycleStatus": "verified"\n}\n',
};

export const GSD_LITE = {
  "gsd-lite/PROJECT.md": "# Orchard\n\n*Initialized: [date]*\n\n## What This Is\n\nA tally of crates.\n\n## Context\n",
  "gsd-lite/ARCHITECTURE.md": "# Architecture\n\n*Mapped: [date]*\n\n## Layout\n\n| Directory | Purpose |\n|---|---|\n",
  "gsd-lite/HISTORY.md": "# GSD-Lite History\n\n## Task: TASK-001 - Tally\n\n- [LOG-012]: Counted by hand\n",
  "gsd-lite/WORK.md": `# GSD-Lite Work Log

## 1. Current Understanding (Read First)

<active_task>
Task: TASK-002 - Daily totals
</active_task>

<blockers>
- The clock resets at night
</blockers>

<next_action>
Sum the crates
by day
</next_action>

## 3. Atomic Session Log (Chronological)

### [LOG-007] - [DECISION] - ~~Total by week~~ - Task: TASK-002 - **SUPERSEDED BY: LOG-008**
**Timestamp:** 2026-04-01 09:00

Pickers are paid weekly.

### [LOG-008] - [PIVOT] - Total by day - Task: TASK-002
**Timestamp:** 2026-04-02 09:30

\`\`\`md
### [LOG-500] - [EXEC] - Only an example
\`\`\`

📦 STATELESS HANDOFF
→ Next action: sum them

### [LOG-008] - [OUTREACH] - Asked the buyer - Task: TASK-002
**Timestamp:** 2026-04-03 11:00
`,
  "gsd-lite/INBOX.md": `# GSD-Lite Inbox

## Active Loops

### [LOOP-004] - Count pears too? - Status: Open
**Created:** 2026-04-02 | **Source:** TASK-002

## Resolved Loops

### [LOOP-003] - Count windfalls?
**Resolution:** No.

### [LOOP-005] - Added at the end - Status: Open
`,
};

export const SPEC_KIT = {
  ".specify/feature.json": '{"feature_directory":"specs/001-grades"}',
  ".specify/memory/constitution.md":
    "# Orchard Constitution\n\n## Core Principles\n\n### I. Offline\n\nNothing needs\na network.\n\n### [PRINCIPLE_2_NAME]\n\n[PRINCIPLE_2_DESCRIPTION]\n",
  "specs/001-grades/spec.md": `# Feature Specification: Grades

**Status**: Draft
**Input**: User description: "Grade apples by size"

## Requirements

- **FR-001**: Each apple MUST get
  one grade
- **SC-001**: A crate is graded in a minute
`,
  "specs/001-grades/tasks.md": `---
description: Tasks
---
# Tasks: Grades

## Format: \`[ID] [P?] [Story] Description\`

- **[P]**: may run beside others

<!--
- [ ] T000 An example
-->

## Phase 1: Setup

- [X] T001 Make src/grades/

## Phase 2: Sizes

### Tests

- [X] T002 [P] [US1] List the sizes
- [ ] T003 [P] [US1] Test small and/or large in test/size.test.ts

### Code

- [ ] T004 [US1] Measure in src/grades/size.ts (depends on T003)
`,
  "specs/001-grades/contracts/api.yaml": "paths: {}\n",
  "specs/002-prices/spec.md": "# Feature Specification: Prices\n\n- **FR-001**: A grade MUST have a price\n",
};

export const OPENSPEC = {
  "openspec/config.yaml": "schema: spec-driven\ncontext: |\n  Weights are metric.\n",
  "openspec/changes/add-bins/proposal.md": "## Why\n\nCrates are too small.\n\n## Impact\n\nThe shed.\n",
  "openspec/changes/add-bins/tasks.md":
    "## 1. Bins\n\n- [x] 1.1 Name them\n- [ ] 1.2 Add `src/bin.ts`\n  - [ ] 1.2.1 Cap it\n",
  "openspec/changes/add-bins/specs/store/bins/spec.md": `## ADDED Requirements

### Requirement: Bin size
A bin SHALL hold 20 crates.

#### Scenario: Full
- **WHEN** one more arrives
- **THEN** it is refused

## REMOVED Requirements

### Requirement: Sacks
**Reason**: They bruise.
`,
};

export const EVERYTHING = { ...GEDPI, ...GSD_LITE, ...SPEC_KIT, ...OPENSPEC };

/** Every file under a folder, with its text. */
export function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => path.replaceAll("\\", "/"));
  const files = paths.filter((path) => statSync(join(folder, path)).isFile()).sort();
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

export async function orchard(files, { branch = "feat/Tare" } = {}) {
  const box = await sandbox({ files, commit: false });
  box.git("symbolic-ref", "HEAD", `refs/heads/${branch}`);
  const project = await findProject(box.dir, box.agentDir);
  const memory = () => filesIn(join(box.dir, ".belay"));
  return {
    box,
    project,
    memory,
    run: (dryRun = false) => importAll(project, { dryRun, home: box.home }),
    notes: () => readCatalogue(project).notes,
    /** By folder, less the ending that makes its id unique. */
    plans: () =>
      Object.fromEntries(
        Object.entries(memory())
          .filter(([path]) => path.endsWith("/PLAN.md"))
          .map(([path, text]) => [path.replace(/-\w{6}\/PLAN.md/, ""), { ...parsePlan(text), text }]),
      ),
  };
}
