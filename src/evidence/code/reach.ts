/** Which changed statements the checks ran, from what each was seen to do. These rules are pure. */

import { posix } from "node:path";
import { runsTests } from "../../proof/checks/results.ts";
import type { Coverage } from "../../proof/coverage/record.ts";
import { digest } from "../../system/digest.ts";
import type { Proven } from "../change.ts";
import { type ChangedFile, pointsOf } from "./changed-code.ts";
import type { Statement } from "./statements.ts";

export interface ReachedFile extends ChangedFile {
  statements: (Statement & { ran: boolean | undefined })[];
  loaded: boolean;
  /** Why it is unknown whether the rest of it ran. */
  unseen: string | undefined;
}

export function reachOf(
  code: readonly ChangedFile[],
  { runs, partial }: Pick<Proven, "runs" | "partial">,
): ReachedFile[] {
  const of = digest(pointsOf(code));
  const seen = runs.flatMap(({ result: { coverage } }) => (coverage?.of === of ? coverage : []));
  const unwatched = runs.find(({ check, result }) => {
    return runsTests(check, result) && (result.coverage?.of !== of || result.coverage.runtimes.length === 0);
  });
  const blind =
    seen.find((one) => one.blind)?.blind ??
    (unwatched &&
      (unwatched.result.coverage?.of === of
        ? `Belay cannot see what ${unwatched.check.name} runs`
        : `${unwatched.check.name} was not watched for this change`)) ??
    (partial ? "a check was deferred or waived" : undefined);

  return code.map((file) => {
    const entries = seen.flatMap(({ files }) => files[file.path] ?? []);
    const loaded = entries.length > 0;
    const unseen = blind ?? (loaded ? undefined : whyUnseen(file, seen));
    const [ran, unknown] = [new Set(entries.flatMap((one) => one.ran)), new Set(entries.flatMap((one) => one.unknown))];
    let index = -1;
    const statements = file.statements.map((statement) => {
      if (statement.declares) return { ...statement, ran: loaded || unseen ? undefined : false };
      index++;
      return { ...statement, ran: ran.has(index) || (unseen || unknown.has(index) ? undefined : false) };
    });
    return { ...file, statements, loaded, unseen };
  });
}

/** A file that nothing was seen to load did not run, provided that Belay would have seen it. */
function whyUnseen({ path, language, isTest }: ChangedFile, seen: readonly Coverage[]): string | undefined {
  const runtimes = seen.flatMap((one) => one.runtimes);
  const extension = posix.extname(path);
  const isScript = /script|tsx/.test(language ?? "");
  if (isScript && seen.some(({ ignored }) => ignored.some((one) => !one.endsWith(".py"))))
    return "the tests run build output";
  if (isScript || language === "python") return runtimes.length > 0 ? undefined : "no check was seen to run code";
  const covered = language === "go" ? runtimes.includes("go") : runtimes.includes(`report ${extension}`);
  return covered && !isTest ? undefined : `no check gives coverage of ${extension} files`;
}
