/** Gathers the tests of one run of a check, from its log and from the reports that it wrote meanwhile. */

import { randomUUID } from "node:crypto";
import { globSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { lazily } from "../../system/lazily.ts";
import { WHOLE_LOG_BYTES } from "../../system/process/run-command-log.ts";
import type { Project } from "../../system/project.ts";
import type { Redact } from "../../system/secrets/redact.ts";
import type { Check } from "../../system/settings/schema.ts";
import { withoutEmptySuites } from "./empty-suites.ts";
import type { TestRun } from "./read.ts";
import { askForNames } from "./reporters.ts";

const MAX_REPORT_BYTES = 64 * 1024 * 1024;
const USUAL_REPORTS = [
  "{junit,test-results,report}*.xml",
  "{reports,test-results,test-reports,coverage}/*.xml",
  "{,*/}target/{surefire,failsafe}-reports/*.xml",
  "target/nextest/*/*.xml",
  "{,*/}build/test-results/*/*.xml",
];
/** Spares a noisy build the cost of having its whole log read. */
const SPEAKS_OF_TESTS = /test|pass|fail|^[ \t]*(?:not )?ok\b|^1\.\./im;

const CUT = /^\[… \d+ bytes omitted …\]$/m;

/** `ran` is unknown where the middle of the log was lost. */
export type Collected = Pick<TestRun, "tests"> & { ran: number | undefined };

export interface Collector {
  /** The check's command, asked to name its tests. */
  command: string;
  /** With the package script that it runs. */
  text: string;
  /** `output` is the start and the end of the log. */
  read(output: string, log: string): Promise<Collected | undefined>;
}

export function collectTests(project: Project, check: Check, cwd: string, redact: Redact): Collector {
  mkdirSync(join(project.local, "tmp"), { recursive: true });
  const own = join(project.local, "tmp", `report-${randomUUID()}`);
  const { command, text } = askForNames(check.run, cwd, own);
  const named = text.split(/[\s=>'":]+/).filter((word) => /\.(?:xml|tap|json|jsonl)$/.test(word) && !/[*?]/.test(word));
  const stamps = (): Map<string, string> => {
    const paths = [own, ...named, ...globSync([...USUAL_REPORTS, ...(check.report ? [check.report] : [])], { cwd })];
    return new Map(
      paths.flatMap((path) => {
        const stats = statSync(resolve(cwd, path), { throwIfNoEntry: false, bigint: true });
        const readable = stats?.isFile() && stats.size <= MAX_REPORT_BYTES;
        return readable ? [[resolve(cwd, path), `${stats?.ino} ${stats?.mtimeNs}`]] : [];
      }),
    );
  };
  const before = stamps();
  return {
    command,
    text,
    async read(output, log) {
      // A report that an earlier run left says nothing of this content.
      const reports = [...stamps()].flatMap(([path, stamp]) =>
        before.get(path) === stamp ? [] : readFileSync(path, "utf8"),
      );
      rmSync(own, { force: true });
      if (reports.length === 0 && !SPEAKS_OF_TESTS.test(output)) return undefined;
      // A log that is full has a gap too, so reading it would cost much and settle nothing.
      const isWhole = CUT.test(output) && statSync(log).size <= WHOLE_LOG_BYTES;
      return interpret(isWhole ? readFileSync(log, "utf8") : output, reports, { check, text, cwd, redact });
    },
  };
}

/** `text` is the command with the package script that it runs. */
async function interpret(
  output: string,
  reports: readonly string[],
  { check, text, cwd, redact }: { check: Check; text: string; cwd: string; redact: Redact },
): Promise<Collected | undefined> {
  const { matchedNothing, readTestRun } = await lazily(() => import("./read.ts"));
  const read = readTestRun(output, reports, {
    ofTests: /test|spec|jest|mocha/i.test(`${check.name} ${text.replace(/\S*\.xml/g, "")}`),
  });
  if (!read) return undefined;
  const run = await withoutEmptySuites(read, [output, ...reports], cwd);
  // A file's path must read the same from any checkout.
  const names = run.tests.map(({ name }) => name.replaceAll(`${cwd}/`, ""));
  const shown = redact(names.join("\n")).split("\n");
  const tests = run.tests.map((test, at) => ({ ...test, name: shown[at] ?? "" }));
  if (reports.length === 0 && CUT.test(output)) return { ran: undefined, tests };
  return matchedNothing(text, run) ? { ran: 0, tests: [] } : { ran: run.ran, tests };
}
