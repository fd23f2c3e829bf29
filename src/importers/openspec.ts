/** OpenSpec's context and its open changes. The specs of what is already true stay where they are. */
import { parseDocument } from "yaml";
import { PROJECT_FILE } from "../memory/places.ts";
import type { Folder } from "./folder.ts";
import { itemsOf, sectionCalled, sectionsOf, titleOf } from "./outline.ts";
import { type Harvest, harvestOf, isFinished, keyOf, type Original, type Requirement } from "./pieces.ts";
import { phasesOf } from "./task-list.ts";
import { documentOf, said } from "./templates.ts";

const CONFIGS = ["openspec/config.yaml", "openspec/config.yml"];
/** Where early versions kept the context. */
const PROJECT = "openspec/project.md";
export const OPENSPEC_PATHS = [...CONFIGS, PROJECT, "openspec/changes"];
export const OPENSPEC_SKIPPED = /^openspec\/changes\/archive$/;

export function fromOpenSpec(folder: Folder): Harvest {
  const project = folder.file(PROJECT);
  const harvest = harvestOf(
    ...CONFIGS.map((path) => contextIn(folder.file(path))),
    { originals: project ? [project] : [], passages: documentOf(project, "PROJECT.md") },
    ...folder.foldersIn("openspec/changes").map((name) => changeIn(folder, name)),
  );
  // OpenSpec names no current change, so one that was begun comes before one that was only proposed.
  for (const work of harvest.works) work.current = /^[^\w\n]*\[x\]/im.test(folder.text(`${work.from}/tasks.md`));
  return harvest;
}

function contextIn(config: Original | undefined): Partial<Harvest> {
  if (!config) return {};
  const document = parseDocument(config.text);
  const [error] = document.errors;
  if (error)
    return { originals: [config], problems: [`${config.path}:${error.linePos?.[0].line ?? 1}: not valid YAML.`] };
  const context = document.get("context");
  if (typeof context !== "string" || !context.trim()) return { originals: [config] };
  const text = `## Constraints\n\n${context.trim().replace(/^#{1,2}(?= )/gm, "###")}`;
  const passage = { key: keyOf("document", config.path), from: config.path, to: PROJECT_FILE, title: "Project", text };
  return { originals: [config], passages: [passage] };
}

function changeIn(folder: Folder, name: string): Partial<Harvest> {
  const from = `openspec/changes/${name}`;
  const originals = folder.originals.filter(({ path }) => path.startsWith(`${from}/`));
  if (folder.anyUnreadable(`${from}/proposal.md`, `${from}/tasks.md`, `${from}/specs`)) return { originals };
  const proposal = folder.text(`${from}/proposal.md`);
  const { steps, notes } = phasesOf(folder.text(`${from}/tasks.md`));
  if (isFinished({ steps })) return { finished: [from] };
  if (!proposal.trim() && steps.length === 0) return { originals };
  const goal = [/^why$/i, /^what changes$/i].map((title) => said(sectionCalled(proposal, title))).filter(Boolean);
  const deltas = originals.filter(({ path }) => path.startsWith(`${from}/specs/`) && /\.md$/i.test(path));
  const requirements = deltas.flatMap(({ text }) => requirementsIn(text));
  const title = titleOf(proposal, /^(?:change|proposal)\s*(?::|$)/i) || name;
  const work = {
    tool: "OpenSpec",
    from,
    name,
    current: false,
    title,
    goal: goal.join("\n\n"),
    steps,
    requirements,
    notes,
  };
  return { originals, works: [work] };
}

function requirementsIn(delta: string): Requirement[] {
  const found: { removed: boolean; parts: string[] }[] = [];
  let removed = false;
  for (const { level, title, body } of sectionsOf(delta)) {
    const words = itemsOf(body).join(" ").replaceAll("**", "");
    const name = /^requirement\s*:\s*(.*)/i.exec(title)?.[1];
    if (name) found.push({ removed, parts: [`${name}:`, words] });
    else if (/^scenario\b/i.test(title)) found.at(-1)?.parts.push(`(${title}. ${words})`);
    else if (level <= 2) removed = /^removed\b/i.test(title);
  }
  return found.map((one) => ({ id: "", text: `${one.removed ? "No longer holds: " : ""}${one.parts.join(" ")}` }));
}
