/** Who reviews what: the changed files by module, each with its note, within the model's window. */
import type { Notes } from "../context/notes.ts";
import { groupPaths } from "../context/propose.ts";
import { blockOf } from "../standards/offer.ts";
import { rulesFor } from "../standards/survey.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { listOf, shorten, tokensOf } from "../system/text/wording.ts";
import type { Evidence, FileEvidence } from "./evidence.ts";
import { splitIntoParts } from "./parts.ts";
import { type Brief, reviewerInstructions } from "./reviewer.ts";
import { RISKS } from "./risk.ts";
import type { Subject } from "./subject.ts";

/** The rest of the window is for what the reviewer reads and says. */
const SHARE_OF_WINDOW = 0.4;
/** Attention gives out before the largest windows do. */
const MAX_TOKENS = 40_000;
const MIN_TOKENS = 600;

export interface Module {
  name: string;
  noted: boolean;
  files: FileEvidence[];
}

/** A path that two modules claim goes to the first, and one that none claims goes by its folder. */
export function modulesOf(files: readonly FileEvidence[], notes: Notes | undefined): Module[] {
  const routed = Map.groupBy(files, ({ diff }) => {
    const routing = notes?.route(diff.path);
    return routing?.kind === "module" ? routing.module : routing?.kind === "ambiguous" ? routing.modules[0] : undefined;
  });
  const rest = new Map((routed.get(undefined) ?? []).map((file) => [file.diff.path, file]));
  return [
    ...[...routed].flatMap(([name, files]) => (name === undefined ? [] : { name, noted: true, files })),
    ...[...groupPaths([...rest.keys()])].map(([name, paths]) => ({
      name: notes ? `${name} (unmapped)` : name,
      noted: false,
      files: paths.flatMap((path) => rest.get(path) ?? []),
    })),
  ];
}

export interface Setting {
  project: Project;
  subject: Subject;
  evidence: Evidence;
  notes: Notes | undefined;
  stale: readonly string[];
  window: number;
}

/** The riskiest first. */
export async function briefsFor(modules: readonly Module[], setting: Setting): Promise<Brief[]> {
  const { subject, evidence, window } = setting;
  const budget = Math.min(MAX_TOKENS, Math.floor(window * SHARE_OF_WINDOW)) - tokensOf(reviewerInstructions()) - 200;
  if (budget < MIN_TOKENS)
    throw new Fault(`A window of ${window} tokens is too small for a review. Choose another --model.`);
  const briefs: Brief[] = [];
  for (const module of modules) {
    const background = await backgroundOf(module, setting, budget);
    const parts = splitIntoParts(module.files, evidence.flags, budget - tokensOf(background));
    for (const [index, part] of parts.entries()) {
      const label = parts.length > 1 ? `${module.name}, part ${index + 1} of ${parts.length}` : module.name;
      const depth = part.risk === "medium" ? "" : prompt(part.risk === "high" ? "review/deep" : "review/brief");
      const values = { part: `module ${label}`, description: subject.description, depth, background, files: part.text };
      briefs.push({
        ...part,
        module: module.name,
        label,
        task: prompt("review/part", values).replace(/ ?\n{2,}(?=##|<)/, "\n\n"),
      });
    }
  }
  return briefs.sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk));
}

/** It takes under half of the budget, since no character is more than a token. */
async function backgroundOf({ name, noted, files }: Module, setting: Setting, budget: number): Promise<string> {
  const { project, subject, evidence, notes, stale } = setting;
  const paths = new Set(files.map(({ diff }) => diff.path));
  const others = evidence.files.flatMap(({ diff }) => (paths.has(diff.path) ? [] : diff.path));
  const note = await unlessFault(() => (noted ? notes?.noteOf(name) : undefined));
  const rules = await unlessFault(() =>
    rulesFor(project, [...paths])
      .map((rule) => blockOf(rule))
      .join("\n"),
  );
  const cut = (text: string, share: number): string => shorten(text.trim(), Math.floor(budget * share));
  const age = stale.includes(name) ? " It was written before some of this code, so trust the code." : "";
  return [
    subject.intent && `<authors>\n${cut(subject.intent, 0.08)}\n</authors>`,
    typeof note === "string" && `The module's note.${age}\n<note>\n${cut(note, 0.22)}\n</note>`,
    typeof rules === "string" && rules && `The project's rules:\n${cut(rules, 0.14)}`,
    others.length > 0 && `Also changed, and with other reviewers: ${cut(listOf(others, 20), 0.04)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
