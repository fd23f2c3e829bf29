/** spec-kit's constitution and its open features. */
import { posix } from "node:path";
import { PROJECT_FILE } from "../memory/places.ts";
import { isPlaceholder, plainLine } from "../memory/prose.ts";
import type { Folder } from "./folder.ts";
import { jsonIn } from "./json.ts";
import { itemsOf, sectionCalled, sectionsOf, titleOf } from "./outline.ts";
import { type Harvest, harvestOf, isFinished, keyOf, type Original } from "./pieces.ts";
import { copyPath } from "./places.ts";
import { phasesOf } from "./task-list.ts";
import { said } from "./templates.ts";

const CONSTITUTION = ".specify/memory/constitution.md";
const POINTER = ".specify/feature.json";
export const SPEC_KIT_PATHS = [CONSTITUTION, POINTER, "specs"];
/** Features are numbered, and other tools use the same folder. */
export const SPEC_KIT_SKIPPED = /^specs\/\D/;

/** `chosen` is the feature folder that the environment names. */
export function fromSpecKit(folder: Folder, chosen: string | undefined): Harvest {
  const problems: string[] = [];
  const pointer = folder.file(POINTER);
  const named = chosen || String((pointer && jsonIn(pointer, problems).feature_directory) ?? "");
  const current = posix.basename(named.replaceAll("\\", "/"));
  const features = folder.foldersIn("specs").map((name) => featureIn(folder, name, name === current));
  return harvestOf(
    { problems, originals: pointer ? [pointer] : [] },
    principlesIn(folder.file(CONSTITUTION)),
    ...features,
  );
}

function principlesIn(original: Original | undefined): Partial<Harvest> {
  if (!original) return {};
  const sections = sectionsOf(original.text).map((section) => ({ ...section, body: said(section.body) }));
  const filled = sections.filter(({ title, body }) => body && !/\[[A-Z_\d]+\]/.test(`${title} ${body}`));
  if (filled.length === 0) return { originals: [original] };
  const principles = filled.filter(({ level, title }) => level === 3 && !isPlaceholder(title));
  const text = [
    "## Constraints\n",
    `- Follow the constitution in \`${copyPath(original.path)}\`.`,
    ...principles.map(({ title, body }) => `- ${title}: ${itemsOf(body).join(" ")}`),
  ].join("\n");
  const passage = {
    key: keyOf("document", original.path),
    from: original.path,
    to: PROJECT_FILE,
    title: "Project",
    text,
  };
  return { originals: [original], passages: [passage] };
}

function featureIn(folder: Folder, name: string, current: boolean): Partial<Harvest> {
  const from = `specs/${name}`;
  const originals = folder.originals.filter(({ path }) => path.startsWith(`${from}/`));
  if (folder.anyUnreadable(`${from}/spec.md`, `${from}/tasks.md`)) return { originals };
  const spec = folder.text(`${from}/spec.md`);
  const { steps, notes } = phasesOf(folder.text(`${from}/tasks.md`));
  if (isFinished({ steps })) return { finished: [from] };
  if (!spec.trim() && steps.length === 0) return { originals };

  const sections = sectionsOf(spec);
  const items = sections.flatMap(({ body }) => itemsOf(body.replace(/^(?=\*\*)/gm, "\n")).map(plainLine));
  const requirements = items.flatMap((item) => {
    const [, id, text] = /^((?:N?FR|SC)-\d+[a-z]?)\b[\s:–—-]*(\S.*)/i.exec(item) ?? [];
    return id && text && !isPlaceholder(text) ? [{ id, text }] : [];
  });
  const asked = items.map((item) => /^input:\s*(?:user description:\s*)?"?(.*?)"?$/i.exec(item)?.[1]).find(Boolean);
  const stories = sections.flatMap(({ title }) =>
    /^user story \d/i.test(title) && !title.includes("[") ? `- ${title}` : [],
  );
  const summary = said(sectionCalled(folder.text(`${from}/plan.md`), /^summary$/i));
  const unclear = items.filter((item) => /\[NEEDS CLARIFICATION/i.test(item)).map((item) => `Still unclear: ${item}`);
  const title = said(titleOf(spec, /^feature specification\s*:/i)) || name;
  const goal = [summary || asked?.replace("$ARGUMENTS", ""), stories.join("\n")].filter(Boolean).join("\n\n");
  const work = {
    tool: "spec-kit",
    from,
    name,
    current,
    title,
    goal,
    steps,
    requirements,
    notes: [...unclear, ...notes],
  };
  return { originals, works: [work] };
}
