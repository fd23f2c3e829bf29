import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import coerce from "semver/functions/coerce.js";
import gte from "semver/functions/gte.js";
import { ailmentsOf } from "../../context/health.ts";
import { modeOf } from "../../context/manifest.ts";
import { openNotes } from "../../context/notes.ts";
import { standingOf } from "../../context/staleness.ts";
import { assertKnownFormat } from "../../memory/format.ts";
import { mayHaveMemory } from "../../memory/places.ts";
import { lintCheck } from "../../proof/checks/lint.ts";
import { errorText } from "../../system/fault.ts";
import { git, tryGit } from "../../system/git/git.ts";
import { lazily } from "../../system/lazily.ts";
import { packageVersions } from "../../system/package.ts";
import { findBash } from "../../system/process/bash.ts";
import type { Project } from "../../system/project.ts";
import type { Check, Settings } from "../../system/settings/schema.ts";
import { listOf, plural, printable } from "../../system/text/wording.ts";
import { remember } from "../../work/records/recall.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import { examineSetup } from "./doctor-setup.ts";

interface Finding {
  name: string;
  status: "ok" | "warning" | "error";
  detail: string;
  fix?: string;
}

const ok = (name: string, detail: string): Finding => ({ name, status: "ok", detail });
const warning = (name: string, detail: string, fix: string): Finding => ({ name, status: "warning", detail, fix });
const error = (name: string, detail: string, fix?: string): Finding => ({ name, status: "error", detail, fix });

export async function doctor(_invocation: Invocation, io: Console): Promise<Answer> {
  const wanted = packageVersions().pi;
  const probes: Record<string, () => Promise<Finding | Finding[]>> = {
    node: async () =>
      gte(process.versions.node, "22.19.0")
        ? ok("node", process.versions.node)
        : error("node", `${process.versions.node} is too old`, "Install Node 22.19 or later, or start with `belay`."),
    pi: async () => {
      const found = await io.piVersion();
      return found === wanted
        ? ok("pi", found)
        : warning(
            "pi",
            `${found ?? "not found"}; Belay is made for ${wanted}`,
            "Install Belay again, and start it with `belay`.",
          );
    },
    git: async () => {
      const version = /\d[\d.]*/.exec(await git({ top: io.cwd, env: {} }, ["--version"]))?.[0] ?? "0";
      return gte(coerce(version) ?? "0.0.0", "2.36.0")
        ? ok("git", version)
        : error("git", `${version} is too old`, "Install git 2.36 or later.");
    },
    bash: async () => ok("bash", findBash()),
    repository: async () => examineRepository(await io.project()),
    state: async () => {
      const project = await io.project();
      return withoutTrace(project, (probed) => examineState(probed, project.local));
    },
    memory: async () => withoutTrace(await io.project(), examineMemory),
    context: async () => withoutTrace(await io.project(), examineNotes),
    setup: async () => examineSetup(await io.project()),
  };
  const findings: Finding[] = [];
  for (const [name, probe] of Object.entries(probes)) {
    findings.push(...[await probe().catch((cause) => error(name, errorText(cause)))].flat());
  }
  const healthy = findings.every(({ status }) => status !== "error");
  const lines = findings.map(
    ({ name, status, detail, fix }) =>
      `${status.padEnd(8)}${name.padEnd(12)}${detail}${fix ? `\n${" ".repeat(20)}${fix}` : ""}`,
  );
  return { code: healthy ? 0 : 2, text: lines.join("\n"), json: { ok: healthy, findings } };
}

async function examineRepository(project: Project): Promise<Finding> {
  if (!project.hasGit)
    return warning("repository", `${project.root} is not in one, so commits are off`, "Run `git init`.");
  const identity = await tryGit(project.repo, ["var", "GIT_COMMITTER_IDENT"]);
  return identity.ok
    ? ok("repository", project.root)
    : warning("repository", "git has no identity to commit with", "Set `git config user.name` and `user.email`.");
}

async function examineState(project: Project, local: string): Promise<Finding[]> {
  assertKnownFormat(project);
  const { problems, on, proposedChecks, confirmedChecks, settings } = await syncAndLoad(project);
  const checks = proposedChecks ?? confirmedChecks ?? [];
  const findings = problems.map((problem) => error("files", problem, "Repair that line; Belay never rewrites it."));
  if (problems.length === 0) findings.push(ok("state", local));
  if (!on) findings.push(warning("state", "Belay is switched off here", "Run `belay on`."));
  if (checks.length === 0)
    findings.push(warning("checks", "none, so nothing can be proven", "Run `belay init` and name them."));
  else if (proposedChecks) findings.push(warning("checks", "not confirmed on this machine", "Run `belay trust`."));
  for (const { name, run } of checks) {
    const reason = lintCheck(run, { root: project.root, planned: () => false });
    findings.push(reason ? warning("check", `${name}: ${run}`, reason) : ok("check", `${name}: ${run}`));
  }
  return checks.length > 0 ? [...findings, ...(await examineEvidence(project, checks, settings))] : findings;
}

async function examineEvidence(project: Project, checks: readonly Check[], { evidence }: Settings): Promise<Finding[]> {
  const { prospectsOf } = await lazily(() => import("../../evidence/prospects.ts"));
  const prospects = await prospectsOf(project, checks, evidence);
  return prospects.map(({ detail, fix }) => (fix ? warning("evidence", detail, fix) : ok("evidence", detail)));
}

async function examineMemory(project: Project): Promise<Finding[]> {
  if (!mayHaveMemory(project)) return [];
  const { notes, problems } = await remember(project);
  const twins = notes.filter(({ id, ref }) => ref !== id).map(({ ref }) => ref);
  const conflicted = [...new Set(notes.map(({ source }) => source))].filter(({ text }) => /^<{7} /m.test(text));
  return [
    ...problems.map((problem) => warning("memory", problem, "The other files are still read.")),
    ...conflicted.map(({ path }) => warning("memory", `${path} holds a merge conflict`, "Keep both sides.")),
    ok(
      "memory",
      `${plural(notes.length, "note")}${twins.length > 0 ? `; branches shared ids, so these have a letter: ${listOf(twins)}` : ""}`,
    ),
  ];
}

async function examineNotes(project: Project): Promise<Finding[]> {
  const notes = openNotes(project);
  if (!notes) return [];
  const ailments = await ailmentsOf(project, notes, await standingOf(project, notes));
  if (ailments.length > 0) return ailments.map((one) => ({ name: "context", ...one, detail: printable(one.detail) }));
  return [
    ok("context", `${plural(notes.docs.size, "fresh note")} in ${notes.folder}/, in ${modeOf(notes.manifest)} mode`),
  ];
}

/** Looking at a project makes its local state. Where there is none yet, a folder that is thrown away stands in. */
async function withoutTrace<T>(project: Project, job: (project: Project) => Promise<T>): Promise<T> {
  if (existsSync(project.local)) return job(project);
  const local = mkdtempSync(join(tmpdir(), "belay-doctor-"));
  const gitDir = join(local, basename(project.gitDir));
  const repo = { ...project.repo, env: { ...project.repo.env, GIT_DIR: gitDir } };
  try {
    return await job({ ...project, local, ...(!project.hasGit && { gitDir, commonDir: gitDir, repo }) });
  } finally {
    rmSync(local, { recursive: true, force: true });
  }
}
