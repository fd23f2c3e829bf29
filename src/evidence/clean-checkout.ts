import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Trial } from "../proof/checkout/run-on-tree.ts";
import { lazily } from "../system/lazily.ts";
import { listOf } from "../system/text/wording.ts";
import { type Evidence, type EvidenceKind, type Finding, unavailable, verdict } from "./kind.ts";

const INSTALLS = Object.entries({
  "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
  "yarn.lock": "yarn install --frozen-lockfile",
  "bun.lock": "bun install --frozen-lockfile",
  "package-lock.json": "npm ci",
  "package.json": "npm install --no-package-lock",
  "uv.lock": "uv sync --locked",
  "poetry.lock": "poetry install",
});

const passes = (trial: Trial | undefined): boolean => !!trial && "result" in trial && trial.result.status === "passed";

export const cleanCheckout: EvidenceKind = {
  id: "clean-checkout",
  stage: "deep",
  defaultMode: "require",
  waiver: "any",
  asks: "Do the checks pass on the commit alone?",
  advice: {
    heading: "The checks fail on the commit alone",
    model: "Move what it needs out of the ignored path, or stop ignoring it in .gitignore. Then call belay_finish.",
    person:
      "Move what it needs out of the ignored path, or stop ignoring it. Or accept that with `belay waive clean-checkout`.",
  },
  applies: ({ project, proof }) => project.hasGit && !!proof?.workingTree,
  async collect(change, { lab }) {
    const { project, proof, from, to } = change;
    const { ignoredImported, ignoredWritten, localCauses } = await lazily(() => import("./lab/beyond-commit.ts"));
    const code = await lab().code();
    const written = [...new Set([...ignoredImported(change, code), ...ignoredWritten(change)])];
    const causes = await localCauses(change, code);
    const local = (evidence: Evidence, more: Finding[] = []): Evidence => {
      const findings = [...evidence.findings, ...causes, ...more];
      return { ...evidence, findings, ...(findings.length > 0 && { local: true }) };
    };
    if (written.length === 0 && !lab().unbounded)
      return causes.length > 0 ? local(unavailable("the checks rest on more than the commit")) : undefined;

    const install = lab().unbounded ? INSTALLS.find(([file]) => existsSync(join(project.root, file)))?.[1] : undefined;
    const checks = [
      ...(install ? [{ name: install, run: install }] : []),
      ...(proof?.runs.map(({ check }) => check) ?? []),
    ];
    const trials = await lab().runOn(to, "on the commit alone", checks, install ? "outside" : true);
    const at = trials.findIndex((trial) => !passes(trial));
    const [trial, check] = [trials[at], checks[at]];
    if (!trial || !check)
      return install
        ? verdict(change, true, "passes with dependencies installed afresh", [])
        : local(verdict(change, true, "passes on the commit alone", []));

    const needed = (message: string): Finding[] =>
      (written.length > 0 ? written.slice(0, 10) : ["."]).map((path) => ({ path, message }));
    const before = await lab().runOn(from, "on the baseline", checks.slice(0, at + 1), install ? "outside" : true);
    if ("unknown" in trial || !passes(before[at])) {
      const why =
        "unknown" in trial ? trial.unknown : `${check.name} fails on the baseline too in an isolated checkout`;
      const used = new Set(proof?.runs.flatMap(({ result }) => result.coverage?.ignored ?? []));
      return local(
        unavailable(why),
        needed("is ignored by git, and the checks load it").filter(({ path }) => used.has(path ?? "")),
      );
    }
    const message = `${written.length > 0 ? "is ignored by git, and without it" : "on the commit alone,"} ${check.name} fails: ${trial.result.log}`;
    return local(
      verdict(
        change,
        false,
        `${check.name} fails on the commit alone${written.length > 0 ? `, without ${listOf(written, 3)}` : ""}`,
        needed(message),
      ),
    );
  },
};
