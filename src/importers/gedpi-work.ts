/** GedPi's work folders, and where each stood. Its checkpoints are never read: they are not proof. */
import { timestamp } from "../memory/dates.ts";
import { plainLine } from "../memory/prose.ts";
import { withoutFences } from "../system/text/fences.ts";
import type { Folder } from "./folder.ts";
import { type Handoff, handoffOf } from "./handoff.ts";
import { itemsOf, rowsOf, sectionCalled, sectionsOf, titleOf } from "./outline.ts";
import { type Harvest, isFinished, type OldWork, type Step } from "./pieces.ts";
import { tasksOf } from "./task-list.ts";
import { isStarter, said } from "./templates.ts";

const DONE = /^\W*(?:done|completed?|finished|x)\b|^[✅✓✔]/i;

export function gedWork(folder: Folder, branch: string): Partial<Harvest> {
  const names = [...new Set([...folder.foldersIn(".ged/work"), ...folder.foldersIn(".ged/runtime")])];
  const places = [
    // Version 1 has one work, at the top.
    { name: "ged", from: ".ged", runtime: ".ged", current: names.length === 0 },
    ...names.map((name) => ({
      name,
      from: `.ged/work/${name}`,
      runtime: `.ged/runtime/${name}`,
      current: name === workIdOf(branch),
    })),
  ];
  const isUnreadable = ({ from }: { from: string }): boolean =>
    folder.anyUnreadable(...["SPEC", "TASKS", "TESTS"].map((name) => `${from}/${name}.md`));
  const works: OldWork[] = [];
  const handoffs: (Handoff & { current: boolean })[] = [];
  for (const { runtime, ...place } of places) {
    if (isUnreadable(place)) continue;
    const handoff = handoffIn(folder, runtime);
    const work = workIn(folder, place, handoff?.next);
    if (work) works.push(work);
    if (handoff && !(work && isFinished(work))) handoffs.push({ ...handoff, current: place.current });
  }
  // One checkpoint says where the project stands. The other works keep their next step in their plans.
  const notes = handoffs
    .sort((a, b) => Number(a.current) - Number(b.current) || a.at.localeCompare(b.at))
    .flatMap(handoffOf);
  const last = notes.findLast(({ type }) => type === "CHECKPOINT");
  const onThisBranch = [...works.filter((work) => !isFinished(work)), ...places.filter(isUnreadable)];
  if (last && !onThisBranch.some(({ current }) => current)) {
    for (const work of works) work.current = last.from.startsWith(`.ged/runtime/${work.name}/`);
  }
  return { works, notes: notes.map((note) => ({ ...note, passedOver: note.type === "CHECKPOINT" && note !== last })) };
}

function workIdOf(branch: string): string {
  const dashed = branch
    .trim()
    .toLowerCase()
    .replace(/[^a-z0-9._-]+/g, "-");
  return dashed.replace(/[-_.]{2,}/g, "-").replace(/^[-_.]|[-_.]$/g, "") || "root";
}

function workIn(folder: Folder, place: Pick<OldWork, "name" | "from" | "current">, next = ""): OldWork | undefined {
  const [spec = "", tasks = "", tests = ""] = ["SPEC", "TASKS", "TESTS"].map((name) =>
    folder.text(`${place.from}/${name}.md`),
  );
  const { steps, blocked } = stepsIn(tasks);
  const firstWords =
    sectionsOf(spec)
      .map(({ body }) => said(body))
      .find(Boolean) ?? "";
  if (steps.length === 0 && !firstWords) return undefined;
  const label = /^(?:spec|tasks)\b\s*(?:[:–—-]|$)/i;
  const testNotes = sectionsOf(tests).flatMap(({ body }) => itemsOf(said(withoutFences(body))));
  return {
    ...place,
    tool: "GedPi",
    title: titleOf(spec, label) || titleOf(tasks, label) || `GedPi's ${place.name} work`,
    goal: said(sectionCalled(spec, /^(?:goals?|problem|objective|summary)$/i)) || firstWords,
    steps,
    requirements: itemsOf(said(sectionCalled(spec, /^(?:acceptance|success|done) criteria$|^requirements$/i))).map(
      (text) => ({ id: "", text: plainLine(text) }),
    ),
    notes: [
      ...(next ? [`The next step was: ${next}`] : []),
      ...blocked.map((id) => `${id} was blocked.`),
      ...testNotes.map((text) => `TESTS.md says: ${text}`),
    ],
  };
}

function stepsIn(tasks: string): { steps: Step[]; blocked: string[] } {
  const steps: Step[] = [];
  const blocked: string[] = [];
  for (const row of rowsOf(tasks)) {
    const cell = (...names: string[]): string => names.map((name) => row.get(name)).find(Boolean) ?? "";
    const list = (text: string, by: string): string[] =>
      text
        .split(by)
        .map((item) => item.trim())
        .filter(Boolean);
    const [id, title] = [cell("id", "taskid", "#").replace(/[*`]/g, ""), cell("title", "task", "slice", "description")];
    if (!title) continue;
    if (/blocked/i.test(cell("status"))) blocked.push(id || title);
    steps.push({
      id,
      title,
      done: DONE.test(cell("status")),
      criteria: list(cell("donecriteria", "criteria", "acceptancecriteria"), ";").map((text) => ({ id: "", text })),
      dependsOn: list(cell("dependson", "dependencies"), ","),
      skills: list(cell("skills"), ","),
    });
  }
  if (steps.length > 0) return { steps, blocked };
  // A model sometimes writes a checklist in place of the table.
  const listed = sectionsOf(tasks).flatMap(({ body }) => tasksOf(body));
  return {
    steps: listed.map(({ id, text, done }) => ({ id, title: text, done, criteria: [], dependsOn: [], skills: [] })),
    blocked,
  };
}

function handoffIn(folder: Folder, runtime: string): Handoff | undefined {
  const [state, summary] = ["STATE", "SESSION-SUMMARY"].map((name) => folder.file(`${runtime}/${name}.md`));
  const file = state ?? summary;
  if (!file) return pointerTo(folder, runtime);
  const lines = sectionsOf(state?.text ?? "").flatMap(({ body }) => body.split("\n").map(plainLine));
  const field = (name: string): string => {
    const value =
      lines
        .find((line) => line.toLowerCase().startsWith(`${name}:`))
        ?.slice(name.length + 1)
        .trim() ?? "";
    return isStarter(value) ? "" : value;
  };
  const part = (title: RegExp): string => said(sectionCalled(summary?.text ?? "", title));
  const handoffNotes = part(/^next handoff notes$/i);
  return {
    tool: "GedPi",
    from: file.path,
    at: timestamp(file.modified),
    task: field("active task"),
    next: field("next step") || itemsOf(handoffNotes).join(" "),
    blockers: field("blockers")
      .split(";")
      .map((text) => text.trim()),
    facts: {
      Phase: field("current phase"),
      Status: field("status summary"),
      Understanding: part(/^current understanding$/i),
      Progress: part(/^recent progress$/i),
      Handoff: handoffNotes,
    },
  };
}

/** GedPi has git ignore its state. The log is committed, so it only says where that is. */
function pointerTo({ ignored }: Folder, runtime: string): Handoff | undefined {
  const files = ignored.filter(({ path }) =>
    ["STATE", "SESSION-SUMMARY"].some((name) => path.toLowerCase() === `${runtime}/${name}.md`.toLowerCase()),
  );
  const file = files.at(-1);
  const next = `Read ${files.map(({ path }) => path).join(" and ")}, which git ignores, for where this work stood.`;
  return (
    file && { tool: "GedPi", from: file.path, at: timestamp(file.modified), task: "", next, blockers: [], facts: {} }
  );
}
