/** Where reviews are kept. */
import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Static } from "typebox";
import { Type } from "typebox";
import writeFileAtomic from "write-file-atomic";
import { isReviewReport } from "../proof/review-report.ts";
import { FindingSchema } from "../roles/findings.ts";
import { readCache, writeCache } from "../system/cache-file.ts";
import { digest } from "../system/digest.ts";
import { listFolder } from "../system/files.ts";
import { timestamp } from "../system/jobs.ts";
import type { Project } from "../system/project.ts";
import { reviewMarkdown } from "./markdown.ts";
import type { Review } from "./review.ts";
import { reviewSarif } from "./sarif.ts";

const MAX_NAME_CHARS = 40;
const MAX_KEPT = 30;

const LastSchema = Type.Object({
  description: Type.String(),
  verdict: Type.String(),
  findings: Type.Array(FindingSchema),
});

export function reviewFolder(project: Project): string {
  return join(project.local, "review");
}

function lastPath(project: Project): string {
  return join(reviewFolder(project), `last-${digest([project.worktree, project.prefix])}.json`);
}

/** The latest review made in this worktree, for what shows findings beside the code. */
export function lastReview(project: Project): Static<typeof LastSchema> | undefined {
  return readCache(lastPath(project), LastSchema);
}

/** Returns the report's name in the project's root. A rerun replaces it, so a copy stays under git's folder. */
export function saveReport(project: Project, review: Review): string {
  const { subject, verdict, findings } = review;
  const now = timestamp();
  const text = reviewMarkdown(review, now);
  const stem = `review-${subject.name.replace(/[^\w.-]/g, "-").slice(0, MAX_NAME_CHARS)}`;
  const copies = join(reviewFolder(project), "reports");
  mkdirSync(copies, { recursive: true });
  writeFileAtomic.sync(join(copies, `${now.replace(/[-:]/g, "")}-${stem}.md`), text);
  for (const old of listFolder(copies).slice(0, -MAX_KEPT)) rmSync(join(copies, old), { force: true });
  writeCache(lastPath(project), { description: subject.description, verdict, findings });

  for (let count = 1; ; count++) {
    const name = `${stem}${count > 1 ? `-${count}` : ""}.md`;
    // A file of that name may be somebody's own writing.
    if (lstatSync(join(project.root, name), { throwIfNoEntry: false }) && !isReviewReport(project.root, name)) continue;
    writeFileAtomic.sync(join(project.root, name), text);
    return name;
  }
}

export function saveSarif(project: Project, review: Review, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, `${JSON.stringify(reviewSarif(project, review), null, 2)}\n`);
}
