import type { Check } from "../../system/settings/schema.ts";
import { type Candidate, type Folder, openFolder, sourceFolderNames, upwards } from "./folder.ts";
import { withMake } from "./make.ts";
import { nodeChecks } from "./node.ts";
import { pythonChecks } from "./python.ts";

const CHEAPEST_FIRST: readonly Candidate["kind"][] = ["lint", "typecheck", "check", "test"];
const WITHOUT_PROSE = ["**", "!**/*.md", "!**/*.rst", "!**/LICENSE"];
const HOLDS_PROJECTS = new Set(["apps", "packages", "services", "libs", "crates"]);
const NOT_A_PROJECT = /^(?:docs?|examples?|samples?|templates?|fixtures|testdata)$/;

/**
 * Proposes a project's checks from its files, cheapest first, and runs nothing.
 * `top` is the git root, up to which lock files and wrappers are looked for.
 */
export function detectChecks(root: string, top: string = root): Check[] {
  const folder = openFolder(root, top);
  const own = candidatesIn(folder);
  const hasTests = own.some(({ kind }) => kind === "test" || kind === "check");
  const inner = hasTests ? [] : innerCandidates(folder);
  // A linter at the root is taken to cover the folders below it.
  const all = [...own, ...inner.filter(({ kind }) => !own.some((check) => check.kind === kind))];
  all.sort((a, b) => CHEAPEST_FIRST.indexOf(a.kind) - CHEAPEST_FIRST.indexOf(b.kind));

  const taken = new Set<string>();
  return all.map((candidate) => {
    const { kind, tool, run, readsProse } = candidate;
    const base = all.some((other) => other !== candidate && other.kind === kind)
      ? `${kind}-${tool.slice(0, 40)}`
      : kind;
    let name = base;
    for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
    taken.add(name);
    return { name, run, paths: readsProse ? ["**"] : [...WITHOUT_PROSE] };
  });
}

function candidatesIn(folder: Folder): Candidate[] {
  const languages = [nodeChecks, pythonChecks, goChecks, cargoChecks, jvmChecks];
  return withMake(
    folder,
    languages.flatMap((detect) => detect(folder)),
  );
}

/** For a root that only holds projects, such as `backend/` and `frontend/`, or `packages/*`. */
function innerCandidates(root: Folder): Candidate[] {
  const within = (parent: Folder, prefix: string): Candidate[] =>
    sourceFolderNames(parent)
      .filter((name) => !NOT_A_PROJECT.test(name))
      .flatMap((name) => {
        const folder = parent.child(name);
        const found = candidatesIn(folder);
        if (found.length === 0 && parent === root && HOLDS_PROJECTS.has(name)) return within(folder, `${name}/`);
        return found.map((check) => ({ ...check, tool: name, run: `cd ${prefix}${name} && ${check.run}` }));
      });
  return within(root, "");
}

function goChecks(folder: Folder): Candidate[] {
  return folder.has("go.mod") ? [{ kind: "test", tool: "go", run: "go test ./..." }] : [];
}

// Here and in Maven and Gradle, the run goes on after a failure, so that an old failure cannot hide a new one.
function cargoChecks(folder: Folder): Candidate[] {
  if (!folder.has("Cargo.toml")) return [];
  const manifest = folder.text("Cargo.toml");
  const isWorkspace = /^\[workspace[.\]]/m.test(manifest);
  const scope = isWorkspace && !/^default-members\b/m.test(manifest) ? " --workspace" : "";
  // Markdown included as documentation holds doctests. A workspace's members are too many to read.
  const readsProse = isWorkspace || /\.md"/.test(folder.text("src/lib.rs"));
  return [{ kind: "test", tool: "cargo", run: `cargo test${scope} --no-fail-fast`, readsProse }];
}

function jvmChecks(folder: Folder): Candidate[] {
  const isGradle = folder.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts");
  const gradlew = isGradle ? wrapper(folder, "gradlew") : undefined;
  const mvnw = wrapper(folder, "mvnw");
  // Two builds in one folder test the same sources, so one is enough.
  if (folder.has("pom.xml") && (mvnw || !gradlew)) {
    return [{ kind: "test", tool: "maven", run: `${mvnw ?? "mvn"} -B --fail-at-end test` }];
  }
  return isGradle ? [{ kind: "test", tool: "gradle", run: `${gradlew ?? "gradle"} test --continue` }] : [];
}

function wrapper(folder: Folder, name: string): string | undefined {
  for (const [depth, place] of upwards(folder).entries()) {
    if (!place.has(name)) continue;
    // A wrapper committed from Windows often lacks its executable bit.
    return `${place.isExecutable(name) ? "" : "bash "}${"../".repeat(depth) || "./"}${name}`;
  }
  return undefined;
}
