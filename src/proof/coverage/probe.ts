/**
 * Watches one run of a check. The programs in bin/probes/ read `plan.json` from a folder of the run's own, and append a
 * JSON array to its file `events` for each thing that they see:
 *
 *   load, runtime, path       a file of the project was loaded
 *   reach, path, test         a watched file was loaded, after that test file; null if it was through build output
 *   hit, path, index, test    a watched statement ran
 *   unknown, path, index      it cannot be watched
 *   fresh, file               a dependency that is newer than the change was loaded
 *   blind, why                code may run where no probe is
 */

import {
  copyFileSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join, posix, resolve } from "node:path";
import which from "which";
import { digest } from "../../system/digest.ts";
import { errorText, Fault, unlessFault } from "../../system/fault.ts";
import { foldersOf } from "../../system/globs.ts";
import { parseJson } from "../../system/json.ts";
import { lazily } from "../../system/lazily.ts";
import { PACKAGE_ROOT } from "../../system/package.ts";
import type { Project } from "../../system/project.ts";
import type { Check } from "../../system/settings/schema.ts";
import { listFolder, readOptional } from "../../system/storage/files.ts";
import { isConfiguration, isNamedAsTest, isTestFile } from "../file-kinds.ts";
import type { Coverage, Point, Watch } from "./record.ts";

const PROBES = join(PACKAGE_ROOT, "bin", "probes");
const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte)$/;
/** For the probes, which only have to tell which test was running. */
const TEST_SCRIPT = /[._-](?:test|spec)\.\w+$|(?:^|\/)(?:(?:tests?|spec|__tests__)\/.*[jt]sx?|test\w*\.py)$/;
const MAX_REPORT_BYTES = 128 * 1024 * 1024;
const MAX_NAMED = 50;

export interface Probe {
  command: string;
  env: Record<string, string>;
  /** Whether this output of a failed run speaks of the probe, or of a test that it may have slowed. */
  isBlamed(output: string): boolean;
  read(): Promise<Coverage>;
  remove(): void;
}

/** `text` is the command with the package script that it runs. */
export function startProbe(
  project: Project,
  check: Check,
  cwd: string,
  watch: Watch,
  run: { command: string; text: string },
): Probe {
  mkdirSync(join(project.local, "tmp"), { recursive: true });
  const folder = mkdtempSync(join(project.local, "tmp", "probe-"));
  const plan = { root: cwd, files: watch.files, since: watch.since, tests: TEST_SCRIPT.source };
  writeFileSync(join(folder, "plan.json"), JSON.stringify(plan));
  writeFileSync(join(folder, "events"), "");
  const inherited = { ...process.env, ...project.commandEnv };
  const paths = Object.keys(watch.files);
  const env: Record<string, string> = { BELAY_PROBE: folder };
  const shims: string[] = [];
  let { command } = run;

  // Both are always loaded, since a check that runs only the one shows that the other's code did not run.
  env.BELAY_PROBE_NODE = `--require ${JSON.stringify(join(PROBES, "node.cjs"))}`;
  env.NODE_OPTIONS = [env.BELAY_PROBE_NODE, inherited.NODE_OPTIONS].filter(Boolean).join(" ");
  if (run.text.includes("NODE_OPTIONS") && paths.some((path) => SCRIPT.test(path))) shims.push("node");
  copyFileSync(join(PROBES, "sitecustomize.py"), join(folder, "sitecustomize.py"));
  env.PYTHONPATH = [folder, inherited.PYTHONPATH].filter(Boolean).join(delimiter);
  if (paths.some((path) => path.endsWith(".py"))) {
    shims.push("python", "python3", "pytest");
    command = command.replace(/(?<=^|[\s;&(])PYTHONPATH=(?=\S)/g, `$&"$BELAY_PROBE${delimiter}"`);
  }
  const goFiles = importPaths(cwd, paths);
  if (paths.some((path) => path.endsWith(".go"))) {
    shims.push("go");
    env.BELAY_PROBE_GO = [...new Set([...goFiles.values()].map(posix.dirname))].join();
  }
  const real =
    process.platform === "win32"
      ? []
      : shims.filter((name) => which.sync(name, { nothrow: true, path: inherited.PATH }));
  if (real.length > 0) {
    mkdirSync(join(folder, "bin"));
    for (const name of real) symlinkSync(join(PROBES, "shim.sh"), join(folder, "bin", name));
    env.PATH = [join(folder, "bin"), inherited.PATH].join(delimiter);
  }

  const reports = (): [string, string][] =>
    (check.coverage ? globSync(check.coverage, { cwd }) : []).map((path) => {
      const stats = statSync(resolve(cwd, path), { bigint: true });
      return [path, `${stats.ino} ${stats.mtimeNs}`];
    });
  const before = new Map(reports());
  return {
    command,
    env,
    isBlamed: (output) =>
      output.includes(folder) || output.includes(PROBES) || /-cover(?:pkg|profile)|timed? ?out\b/i.test(output),
    async read() {
      const coverage = fromEvents(readFileSync(join(folder, "events"), "utf8"), watch);
      await addGoProfiles(coverage, watch, folder, goFiles);
      // A report that an earlier run left says nothing of this content.
      const written = reports().flatMap(([path, stamp]) => (before.get(path) === stamp ? [] : path));
      if (check.coverage && written.length === 0) coverage.blind = `${check.name} did not write ${check.coverage}`;
      for (const path of written) await addReport(coverage, watch, cwd, path);
      return coverage;
    },
    remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }),
  };
}

export function fromEvents(text: string, watch: Watch): Coverage {
  const [runtimes, tests, ignored, fresh] = [
    new Set<string>(),
    new Set<string | null>(),
    new Set<string>(),
    new Set<string>(),
  ];
  const seen = new Map<string, { ran: Set<number>; unknown: Set<number> }>();
  const hitters = new Set<string>();
  const entries = new Set(watch.ignored);
  const coverage: Pick<Coverage, "blind"> = {};
  for (const line of new Set(text.split("\n"))) {
    const event = parseJson(line);
    const [kind, first, second, third] = Array.isArray(event) ? event : [];
    if (kind === "load") {
      if (!isConfiguration(second)) runtimes.add(first);
      if (!isConfiguration(second) && [second, ...foldersOf(second)].some((one) => entries.has(one)))
        ignored.add(second);
    } else if (kind === "fresh") fresh.add(first);
    else if (kind === "blind") coverage.blind = first;
    else if (kind) {
      const file = seen.get(first) ?? { ran: new Set(), unknown: new Set() };
      seen.set(first, file);
      if (kind !== "reach") file[kind === "hit" ? "ran" : "unknown"].add(second);
      const test = kind === "reach" ? second : third;
      if (test === null || (test && !isTestFile(first) && (isNamedAsTest(test) || kind === "hit")))
        (kind === "hit" ? hitters : tests).add(test);
    }
  }
  const files = [...seen].map(([path, { ran, unknown }]) => [
    path,
    { ran: [...ran], unknown: [...unknown.difference(ran)] },
  ]);
  const some = <T>(all: Set<T>): T[] => [...all].slice(0, MAX_NAMED);
  return {
    ...coverage,
    of: digest(watch.files),
    runtimes: [...runtimes],
    files: Object.fromEntries(files),
    tests: tests.has(null) ? [null] : hitters.size > 0 ? some(hitters) : some(tests),
    ignored: some(ignored),
    fresh: some(fresh),
  };
}

function addFile(coverage: Coverage, watch: Watch, path: string, ran: (point: Point) => boolean | undefined): void {
  const earlier = new Set(coverage.files[path]?.ran);
  const states = (watch.files[path] ?? []).map((point, index) => earlier.has(index) || ran(point));
  const indexes = (state: boolean | undefined): number[] =>
    states.flatMap((one, index) => (one === state ? index : []));
  coverage.files[path] = { ran: indexes(true), unknown: indexes(undefined) };
}

const reportReaders = (): Promise<typeof import("./reports.ts")> => lazily(() => import("./reports.ts"));

async function addReport(coverage: Coverage, watch: Watch, cwd: string, file: string): Promise<void> {
  const { linesFor, ranByLines, readReport } = await reportReaders();
  const report = await unlessFault(() => readReport(readOptional(resolve(cwd, file), MAX_REPORT_BYTES) ?? ""));
  if (report instanceof Fault) {
    coverage.blind = `${file} cannot be read: ${errorText(report)}`;
    return;
  }
  for (const name of report.keys()) {
    const runtime = `report ${posix.extname(name)}`;
    if (!coverage.runtimes.includes(runtime)) coverage.runtimes.push(runtime);
  }
  for (const path of Object.keys(watch.files)) {
    const lines = linesFor(report, cwd.replaceAll("\\", "/"), path);
    if (lines) addFile(coverage, watch, path, (point) => ranByLines(lines, point));
  }
}

async function addGoProfiles(
  coverage: Coverage,
  watch: Watch,
  folder: string,
  names: Map<string, string>,
): Promise<void> {
  const profiles = listFolder(folder).filter((name) => name.startsWith("go-"));
  if (profiles.length === 0) return;
  const { ranByBlocks, readGoProfile } = await reportReaders();
  const text = profiles.map((name) => readFileSync(join(folder, name), "utf8")).join("\n");
  const blocks = readGoProfile(text, new Set(names.values()));
  const packages = new Set([...blocks.keys()].map(posix.dirname));
  coverage.runtimes.push("go");
  for (const [path, name] of names) {
    // A file that its package's profile lacks was not built for this system.
    if (packages.has(posix.dirname(name)))
      addFile(coverage, watch, path, (point) => ranByBlocks(blocks.get(name) ?? [], point));
  }
}

/** The name by which Go's profile knows each watched file of source. */
function importPaths(root: string, paths: readonly string[]): Map<string, string> {
  const names = new Map<string, string>();
  for (const path of paths.filter((one) => one.endsWith(".go") && !one.endsWith("_test.go"))) {
    for (const folder of ["", ...foldersOf(path)].sort((a, b) => a.length - b.length)) {
      const module = /^module\s+"?([^\s"]+)/m.exec(readOptional(join(root, folder, "go.mod"), 2 ** 20) ?? "")?.[1];
      if (module) names.set(path, `${module}/${path.slice(folder.length)}`);
    }
  }
  return names;
}
